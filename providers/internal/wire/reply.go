package wire

import (
	"crypto/rand"
	"encoding/json"
	"slices"

	"github.com/sayso/sayso/internal/plainjson"
	"github.com/sayso/sayso/providers"
)

// Runnable returns the calls that may run, each with arguments and an id of
// its own. When the output limit cut the reply, the last call counts as cut even
// if it looks whole: some servers close the JSON of a cut call themselves.
func Runnable(calls []providers.Call, truncated bool) (whole []providers.Call, cut *providers.Call) {
	if truncated && len(calls) > 0 {
		calls, cut = calls[:len(calls)-1], &calls[len(calls)-1]
	}
	for _, call := range calls {
		if call.ID == "" || slices.ContainsFunc(whole, func(c providers.Call) bool { return c.ID == call.ID }) {
			call.ID = "call_" + rand.Text()[:12]
		}
		if isBlank(call.Arguments) {
			call.Arguments = "{}"
		}
		whole = append(whole, call)
	}
	return whole, cut
}

// Store makes the Replay of a model from v.
func Store(s Spec, v any) *providers.Replay {
	data, err := plainjson.Marshal(v)
	if err != nil || string(data) == "{}" {
		return nil
	}
	return &providers.Replay{Model: s.Name, Data: data}
}

// Load reads a mended message's Replay. Data that cannot be read counts as none.
func Load[T any](m providers.Message) T {
	var v, none T
	if m.Replay == nil || json.Unmarshal(m.Replay.Data, &v) != nil {
		return none
	}
	return v
}

// A Piece is one item of a reply that has reasoning, text and calls in any
// order. A list of pieces is such a reply's Replay: it keeps the order, but no
// second copy of the text or the calls.
type Piece struct {
	Reasoning json.RawMessage `json:"reasoning,omitempty"` // as it is sent back
	Length    int             `json:"length,omitempty"`    // of text; a piece with neither is a call
	ID        string          `json:"id,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	Namespace string          `json:"namespace,omitempty"` // of a call

	Text string          `json:"-"`
	Call *providers.Call `json:"-"`
}

// Weave lays an assistant message out in the order of its Replay, or else as
// text, then calls. Each piece has Reasoning, Text or Call.
func Weave(m providers.Message) []Piece {
	var pieces []Piece
	text, calls := m.Text, m.Calls
	fill := func(p Piece) {
		switch {
		case p.Reasoning != nil:
		case p.Length > 0:
			n := min(p.Length, len(text))
			p.Text, text = text[:n], text[n:]
			if isBlank(p.Text) {
				return
			}
		case len(calls) > 0:
			p.Call, calls = &calls[0], calls[1:]
		default:
			return
		}
		pieces = append(pieces, p)
	}
	for _, p := range Load[[]Piece](m) {
		fill(p)
	}
	if text != "" {
		fill(Piece{Length: len(text)})
	}
	for len(calls) > 0 {
		fill(Piece{})
	}
	// Providers refuse reasoning that leads to nothing.
	for len(pieces) > 0 && pieces[len(pieces)-1].Reasoning != nil {
		pieces = pieces[:len(pieces)-1]
	}
	return pieces
}
