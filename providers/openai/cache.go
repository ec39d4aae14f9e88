package openai

import (
	"slices"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

func gptBreakpoint() *sdk.ResponsePromptCacheBreakpoint {
	return &sdk.ResponsePromptCacheBreakpoint{Mode: "explicit"}
}

// gptCaching returns the messages to mark for a GPT that caches only at
// breakpoints. Left to itself, it pays to write the whole request, so it is
// told not to when the request's end will not be sent again.
func gptCaching(history []providers.Message) (marks []int, options *sdk.ResponsePromptCacheOptions) {
	if wire.Stable(history) < len(history) {
		options = &sdk.ResponsePromptCacheOptions{Mode: "explicit"}
	}
	// An assistant's message cannot carry a mark.
	byAssistant := func(i int) bool { return history[i].Role == providers.Assistant }
	return slices.DeleteFunc(wire.Breakpoints(history), byAssistant), options
}
