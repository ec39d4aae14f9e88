package openai

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

// NewResponses returns a model that is called through the Responses protocol.
// Nothing is stored at the provider: reasoning comes back encrypted and is replayed.
func NewResponses(e *wire.Endpoint, s wire.Spec) providers.Model {
	wanted := wire.Summaries
	if s.CachesAtBreakpoints() {
		wanted |= wire.CacheMarks
	}
	if s.Version("gpt") >= 54 && !s.Is("nano") {
		wanted |= wire.LateTools
	}
	return wire.Negotiate(wanted, func(f wire.Features) providers.Model {
		return &responses{endpoint: e, spec: s, features: f}
	})
}

type responses struct {
	endpoint *wire.Endpoint
	spec     wire.Spec
	features wire.Features
}

type responseEvent struct {
	Type     string
	Delta    string
	Item     json.RawMessage
	Response struct {
		Error      json.RawMessage
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      struct {
			Input        int `json:"input_tokens"`
			Output       int `json:"output_tokens"`
			InputDetails struct {
				Cached  int `json:"cached_tokens"`
				Written int `json:"cache_write_tokens"`
			} `json:"input_tokens_details"`
			OutputDetails struct {
				Reasoning int `json:"reasoning_tokens"`
			} `json:"output_tokens_details"`
		}
	}
}

func (ev *responseEvent) usage() providers.Usage {
	u := ev.Response.Usage
	return providers.Usage{Input: u.Input, CacheRead: u.InputDetails.Cached, CacheWrite: u.InputDetails.Written,
		Output: u.Output, Reasoning: u.OutputDetails.Reasoning}
}

func (m *responses) Stream(
	ctx context.Context, req providers.Request, emit func(providers.Event),
) (providers.Reply, error) {
	e := m.endpoint
	stream, err := client(e, exchange{endpoint: e}).CreateResponseStream(ctx, m.request(req))
	if err != nil {
		return providers.Reply{}, e.Broken(err)
	}
	defer stream.Close()

	parser := wire.NewParser(&e.Provider, m.spec, emit)
	var out output
	for {
		data, err := stream.RecvRaw()
		if err != nil {
			return providers.Reply{}, e.Broken(err)
		}
		emit(providers.Event{Kind: providers.Alive})
		var ev responseEvent
		if wire.Unmarshal(data, &ev) != nil {
			return providers.Reply{}, e.Classify(0, nil, data)
		}
		switch ev.Type {
		case "response.output_text.delta", "response.refusal.delta":
			parser.Text(ev.Delta)
			out.length += len(ev.Delta)
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			parser.Think(ev.Delta)
		case "response.output_item.added":
			out.unfinished = ev.Item
		case "response.output_item.done":
			out.add(ev.Item)
		case "error", "":
			return providers.Reply{}, e.Classify(0, nil, data)
		case "response.failed":
			return providers.Reply{Usage: ev.usage()}, e.Classify(0, nil, ev.Response.Error)
		case "response.completed", "response.incomplete":
			if ev.Response.Incomplete.Reason == "content_filter" {
				return providers.Reply{Usage: ev.usage()}, filtered(e)
			}
			if ev.Type == "response.incomplete" && out.unfinished != nil {
				out.add(out.unfinished)
			}
			reply := providers.Reply{Text: parser.End(), Replay: out.replay(m.spec), Usage: ev.usage(),
				Truncated: ev.Type == "response.incomplete" || out.cut}
			reply.Calls, reply.Cut = wire.Runnable(out.calls, reply.Truncated)
			return reply, nil
		}
	}
}

// output collects a response's finished items.
type output struct {
	calls      []providers.Call
	pieces     []wire.Piece
	cut        bool            // a call says that it is incomplete
	length     int             // of the text since the last item
	unfinished json.RawMessage // an item that has begun
}

func (o *output) add(raw json.RawMessage) {
	o.unfinished = nil
	var it item
	_ = wire.Unmarshal(raw, &it) // an item that cannot be read has no type
	switch {
	case it.Type == "reasoning" && it.Encrypted != "":
		o.pieces = append(o.pieces, wire.Piece{Reasoning: raw})
	case it.Type == "message" && o.length > 0:
		o.pieces = append(o.pieces, wire.Piece{Length: o.length, ID: it.ID, Phase: it.Phase})
		o.length = 0
	case it.Type == "function_call":
		o.cut = o.cut || it.Status == "incomplete"
		o.pieces = append(o.pieces, wire.Piece{ID: it.ID, Namespace: it.Namespace})
		o.calls = append(o.calls, providers.Call{ID: it.CallID, Name: it.Name, Arguments: it.Arguments})
	}
}

func (o *output) replay(s wire.Spec) *providers.Replay {
	if slices.ContainsFunc(o.pieces, func(p wire.Piece) bool { return p.Reasoning != nil }) {
		return wire.Store(s, o.pieces)
	}
	if !slices.ContainsFunc(o.pieces, func(p wire.Piece) bool { return p.Phase != "" || p.Namespace != "" }) {
		return nil
	}
	for i := range o.pieces {
		o.pieces[i].ID = "" // an id is refused without the reasoning that led to it
	}
	return wire.Store(s, o.pieces)
}
