package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

const (
	alarmPage = 32
	// longestSleep bounds the clock's sleep, since timers miss a suspend or a change of the time.
	longestSleep = time.Minute
)

// run moves alarms that are due into their chats' inboxes, until ctx ends. It is the only timer that any of them has.
func (s *scheduler) run(ctx context.Context) {
	var last time.Time
	for ctx.Err() == nil {
		now := s.now().Round(0)                       // without the monotonic reading, which never goes back
		wentBack := last.IsZero() || now.Before(last) // it may have while Sayso was down
		last = now
		sleep := longestSleep
		for name := range s.Platforms {
			if wentBack {
				_ = s.Store.Retry(ctx, func() error { return s.rewind(name, now) })
			}
			_ = s.Store.Retry(ctx, func() error {
				until, err := s.deliverDue(name, now)
				sleep = min(sleep, until)
				return err
			})
		}
		select {
		case <-s.changed:
		case <-time.After(sleep):
		case <-ctx.Done():
		}
	}
}

// committed wakes the clock if an alarm was added or moved.
func (s *scheduler) committed(w record.Writes) {
	if len(w.Alarms)+len(w.Rearmed) > 0 {
		s.changed.Send()
	}
}

// deliverDue delivers a platform's due alarms, and returns the time until its next.
func (s *scheduler) deliverDue(name string, now time.Time) (time.Duration, error) {
	alarms, err := s.Store.NextAlarms(name, alarmPage)
	if err != nil || len(alarms) == 0 {
		return longestSleep, err
	}
	if until := alarms[0].Due.Sub(now); until > 0 {
		return until, nil
	}
	var change record.Writes
	for _, a := range alarms {
		if a.Due.After(now) {
			break
		}
		// A turn that a wrong clock delivered early is armed again, and must not then pass for a repeat.
		id := fmt.Sprintf("%s:%d:%d", a.ID, a.Due.Unix(), a.Armed.Unix())
		change.Arrivals = append(change.Arrivals, arrival(a, id))
		// Counting from now makes all that fell due during downtime arrive once.
		next := a
		next.Armed, next.Restored = now, false
		if next.Due, err = nextDue(a.Cron, now, tools.Location(a.Zone)); err == nil {
			change.Rearmed = append(change.Rearmed, next)
		} else { // it does not repeat
			change.Disarmed = append(change.Disarmed, a.ID)
			change.Values = append(change.Values, noteOverdue(a, now)...)
		}
	}
	return 0, s.Store.Write(change)
}

func arrival(a record.Alarm, id string) record.Arrival {
	due := record.Internal(record.AlarmDue, a.Chat, a.At, id)
	due.Alarm, due.Event.From, due.Event.Text = &a, a.By, a.Text
	return due
}
