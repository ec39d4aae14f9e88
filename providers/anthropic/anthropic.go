// Package anthropic speaks the Messages protocol over net/http.
// Programs open its models through package directory.
package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/sayso/sayso/internal/plainjson"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

// New returns a model that is called through the Messages protocol.
func New(e *wire.Endpoint, s wire.Spec) providers.Model {
	wanted := wire.DropStale
	if v := s.Version("claude"); v >= 55 || v >= 48 && !s.Is("sonnet") {
		wanted |= wire.LateTools
	}
	return wire.Negotiate(wanted, func(f wire.Features) providers.Model {
		return &model{endpoint: e, spec: s, features: f}
	})
}

type model struct {
	endpoint *wire.Endpoint
	spec     wire.Spec
	features wire.Features
}

func (m *model) Stream(
	ctx context.Context, req providers.Request, emit func(providers.Event),
) (providers.Reply, error) {
	e := m.endpoint
	events, err := m.send(ctx, m.request(req))
	if err != nil {
		return providers.Reply{}, err
	}
	defer events.Close()

	r := reply{model: m, parser: wire.NewParser(&e.Provider, m.spec, emit)}
	for {
		data, err := events.Next()
		if err != nil {
			return providers.Reply{Usage: r.usage.neutral()}, e.Broken(err)
		}
		emit(providers.Event{Kind: providers.Alive})
		// Each count that an event has replaces the earlier one, so all decode into one place.
		ev := event{Usage: &r.usage}
		ev.Message.Usage = &r.usage
		if wire.Unmarshal(data, &ev) != nil || ev.Type == "error" || ev.Type == "" {
			return providers.Reply{Usage: r.usage.neutral()}, e.Classify(0, nil, data)
		}
		if ev.Type == "message_stop" {
			return r.end()
		}
		r.take(&ev)
	}
}

func (m *model) send(ctx context.Context, r *request) (*wire.Events, error) {
	e := m.endpoint
	body, err := plainjson.Marshal(r)
	if err != nil {
		return nil, e.Fail(providers.BadRequest, err.Error())
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL+"/messages", bytes.NewReader(body))
	if err != nil {
		return nil, e.Fail(providers.BadRequest, err.Error())
	}
	req.Header.Set("Content-Type", "application/json")
	if len(r.betas) > 0 {
		req.Header.Set("Anthropic-Beta", strings.Join(r.betas, ","))
	}
	resp, err := e.Do(req) //nolint:bodyclose // Events owns the body
	if err != nil {
		return nil, err
	}
	return wire.NewEvents(resp.Body), nil
}

type event struct {
	Type    string
	Message struct{ Usage *usage }
	Usage   *usage
	Block   block `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		JSON                      string  `json:"partial_json"`
		Stop                      string  `json:"stop_reason"`
		Refusal                   refusal `json:"stop_details"`
	}
}

type refusal struct{ Category, Explanation string }

func (r refusal) String() string {
	reason := cmp.Or(r.Explanation, "the model refused to go on with this conversation")
	if r.Category != "" {
		reason += " (" + r.Category + ")"
	}
	return reason
}

type usage struct {
	Fresh   int `json:"input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (u usage) neutral() providers.Usage {
	return providers.Usage{Input: u.Fresh + u.Read + u.Written, CacheRead: u.Read, CacheWrite: u.Written,
		Output: u.Output}
}

// A reply is a message while it arrives, block after block.
type reply struct {
	*model
	parser  *wire.Parser
	blocks  []partialBlock
	usage   usage
	stop    string
	refusal refusal
}

type partialBlock struct {
	block
	body []byte // its text, thinking or arguments
}

func (r *reply) take(ev *event) {
	d := ev.Delta
	switch {
	case ev.Type == "content_block_start":
		r.blocks = append(r.blocks, partialBlock{block: ev.Block})
		d.Text, d.Thinking = ev.Block.Text, *cmp.Or(ev.Block.Thinking, new(""))
	case ev.Type != "content_block_delta" || len(r.blocks) == 0:
		r.stop, r.refusal = cmp.Or(d.Stop, r.stop), cmp.Or(d.Refusal, r.refusal)
		return
	}
	r.parser.Think(d.Thinking)
	r.parser.Text(d.Text)
	b := &r.blocks[len(r.blocks)-1]
	b.body = append(b.body, d.Text+d.Thinking+d.JSON...)
	b.Signature += d.Signature
}

func (r *reply) end() (providers.Reply, error) {
	out := providers.Reply{Usage: r.usage.neutral()}
	switch r.stop {
	case "":
		return out, r.endpoint.Fail(providers.Overload, "the reply ended without a stop reason")
	case "model_context_window_exceeded":
		return out, r.endpoint.Fail(providers.Overflow, "the conversation filled the model's window")
	case "refusal":
		return out, r.endpoint.Fail(providers.Refusal, r.refusal.String())
	}
	var pieces []wire.Piece
	thought := false
	for _, b := range r.blocks {
		switch {
		case b.Type == "text" && len(b.body) > 0:
			pieces = append(pieces, wire.Piece{Length: len(b.body)})
		case b.Type == "tool_use":
			pieces = append(pieces, wire.Piece{})
			arguments := cmp.Or(string(b.body), string(b.Input))
			out.Calls = append(out.Calls, providers.Call{ID: b.ID, Name: b.Name, Arguments: arguments})
		case b.Type == "thinking" && b.Signature != "":
			b.Thinking = new(string(b.body))
			fallthrough
		case b.Type == "redacted_thinking":
			raw, _ := plainjson.Marshal(b.block) // it was decoded from JSON
			pieces, thought = append(pieces, wire.Piece{Reasoning: raw}), true
		}
	}
	if thought {
		out.Replay = wire.Store(r.spec, pieces)
	}
	out.Text, out.Truncated = r.parser.End(), r.stop == "max_tokens"
	out.Calls, out.Cut = wire.Runnable(out.Calls, out.Truncated)
	return out, nil
}
