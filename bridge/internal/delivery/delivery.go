// Package delivery gets things to the platforms. It sends the outbox in order
// and at each platform's pace, shows previews between real messages, and
// acknowledges taps.
package delivery

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/pool"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

// A Store holds the outbox.
type Store interface {
	NextPost(lane string) (*record.Post, error)
	Tagged(tag string) (string, error)
	Values(scope string) (map[string]string, error)
	Commit(record.Change) error
	// Spool keeps the size bytes that fill writes, until their post has left the outbox.
	// If fill fails, nothing is kept.
	Spool(name string, size int64, fill func(io.Writer) error) (tools.File, error)
	// Retry repeats a call to the store until it works or ctx ends.
	Retry(ctx context.Context, call func() error) error
}

// Config is what a Sender works with.
type Config struct {
	Platforms  []bridge.Platform
	Store      Store
	Secrets    secret.Set
	Log        *slog.Logger
	SendFailed func(platform string)
}

// A Sender has one lane for each chat with something to send.
type Sender struct {
	cfg     Config
	outlets map[string]*outlet
	lanes   *pool.Pool[*lane]
	acking  sync.WaitGroup
}

// An outlet is the way out to one platform.
type outlet struct {
	platform bridge.Platform
	traits   bridge.Traits
	pace     *rate.Limiter
	acks     chan ack
}

// Start returns a Sender that works until ctx ends.
func Start(ctx context.Context, cfg Config) *Sender {
	s := &Sender{cfg: cfg, outlets: map[string]*outlet{}}
	for _, p := range cfg.Platforms {
		traits := p.Traits()
		o := &outlet{platform: p, traits: traits, pace: limiter(traits.Overall), acks: make(chan ack, maxAcks)}
		s.outlets[traits.Name] = o
		for range ackWorkers {
			s.acking.Go(func() { o.sendAcks(ctx, cfg.Log) })
		}
	}
	s.lanes = pool.New(ctx, func(key string) *lane {
		return &lane{cfg: &s.cfg, key: key, out: s.outlets[record.PlatformOf(key)]}
	})
	return s
}

func limiter(p bridge.Pace) *rate.Limiter { return rate.NewLimiter(rate.Every(p.Every), p.Burst) }

// Wait returns once all has stopped. The Sender's context must have ended.
func (s *Sender) Wait() {
	s.lanes.Wait()
	s.acking.Wait()
}

// Idle reports whether all has been sent.
func (s *Sender) Idle() bool { return s.lanes.Idle() }

// Posted tells a lane that the outbox holds something for it.
func (s *Sender) Posted(key string) { s.lanes.Wake(key, func(l *lane) { l.posted.Store(true) }) }

// Withdrawn breaks off the sending of a post with this tag, which has left the outbox.
func (s *Sender) Withdrawn(at bridge.Address, tag string) {
	s.lanes.Wake(at.Lane(), func(l *lane) { l.breakOff(tag) })
}

// Split cuts Markdown into at least one part, each of which fits a message.
func (s *Sender) Split(at bridge.Address, markdown string) []string {
	return s.outlets[at.Platform].split(s.Hide(markdown))
}

// Hide removes secrets from Markdown. All text for a chat passes through here before it is cut.
func (s *Sender) Hide(markdown string) string { return hide(s.cfg.Secrets, markdown) }

func hide(secrets secret.Set, markdown string) string {
	markdown = secrets.Hide(markdown)
	if !strings.ContainsAny(markdown, `\&`) {
		return markdown
	}
	// An escape inside a secret keeps it from being recognised, and the reader would still see it whole.
	if plain := markup.Plain(markdown); secrets.Hide(plain) != plain {
		return markup.Escape(secrets.Hide(plain))
	}
	return markdown
}

// split returns at least one part.
// Markdown that would show nothing, such as an empty code block, is shown as its source.
func (o *outlet) split(markdown string) []string {
	if parts := o.platform.Split(markdown); len(parts) > 0 {
		return parts
	}
	if parts := o.platform.Split(markup.Escape(markup.Printable(markdown))); len(parts) > 0 {
		return parts
	}
	return []string{"…"}
}

// Unreachable reports whether the last message to a chat found nobody there.
func (s *Sender) Unreachable(at bridge.Address) bool {
	lanes, _ := s.cfg.Store.Values(unreachableScope) // if that cannot be read, trying is the better guess
	return lanes[at.Lane()] != ""
}
