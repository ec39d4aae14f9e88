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

// noAnswer explains a reply that has neither calls nor an answer. Last says that no step is left.
func (r *run) noAnswer(reply providers.Reply, last bool) error {
	switch {
	case last && r.parent != nil: // A sub-agent has no Retry button, and a new one starts from nothing.
		return failf("It used all %d steps without reaching an answer.", r.limit)
	case last:
		return failf("I used all %d steps without reaching an answer. Retry goes on from here.", r.limit)
	case reply.Truncated:
		return failf("The model reached its length limit before it could answer. Ask for less at once, or lower /reasoning.")
	case lostCall(reply):
		return failf("The model sent an empty answer. It may have called a tool that does not exist. Try other words, or a larger /model.")
	}
	return failf("The model sent an empty answer.")
}
