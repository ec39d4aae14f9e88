package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/sayso/sayso/providers"
)

// A fragment is a piece of a tool call. Any field may be missing.
type fragment struct {
	Index    *int
	ID       string
	Function struct {
		Name      string
		Arguments json.RawMessage // a string, or from a few servers an object
	}
	Extra extraContent `json:"extra_content"`
}

// An assembly joins fragments into calls.
type assembly struct {
	calls []*partialCall
	early string // a signature that came before its call
}

type partialCall struct {
	index               *int
	id, name, signature string
	arguments           []byte
}

func (a *assembly) add(f fragment) {
	var arguments string
	if json.Unmarshal(f.Function.Arguments, &arguments) != nil {
		arguments = string(f.Function.Arguments)
	}
	if f.ID == "" && f.Function.Name == "" && arguments == "" {
		a.sign(f.Extra.Google.Signature)
		return
	}
	call := a.continued(f, arguments)
	if call == nil {
		call = &partialCall{index: f.Index, id: f.ID, signature: a.early}
		a.calls, a.early = append(a.calls, call), ""
	}
	call.name = cmp.Or(call.name, f.Function.Name)
	call.signature = cmp.Or(f.Extra.Google.Signature, call.signature)
	call.arguments = append(call.arguments, arguments...)
}

// continued finds the call that f belongs to, or nil if f begins one. The
// index alone cannot tell: Gemini leaves it out, or gives every call the same.
func (a *assembly) continued(f fragment, arguments string) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		if f.ID != "" && f.ID != call.id || !sameIndex(f.Index, call.index) {
			continue
		}
		renamed := call.name != "" && call.name != f.Function.Name
		complete := func() bool { return bytes.HasSuffix(call.arguments, []byte("}")) && json.Valid(call.arguments) }
		if f.Function.Name != "" && (renamed || arguments != "" && complete()) {
			return nil
		}
		return call
	}
	return nil
}

// sign takes a signature that came on its own.
func (a *assembly) sign(signature string) {
	if len(a.calls) == 0 {
		a.early = cmp.Or(signature, a.early)
		return
	}
	last := a.calls[len(a.calls)-1]
	last.signature = cmp.Or(last.signature, signature)
}

// end returns the calls and, if any is signed, a signature for each.
func (a *assembly) end() (calls []providers.Call, signatures []string) {
	signed := slices.ContainsFunc(a.calls, func(c *partialCall) bool { return c.signature != "" })
	for _, c := range a.calls {
		calls = append(calls, providers.Call{ID: c.id, Name: c.name, Arguments: string(c.arguments)})
		if signed {
			signatures = append(signatures, c.signature)
		}
	}
	return calls, signatures
}
