package directory_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/sayso/sayso/providers"
)

// What is refused once stays in a conversation, and would be refused in every later request.

func TestSchemasThatProvidersRefuseAreMended(t *testing.T) {
	const odd = `{"type":"object","properties":{"ids":{"type":"array"}},"oneOf":[{"properties":{"city":{"type":"string"}}}]}`
	s := newStage(t, keyed(), everyModel)
	for _, name := range protocols() {
		req := ask("hi")
		req.Tools = []providers.ToolSpec{{Name: "t", Schema: json.RawMessage(odd)}}
		tools := s.send(name, req).at("tools")
		contains(t, tools, `"city":{"type":"string"}`, `"items":{}`)
		lacks(t, tools, "oneOf", "anyOf")
		equal(t, string(req.Tools[0].Schema), odd)
	}
}

func TestARefusedPictureBecomesANote(t *testing.T) {
	for name, refusal := range map[string]handler{
		"llamacpp/m":  always(400, `{"error":{"code":400,"message":"Failed to load image or audio file"}}`),
		"ollama/m":    always(500, `{"error":"failed to process inputs: image: unknown format"}`),
		"anthropic/m": always(400, `{"error":{"message":"messages.0.content.0.image.source.base64.data: a dimension is too large"}}`),
	} {
		s := newStage(t, keyed(), everyModel)
		s.chat = func(r *sent) *http.Response {
			if strings.Contains(r.body, "UE5HIQ==") {
				return refusal(r)
			}
			return fine(r)
		}
		req := ask("what is this?")
		req.Messages[0].Images = []providers.Image{{MediaType: "image/webp", Data: []byte("PNG!")}}
		equal(t, s.call(name, req).Text, "ok")
		contains(t, s.last().body, "what is this?", "cannot see")
		equal(t, len(req.Messages[0].Images), 1)

		s.chat = refusal // without a picture, there is nothing to try again
		_, _, err := s.try(name, ask("hi"))
		equal(t, providers.KindOf(err), providers.BadRequest)
		equal(t, len(s.requests("")), 3)
	}
}

func TestEarlierCallsAreTextInARequestWithoutTools(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	for _, name := range protocols() {
		req := history(cycle("c1")...)
		req.Tools = nil
		req.Messages[1].Replay = &providers.Replay{Model: name, Data: json.RawMessage(`[{"reasoning":{"signature":"S1"}},{}]`)}
		body := s.send(name, req).body
		contains(t, body, "called weather", "sunny")
		lacks(t, body, "tool_", "function_call", "S1")
	}
}
