package pool

import (
	"time"

	"golang.org/x/time/rate"
)

// Refill is how long a limiter needs to be full again. An actor that has one
// stays for that long, since a new actor would start with a full limiter.
func Refill(l *rate.Limiter) time.Duration {
	missing := float64(l.Burst()) - l.Tokens()
	if l.Limit() == rate.Inf || missing < 0.01 {
		return 0
	}
	return time.Duration(missing / float64(l.Limit()) * float64(time.Second))
}
