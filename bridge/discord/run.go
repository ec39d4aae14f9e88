package discord

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/wait"
)

const (
	// maxQueued events may wait for the inbox. Past that, the socket waits too.
	maxQueued = 4096
	// shutdownGrace is how long events that have arrived get to reach the inbox.
	shutdownGrace = 2 * time.Second
)

// A listener is one Run. The gateway's goroutine only decodes, starts
// acknowledgements and queues steps; one worker does the steps in order.
type listener struct {
	*Bot
	in    bridge.Inbox
	log   *slog.Logger
	queue chan step
	crew  crew
	apps  chan string // the application's id, after each READY

	// The worker owns the rest.
	places  places
	cursors cursors
}

// A step is the handling of one event, which waits for its turn in the queue.
type step func(ctx context.Context)

// Run hands what arrives to in until ctx ends. It fails only if Discord refuses the bot.
func (b *Bot) Run(ctx context.Context, in bridge.Inbox) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	grace, cancel := wait.Linger(ctx, shutdownGrace)
	defer cancel()

	l := &listener{
		Bot: b, in: in, log: b.cfg.Log, queue: make(chan step, maxQueued), apps: make(chan string, 1),
		places: newPlaces(b.api), cursors: cursors{in: in, log: b.cfg.Log, byChat: map[string]*cursor{}},
	}
	l.crew.start(func() { l.work(grace, ctx.Done()) })
	l.crew.start(func() { l.introduce(ctx) })
	err := b.stayConnected(ctx, func(kind string, data json.RawMessage) { l.dispatch(grace, kind, data) })
	stop()
	select {
	case <-l.crew.finish():
	case <-grace.Done(): // the store is stuck in Accept
	}
	return err
}

func (l *listener) dispatch(ctx context.Context, kind string, data json.RawMessage) {
	var (
		next step
		err  error
	)
	switch kind {
	case "READY":
		next, err = decode(data, l.ready)
	case "GUILD_CREATE":
		next, err = decode(data, func(_ context.Context, g guild) { l.places.addGuild(g) })
	case "GUILD_ROLE_CREATE":
		next, err = decode(data, func(_ context.Context, r guildRole) { l.places.addRole(r.Guild, r.Role) })
	case "CHANNEL_CREATE", "THREAD_CREATE":
		next, err = decode(data, func(_ context.Context, c channel) { l.places.add(c) })
	case "MESSAGE_CREATE":
		next, err = decode(data, l.heard)
	case "MESSAGE_UPDATE":
		next, err = decode(data, l.edited)
	case "INTERACTION_CREATE":
		var i interaction
		if err = json.Unmarshal(data, &i); err == nil {
			next = l.interacted(ctx, i)
		}
	}
	if err != nil {
		l.log.Warn("Discord sent an event that cannot be read", "kind", kind, "error", err)
	} else if next != nil {
		select {
		case l.queue <- next:
		case <-ctx.Done():
		}
	}
}

// decode returns the step that handles data.
func decode[T any](data json.RawMessage, handle func(context.Context, T)) (step, error) {
	var event T
	err := json.Unmarshal(data, &event)
	return func(ctx context.Context) { handle(ctx, event) }, err
}

// work does the queued steps, and the backfill between them. Once stopping, it empties the queue.
func (l *listener) work(ctx context.Context, stopping <-chan struct{}) {
	if !l.retryUntilDone(ctx, "read where each Discord chat left off", l.cursors.load) {
		return
	}
	for ctx.Err() == nil {
		select {
		case next := <-l.queue:
			next(ctx)
		case <-l.cursors.due:
			l.backfill(ctx)
		case <-stopping:
			if len(l.queue) == 0 {
				return
			}
			l.cursors.due = nil
		}
	}
}

// ready begins a new session, to which Discord replays nothing.
func (l *listener) ready(_ context.Context, r ready) {
	l.log.Info("connected to Discord", "bot", r.User.Username)
	l.places.self = r.User
	l.name.Store(&r.User.Username)
	l.cursors.fallBehind()
	select {
	case l.apps <- r.Application.ID:
	default:
	}
}

// accept hands e to the inbox. It reports false only when ctx has ended.
func (l *listener) accept(ctx context.Context, e bridge.Event) bool {
	return l.retryUntilDone(ctx, "store an event from Discord", func() error { return l.in.Accept(e) })
}

// retryUntilDone repeats try until it succeeds, which it reports, or ctx ends.
func (l *listener) retryUntilDone(ctx context.Context, what string, try func() error) bool {
	retry := wait.Retry{First: firstPause, Ceiling: longestPause, Again: func(err error) (time.Duration, bool) {
		if ctx.Err() == nil {
			l.log.Warn("cannot "+what+"; will try again", "error", err)
		}
		return asked(err), true
	}}
	return ctx.Err() == nil && retry.Do(ctx, try) == nil
}

// A crew is the goroutines of a Run. Unlike with a bare WaitGroup, it is safe to
// start one from discordgo's goroutine, which can outlast it.
type crew struct {
	mu       sync.Mutex
	finished bool
	running  sync.WaitGroup
}

// start runs f, unless finish was called.
func (c *crew) start(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.finished {
		c.running.Go(f)
	}
}

// finish returns a channel that is closed when all have ended.
func (c *crew) finish() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished = true
	done := make(chan struct{})
	go func() { c.running.Wait(); close(done) }()
	return done
}
