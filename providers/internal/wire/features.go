package wire

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sayso/sayso/providers"
)

// Features is a set of things that a server or an account may refuse, though
// no listing says so. A request can do without each.
type Features uint32

// The features.
const (
	CacheKeyField   Features = 1 << iota // prompt_cache_key
	CacheMarks                           // prompt_cache_breakpoint and prompt_cache_options
	MaxTokensField                       // max_tokens; without it, max_completion_tokens is sent
	Summaries                            // of reasoning, which only verified organisations may see
	DropStale                            // Anthropic drops thinking whose earlier conversation has changed
	LateTools                            // tools that are loaded inside the history
	ChatCompletions                      // without it, the Responses protocol is used
)

// Has reports whether the set holds a feature.
func (f Features) Has(feature Features) bool { return f&feature != 0 }

// blamed returns the feature in use that err objects to, or zero.
func (f Features) blamed(req providers.Request, err error) Features {
	switch {
	case f.Has(CacheKeyField) && Refused(err, "prompt_cache_key"):
		return CacheKeyField
	case f.Has(CacheMarks) && Refused(err, "prompt_cache_breakpoint", "prompt_cache_options"):
		return CacheMarks
	case f.Has(MaxTokensField) && Refused(err, "use 'max_completion_tokens'"):
		return MaxTokensField
	case f.Has(Summaries) && Refused(err, "reasoning summaries"):
		return Summaries
	case f.Has(DropStale) && Refused(err, "block_binding", "anthropic-beta") && !Refused(err, "inline-tools"):
		return DropStale
	case f.Has(ChatCompletions) && Refused(err, "function tools with reasoning_effort", "v1/responses"):
		return ChatCompletions
	}
	// Proxies refuse late tools in too many ways to list, so any unexplained refusal counts.
	failure, ok := errors.AsType[*providers.Error](err)
	unlocks := slices.ContainsFunc(req.Messages, func(m providers.Message) bool { return len(m.Unlocks) > 0 })
	if f.Has(LateTools) && unlocks && ok && failure.Kind == providers.BadRequest && failure.Blame == "" {
		return LateTools
	}
	return 0
}

// Refused reports whether err turns a request down with one of the lower-case words.
func Refused(err error, words ...string) bool {
	failure, ok := errors.AsType[*providers.Error](err)
	return ok && Unserved(err) && containsAny(strings.ToLower(failure.Message), words...)
}

// Unserved reports whether a server is up, but does not serve such a request.
func Unserved(err error) bool {
	kind := providers.KindOf(err)
	return kind == providers.BadRequest || kind == providers.NotFound
}

// Negotiate returns a Model that calls the one that build makes with the wanted
// features. If one of them is refused, it repeats the call without it, and if
// that succeeds, leaves it out from then on.
func Negotiate(wanted Features, build func(Features) providers.Model) providers.Model {
	m := &negotiator{build: build}
	m.accepted.Store(uint32(wanted))
	return m
}

type negotiator struct {
	build    func(Features) providers.Model
	accepted atomic.Uint32
}

func (m *negotiator) Stream(
	ctx context.Context, req providers.Request, emit func(providers.Event),
) (providers.Reply, error) {
	for features := Features(m.accepted.Load()); ; {
		reply, err := m.build(features).Stream(ctx, req, emit)
		if err == nil {
			m.accepted.And(uint32(features))
			return reply, nil
		}
		blamed := features.blamed(req, err)
		if blamed == 0 {
			return reply, err
		}
		features &^= blamed
	}
}
