package wire

import (
	"slices"

	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/providers"
)

// Ephemeral is the cache_control value that marks a breakpoint for Claude.
const Ephemeral = `{"type":"ephemeral"}`

// CacheKey is a request's cache key as a short hash, which tells the provider no chat's id.
func CacheKey(req providers.Request) string { return digest.Of(req.CacheKey)[:16] }

// Stable is the number of messages at the start of a mended history that the
// next request will repeat.
func Stable(history []providers.Message) int {
	if i := slices.IndexFunc(history, func(m providers.Message) bool { return m.Volatile }); i >= 0 {
		return i
	}
	return len(history)
}

// Breakpoints returns the places in a mended history at which to cache, in
// order: the last message of each earlier request, which may be read back, and
// the last stable message, which is written now.
func Breakpoints(history []providers.Message) (marks []int) {
	last := Stable(history) - 1
	for i := range last + 1 {
		if i == last || history[i+1].Role == providers.Assistant {
			marks = append(marks, i)
		}
	}
	return marks
}

// ClaudeBreakpoints is the last two Breakpoints, since Claude takes only a few.
func ClaudeBreakpoints(history []providers.Message) []int {
	marks := Breakpoints(history)
	return marks[max(len(marks)-2, 0):]
}

// SplitTools separates the tools that a request offers from its start from those
// that its mended history unlocks. The latter are keyed by the index of the
// assistant's message that they precede, or by len(history) for the end.
// Without LateTools, all are offered from the start.
func SplitTools(
	f Features, tools []providers.ToolSpec, history []providers.Message,
) (first []providers.ToolSpec, late map[int][]providers.ToolSpec) {
	if !f.Has(LateTools) {
		return tools, nil
	}
	first, late = slices.Clone(tools), map[int][]providers.ToolSpec{}
	var waiting []providers.ToolSpec
	for i, message := range history {
		for _, name := range message.Unlocks {
			// One tool must stay, or earlier calls would be refused.
			at := slices.IndexFunc(first, func(t providers.ToolSpec) bool { return t.Name == name })
			if at >= 0 && len(first) > 1 {
				waiting = append(waiting, first[at])
				first = slices.Delete(first, at, at+1)
			}
		}
		if waiting != nil && (i+1 == len(history) || history[i+1].Role == providers.Assistant) {
			late[i+1], waiting = waiting, nil
		}
	}
	return first, late
}
