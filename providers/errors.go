package providers

import (
	"errors"
	"time"
)

// A Kind is why a model call failed.
type Kind string

// The kinds of Error.
const (
	RateLimit  Kind = "rate limit"
	Overload   Kind = "overload" // also an outage, a timeout or a cut stream
	Auth       Kind = "auth"
	Quota      Kind = "quota"
	Overflow   Kind = "overflow"
	BadRequest Kind = "bad request"
)

// An Error is a failed model call.
type Error struct {
	Kind Kind
	// Message is the provider's own explanation, on one short line, without the key.
	Message string
	// Setting names the variable to check, such as OPENAI_API_KEY, if one is to blame.
	Setting    string
	RetryAfter time.Duration
}

func (e *Error) Error() string { return string(e.Kind) + ": " + e.Message }

// KindOf returns the Kind of the Error in err's chain, or "" if there is none.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return ""
}
