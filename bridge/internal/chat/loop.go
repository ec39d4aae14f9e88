package chat

import (
	"context"
	"slices"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

// A loop owns one chat. Other goroutines reach it only through its backlog's flag and its routines' calls.
type loop struct {
	cfg      *Config
	key      string
	platform bridge.Platform
	people   *access.List

	// A chat is never changed in place, so routines can keep the one that they were given.
	// Both are nil until the chat is loaded. They differ only by what changeUnstored has done.
	chat, stored *record.Chat
	wakeAt       time.Time // when Step has something to do without an event

	// An arrival stays in the inbox until a change consumes it. Until then it is in one of these two.
	backlog backlog
	queue   queue

	floods   *access.FloodGuard
	routines routines
	display  display
	answers  map[string]chan string // of the tools that wait for an answer, by card
}

func newLoop(cfg *Config, key string) *loop {
	name := record.PlatformOf(key)
	return &loop{
		cfg: cfg, key: key, platform: cfg.Platforms[name], people: cfg.People[name],
		queue:    queue{readings: map[int64]intake.Reading{}},
		floods:   access.NewFloodGuard(),
		routines: routines{byName: map[string]*routine{}, calls: make(chan func()), log: cfg.Log.With("chat", key)},
		display:  display{sender: cfg.Sender},
		answers:  map[string]chan string{},
	}
}

func (l *loop) Calls() <-chan func() { return l.routines.calls }

func (l *loop) replies() replies { return replies{l.chat, l.queue.messages, l.cfg.Store} }

// Step handles what has arrived, and starts whatever can go on.
func (l *loop) Step(ctx context.Context) (pause time.Duration, busy bool) {
	if l.chat == nil && l.load(ctx) != nil {
		return 0, true
	}
	l.wakeAt = time.Time{}
	l.routines.abandonOverdue()
	for more := true; more && ctx.Err() == nil; more = l.backlog.arrived.Load() {
		if page := l.backlog.read(ctx, l.cfg.Store, l.key); len(page) > 0 {
			l.meet(page[0])
		}
		l.handleBacklog(ctx)
	}
	if ctx.Err() != nil {
		return 0, true
	}
	l.advance(ctx)
	l.routines.watchStopped(l.wakeIn)
	switch {
	case !l.wakeAt.IsZero():
		return max(time.Until(l.wakeAt), time.Nanosecond), true
	case l.isAtWork():
		return 0, true
	case len(l.routines.byName) > 0:
		// A tool waits for an answer.
		// That or an expiry will wake the loop, so the pause only keeps it from being dropped.
		return time.Hour, false
	}
	// Stay until the flood guard has refilled, since a new loop would start with a full one.
	return l.floods.Remembers(), false
}

// isAtWork reports whether any routine does more than wait for the answer to a tool's question.
func (l *loop) isAtWork() bool {
	for name := range l.routines.byName {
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
	if l.chat.Restored != 0 {
		return closeRestored(ctx, l)
	}
	if !slices.ContainsFunc(record.Runs(l.chat), func(r *record.Run) bool { return r.State != record.Waiting }) {
		return nil
	}
	return l.update(ctx, noteInterruption)
}

func noteInterruption(tx *tx) {
	for _, run := range record.Runs(tx.chat) {
		if run.State != record.Waiting && !run.Paused {
			run.Crashes++
		}
		run.Paused = false
	}
	for _, w := range slices.Clone(tx.chat.Waits) {
		if w.Card != nil && len(w.Card.Calls) == 0 { // The tool that asked is gone.
			tx.closeCard(w, card.Voided(""))
		}
	}
}

// Close lets the routines finish, and notes that the runs were not cut off by a crash.
func (l *loop) Close(ctx context.Context) {
	l.routines.await()
	if l.chat != nil && l.chat.Runnable() {
		_ = l.update(ctx, func(tx *tx) { // at worst it counts as a crash
			for _, run := range record.Runs(tx.chat) {
				run.Paused = run.State != record.Waiting
			}
		})
	}
}

// meet gives a new chat its address and its first conversation.
func (l *loop) meet(first record.Arrival) {
	if l.chat.Conversation == "" {
		l.changeUnstored(func(c *record.Chat) {
			c.At, c.Conversation, c.Began = first.Event.At, record.NewID(), time.Now()
		})
	}
}

// advance starts all that can go on now.
func (l *loop) advance(ctx context.Context) {
	// A run must not begin before an earlier command has taken effect.
	if len(l.backlog.arrivals) == 0 && !l.routines.has(commandRoutine) {
		l.tend(ctx, reportLostJobs)
		l.tend(ctx, noteEdits)
		beginForQueue(ctx, l)
		l.tend(ctx, tellOfEndedChains)
		l.tend(ctx, beginForPayloads)
	}
	l.tend(ctx, tellOfHeldJobs)
	readReply(ctx, l)
	l.tend(ctx, giveUpCrashers)
	for _, run := range record.Runs(l.chat) {
		if !l.routines.has(run.ID) && needsWorker(l.chat, run) {
			startWorker(ctx, l, *run)
		}
	}
	if p := l.display.shown; p != nil {
		p.listSubAgents(children(l.chat, p.run))
	}
}

// needsWorker reports whether a run can go on. One that is ending waits until its sub-agents have ended.
func needsWorker(c *record.Chat, run *record.Run) bool {
	return run.State == record.Working || run.State == record.Ending && len(children(c, run.ID)) == 0
}
