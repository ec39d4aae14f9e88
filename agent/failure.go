package agent

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sayso/sayso/providers"
)

// A failure ends a run. It tells the user what happened and what to do.
type failure string

func (f failure) Error() string { return string(f) }

func failf(format string, args ...any) error { return failure(fmt.Sprintf(format, args...)) }

// explain turns a model's error into a failure.
func explain(model string, err error) error {
	e, ok := errors.AsType[*providers.Error](err)
	if !ok {
		return failf("%s cannot be used: %v", model, err)
	}
	var what, mend string
	switch e.Kind {
	case providers.Auth:
		what, mend = "refused the key", "Check the key, then restart Sayso."
	case providers.Quota:
		what, mend = "is out of credit or quota", "Top up the account, or pick another /model."
	case providers.RateLimit:
		what, mend = "is limiting requests", "Wait a little, or pick another /model."
	case providers.Overload:
		what, mend = "is not answering", "Try again soon, or pick another /model."
	case providers.Overflow:
		what, mend = "cannot fit this conversation", "Start a /new one, or pick a larger /model."
	case providers.NotFound:
		what, mend = "was not found", "It may be retired or misspelt. Pick another /model."
	case providers.Refusal:
		what, mend = "declined to answer", "Put it another way, pick another /model, or start a /new conversation."
	case providers.Runaway:
		what, mend = "did not stop writing", "Ask for less at once, or pick another /model."
	default:
		what, mend = "refused the request", "Pick another /model, or start a /new conversation."
	}
	if e.Setting != "" {
		mend = "Check " + e.Setting + ", then restart Sayso."
	}
	return failf("%s %s: %s\n%s", model, what, strings.TrimSpace(e.Message), mend)
}
