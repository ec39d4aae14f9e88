package bridge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	alarmPage = 32
	// longestNap bounds the clock's sleep, since timers miss a suspend or a change of the time.
	longestNap = time.Minute
	lateAfter  = 2 * time.Minute
)

// keepTime moves alarms that are due into their chats' inboxes. It is the only timer that any of them has.
func (b *Bridge) keepTime(ctx context.Context) {
	for ctx.Err() == nil {
		nap := longestNap
		for name := range b.links {
			_ = b.insist(ctx, func() error {
				until, err := b.ringDue(name)
				nap = min(nap, until)
				return err
			})
		}
		if nap > 0 {
			await(ctx, b.clock, nap)
		}
	}
}

// ringDue rings a platform's due alarms, and returns the time until its next.
func (b *Bridge) ringDue(platform string) (time.Duration, error) {
	alarms, err := b.cfg.Store.NextAlarms(platform, alarmPage)
	if err != nil || len(alarms) == 0 {
		return longestNap, err
	}
	now := time.Now()
	if until := alarms[0].Due.Sub(now); until > 0 {
		return until, nil
	}
	var change Change
	for _, a := range alarms {
		if a.Due.After(now) {
			break
		}
		event := Event{ID: fmt.Sprintf("alarm:%s:%d", a.ID, a.Due.Unix()), At: a.At, From: a.By, Text: a.Text}
		change.Arrivals = append(change.Arrivals, Arrival{Chat: a.Chat, Received: now, Event: event, Alarm: &a})
		// Counting from now makes all that fell due during downtime ring once.
		next := a
		if next.Due, err = nextDue(a.Cron, now, tools.Location(a.Zone)); err == nil {
			change.Rearmed = append(change.Rearmed, next)
		} else {
			change.Disarmed = append(change.Disarmed, a.ID)
		}
	}
	return 0, b.commit(change)
}

func (s *session) alarmRang(ctx context.Context, a Arrival) {
	alarm := a.Alarm
	s.mu.Lock()
	queued := slices.ContainsFunc(s.queue, func(q Arrival) bool { return q.Alarm != nil && q.Alarm.ID == alarm.ID })
	s.mu.Unlock()
	var text string
	switch {
	case alarm.Expiry:
		s.expire(ctx, alarm.ID)
	case !alarm.Prompt:
		text = alarm.Text + s.lateness(*alarm, s.state().Zone)
	case queued || s.link.access.role(a.Event) != owner:
	case s.unreachable(alarm.At): // nobody would read what it costs. If this notice arrives, the next one runs.
		text = "Skipped, as my last message here was refused: " + clip.Line(alarm.Text, 100)
	default:
		s.enqueue(ctx, a)
		return
	}
	_ = s.update(ctx, func(tx *tx) {
		if tx.consume(a); text != "" {
			tx.say(Message{Text: "⏰ " + markup.Escape(text), Ring: true})
		}
	})
}

func (b *Bridge) unreachable(at Address) bool {
	lanes, _ := b.cfg.Store.Values(unreachableScope)
	return lanes[at.Lane()] != ""
}

// lateness is a line that marks an alarm as late, or "" for one that is on time.
func (b *Bridge) lateness(a Alarm, zone string) string {
	if time.Since(a.Due) <= lateAfter && !a.Due.Before(b.started) {
		return ""
	}
	return "\nThis is late: it was due " + when(a.Due, tools.Location(zone)) + "."
}
