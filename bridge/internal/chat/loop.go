package chat

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

const inboxPage = 200

// A loop owns one chat. Other goroutines use only the fields arrived and calls.
type loop struct {
	cfg     *Config
	key     string
	people  *access.List
	arrived atomic.Bool // the inbox may hold more
	calls   chan func() // from routines

	// A chat is never changed in place, so routines can keep the one that they were given.
	// Both are nil until the chat is loaded. They differ only by what changeUnstored has done.
	chat, stored *record.Chat
	wakeAt       time.Time // when Step has something to do without an event

	// An arrival stays in the inbox until a change consumes it. Until then it is in one of these.
	backlog  []record.Arrival // read, and not yet handled
	queue    []record.Arrival // messages that wait for a run
	payloads []record.Arrival // calls of triggers that wait for the run before them

	lastRead  int64
	heldSince time.Time // when the backlog began to wait
	floods    *access.FloodGuard
	readings  map[int64]intake.Reading // of queued messages, by their first arrival

	routines map[string]*routine    // by run, or commandRoutine or replyRoutine
	answers  map[string]chan string // of the tools that wait for an answer, by card
	progress *progress              // of the run in the foreground, while it shows
}

func newLoop(cfg *Config, key string) *loop {
	return &loop{cfg: cfg, key: key, people: cfg.People[record.PlatformOf(key)], calls: make(chan func()), floods: access.NewFloodGuard(),
		readings: map[int64]intake.Reading{}, routines: map[string]*routine{}, answers: map[string]chan string{}}
}

func (l *loop) Calls() <-chan func() { return l.calls }

// Step handles what has arrived, and starts whatever can go on.
func (l *loop) Step(ctx context.Context) (pause time.Duration, busy bool) {
	if l.chat == nil && l.load(ctx) != nil {
		return 0, true
	}
	l.wakeAt = time.Time{}
	l.abandonOverdue()
	for more := true; more && ctx.Err() == nil; more = l.arrived.Load() {
		l.readInbox(ctx)
		l.handleBacklog(ctx)
	}
	if ctx.Err() != nil {
		return 0, true
	}
	l.advance(ctx)
	l.watchStopped()
	switch {
	case !l.wakeAt.IsZero():
		return max(time.Until(l.wakeAt), time.Nanosecond), true
	case l.isAtWork():
		return 0, true
	case len(l.routines) > 0:
		// A tool waits for an answer. That or an expiry will wake the loop, so the pause only keeps it from being dropped.
		return time.Hour, false
	}
	// Stay until the flood guard has refilled, since a new loop would start with a full one.
	return l.floods.Remembers(), false
}

// isAtWork reports whether any routine does more than wait for the answer to a tool's question.
func (l *loop) isAtWork() bool {
	for name := range l.routines {
		if !isAsking(l.chat, name) {
			return true
		}
	}
	return false
}

// wakeIn asks for another Step after a while, at the latest.
func (l *loop) wakeIn(d time.Duration) {
	if at := time.Now().Add(d); l.wakeAt.IsZero() || at.Before(l.wakeAt) {
		l.wakeAt = at
	}
}

// load reads the chat. If a run is stored as being at work, the end of the last process cut it off.
func (l *loop) load(ctx context.Context) error {
	var stored record.Chat
	err := l.cfg.Store.Retry(ctx, func() (err error) {
		stored, err = l.cfg.Store.Chat(l.key)
		return err
	})
	if err != nil {
		return err
	}
	l.chat, l.stored = &stored, &stored
	l.changeUnstored(record.Upgrade)
	if l.chat.Restored != 0 {
		return l.closeRestored(ctx)
	}
	if !slices.ContainsFunc(record.Runs(l.chat), func(r *record.Run) bool { return r.State != record.Waiting }) {
		return nil
	}
	return l.update(ctx, func(tx *tx) {
		for _, run := range record.Runs(tx.chat) {
			if run.State != record.Waiting && !run.Paused {
				run.Crashes++
			}
			run.Paused = false
		}
		for _, w := range slices.Clone(tx.chat.Waits) {
			if w.Card != nil && len(w.Card.Calls) == 0 { // the tool that asked is gone
				tx.closeCard(w, card.Voided(""))
			}
		}
	})
}

// Close lets the routines finish, and notes that the runs were not cut off by a crash.
func (l *loop) Close(ctx context.Context) {
	l.awaitRoutines()
	if l.chat != nil && l.chat.Runnable() {
		_ = l.update(ctx, func(tx *tx) { // at worst it counts as a crash
			for _, run := range record.Runs(tx.chat) {
				run.Paused = run.State != record.Waiting
			}
		})
	}
}

func (l *loop) readInbox(ctx context.Context) {
	if !l.arrived.Swap(false) {
		return
	}
	var page []record.Arrival
	_ = l.cfg.Store.Retry(ctx, func() (err error) {
		page, err = l.cfg.Store.Arrivals(l.key, l.lastRead, inboxPage)
		return err
	})
	if len(page) == 0 {
		return
	}
	if len(page) == inboxPage {
		l.arrived.Store(true)
	}
	l.backlog, l.lastRead = append(l.backlog, page...), page[len(page)-1].ID
	l.meet(page[0])
}

// meet gives a new chat its address and its first conversation.
func (l *loop) meet(first record.Arrival) {
	if l.chat.Conversation == "" {
		l.changeUnstored(func(c *record.Chat) { c.At, c.Conversation, c.Began = first.Event.At, record.NewID(), time.Now() })
	}
}

// advance starts all that can go on now.
func (l *loop) advance(ctx context.Context) {
	// A run must not begin before an earlier command has taken effect.
	if len(l.backlog) == 0 && l.routines[commandRoutine] == nil {
		l.reportLostJobs(ctx)
		l.noteEdits(ctx)
		l.beginForQueue(ctx)
		l.tellOfEndedChains(ctx)
		l.beginForPayloads(ctx)
	}
	l.tellOfHeldJobs(ctx)
	l.readReply(ctx)
	l.giveUpCrashers(ctx)
	for _, run := range record.Runs(l.chat) {
		if l.routines[run.ID] == nil && needsWorker(l.chat, run) {
			l.startWorker(ctx, *run)
		}
	}
	if l.progress != nil {
		l.progress.listSubAgents(children(l.chat, l.progress.run))
	}
}

// needsWorker reports whether a run can go on. One that is ending waits until its sub-agents have ended.
func needsWorker(c *record.Chat, run *record.Run) bool {
	return run.State == record.Working || run.State == record.Ending && len(children(c, run.ID)) == 0
}

func (l *loop) platform() bridge.Platform { return l.cfg.Platforms[record.PlatformOf(l.key)] }
