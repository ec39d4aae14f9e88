package directory_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/sayso/sayso/providers"
)

// What is refused once stays in a conversation, and would be refused in every later request.

func TestSchemasThatProvidersRefuseAreMended(t *testing.T) {
	const odd = `{"type":"object","properties":{"ids":{"type":"array"}},` +
		`"oneOf":[{"properties":{"city":{"type":"string"}}}]}`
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

func TestARefusedPictureIsBlamed(t *testing.T) {
	for name, refusal := range map[string]handler{
		"llamacpp/m": always(400, `{"error":{"code":400,"message":"Failed to load image or audio file"}}`),
		"ollama/m":   always(500, `{"error":"failed to process inputs: image: unknown format"}`),
		"anthropic/m": always(400,
			`{"error":{"message":"messages.0.content.0.image.source.base64.data: a dimension is too large"}}`),
	} {
		s := newStage(t, keyed(), everyModel)
		s.chat = refusal
		req := ask("what is this?")
		req.Messages[0].Images = []providers.Image{{MediaType: "image/webp", Data: []byte("PNG!")}}
		_, _, err := s.try(name, req)
		failure, ok := errors.AsType[*providers.Error](err)
		if !ok || failure.Kind != providers.BadRequest || failure.Blame != providers.BlamePicture {
			t.Errorf("%s: %#v", name, err)
		}
		equal(t, len(s.requests("")), 1)
	}
}

func TestAResultCarriesPicturesInEveryProtocol(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	req := history(cycle("a", "b")...)
	req.Messages[2].Images = []providers.Image{{MediaType: "image/png", Data: []byte("PNG!")}}
	for name, path := range map[string]string{
		"anthropic/m": "messages.2.content.0.content.0.source.data",
		"openai/m":    "input.3.output.0.image_url",
		"deepseek/m":  "messages.5.content.0.image_url.url", // after both results
		"mistral/m":   "messages.6.content.0.image_url.url", // and after a turn of the assistant
		"ollama/m":    "messages.5.images.0",
	} {
		r := s.send(name, req)
		contains(t, r.at(path), "UE5HIQ==")
		equal(t, [2]int{strings.Count(r.body, "UE5HIQ=="), strings.Count(r.body, "sunny")}, [2]int{1, 2})
	}
	blind := s.send("deepseek/plain", req)
	contains(t, blind.at("messages.3.content"), "sunny", "cannot see")
	equal(t, blind.at("messages.5"), "")
	contains(t, s.send("deepseek/m", providers.Request{Messages: req.Messages}).body, "UE5HIQ==")
}

func TestEarlierCallsAreTextInARequestWithoutTools(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	for _, name := range protocols() {
		req := history(cycle("c1")...)
		req.Tools = nil
		signed := json.RawMessage(`[{"reasoning":{"signature":"S1"}},{}]`)
		req.Messages[1].Replay = &providers.Replay{Model: name, Data: signed}
		body := s.send(name, req).body
		contains(t, body, "called weather", "sunny")
		lacks(t, body, "tool_", "function_call", "S1")
	}
}
