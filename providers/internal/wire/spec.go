package wire

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
)

// A Spec is Info and what else an adapter must know to call the model.
type Spec struct {
	providers.Info
	MaxOutput int             // tokens that a reply may hold; zero when unknown
	Controls  *table.Controls // nil when unknown
	Released  string          // such as 2026-04-23
	// Template is the chat template of a local model.
	Template string
	// Relayed says that a local server passes the model's calls on to a hosted one, as Ollama does for its cloud.
	Relayed bool
	// ServerParses says that the server itself parts reasoning from text.
	ServerParses bool
	// SkipsOpeningTag remembers, from reply to reply, that the model's reasoning
	// has only a closing tag. It may be nil.
	SkipsOpeningTag *atomic.Bool
}

// ID is the model's name at its provider.
func (s Spec) ID() string {
	_, id, _ := strings.Cut(s.Name, "/")
	return id
}

// Is reports whether the model's name contains one of the lower-case words.
// Some habits belong to a family of models, whoever serves it.
func (s Spec) Is(families ...string) bool { return containsAny(strings.ToLower(s.ID()), families...) }

// Version is 46 for claude-opus-4-6, 40 for claude-opus-4-20250514 and 56 for
// gpt-5.6-sol. It is 0 for a name without the family, or without a number after it.
func (s Spec) Version(family string) int {
	_, rest, _ := strings.Cut(strings.ToLower(s.ID()), family+"-")
	var numbers []int
	for _, field := range strings.FieldsFunc(rest, func(r rune) bool { return r == '-' || r == '.' }) {
		if n, err := strconv.Atoi(field); err == nil && len(field) <= 2 {
			numbers = append(numbers, n)
		} else if len(numbers) > 0 || family == "gpt" { // what follows is a date or a size
			break
		}
	}
	if len(numbers) == 0 || numbers[0] > 9 { // Azure writes GPT-3.5 as gpt-35
		return 0
	}
	major, minor := numbers[0], 0
	if len(numbers) > 1 {
		minor = min(numbers[1], 9)
	}
	return major*10 + minor
}

// CachesAtBreakpoints reports whether the model is a GPT that caches only at
// breakpoints, and charges for writing them.
func (s Spec) CachesAtBreakpoints() bool { return s.Version("gpt") >= 56 }

// longestReply bounds the tokens, and so the cost, of one reply.
const longestReply = 32_000

// OutputLimit is the token limit to ask for. Many providers count it against
// the window, so it takes an eighth of that at most.
func (s Spec) OutputLimit() int {
	limit := min(longestReply, s.Window/8)
	if s.MaxOutput > 0 {
		return min(limit, s.MaxOutput)
	}
	return limit
}

// Budget is the number of reasoning tokens that a level stands for.
func Budget(level providers.Reasoning) int {
	switch level {
	case providers.Low:
		return 2048
	case providers.Medium:
		return 8192
	case providers.High:
		return 16_384
	}
	return 0
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
