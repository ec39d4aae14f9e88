package access

import (
	"slices"
	"time"

	"github.com/sayso/sayso/bridge"
)

const maxKnocks = 10

// A Knock is a stranger's attempt to use the bot. Knocks are not stored, so that strangers cannot make Sayso write.
type Knock struct {
	User bridge.User
	Time time.Time
}

// Refused notes an event that was not admitted. It gives the operator the ids
// to allow, without letting strangers fill the log.
func (l *List) Refused(e bridge.Event) {
	l.refusals.Do(func() {
		if e.Anonymous {
			l.log.Info("ignored an anonymous admin or a channel, as nobody can tell who wrote",
				"platform", l.platform, "chat", e.At.Chat)
			return
		}
		l.log.Info("ignored someone who is not allowed", "platform", l.platform, "user", e.From.ID, "chat", e.At.Chat)
	})
	if e.Anonymous || e.Tap != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.knocks = slices.DeleteFunc(l.knocks, func(k Knock) bool { return k.User.ID == e.From.ID })
	l.knocks = slices.Insert(l.knocks[:min(len(l.knocks), maxKnocks-1)], 0, Knock{e.From, time.Now()})
}

// Knocks lists the strangers who have written since the start, newest first.
func (l *List) Knocks() []Knock {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.knocks), func(k Knock) bool { return l.people[k.User.ID].ID != "" })
}
