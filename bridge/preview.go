package bridge

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/internal/wait"
)

const (
	showAfter    = time.Second // a reply that comes sooner needs no progress
	previewEvery = time.Second
	typingEvery  = 4 * time.Second
	// A preview holds real messages back while it is under way, so it gets little time.
	previewTime = 5 * time.Second
	typingTime  = 2 * time.Second
)

// A canvas is what a lane has shown of a progress. Only the lane's goroutine touches it.
type canvas struct {
	due, painted, typed time.Time

	nonce       string
	message     string // its id, once there is one
	text, draft string
	noDrafts    bool
	refused     bool
}

func (l *lane) show(p *progress) {
	l.hide(p.run)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shown = append(l.shown, p)
}

func (l *lane) hide(run string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shown = slices.DeleteFunc(l.shown, func(p *progress) bool {
		if p.run == run {
			p.hidden.Store(true)
		}
		return p.run == run
	})
}

// preview brings each progress that is due up to date, and returns the time until the next is.
func (l *lane) preview(ctx context.Context) (pause time.Duration, showing bool) {
	l.mu.Lock()
	shown := slices.Clone(l.shown)
	l.mu.Unlock()
	// Longest neglected first, so that topics share what the pace allows.
	slices.SortFunc(shown, func(a, b *progress) int { return a.painted.Compare(b.painted) })
	pause = previewEvery
	for _, p := range shown {
		if time.Until(p.due) <= 0 {
			l.paint(ctx, p)
			p.due = time.Now().Add(previewEvery)
		}
		pause = max(min(pause, time.Until(p.due)), time.Millisecond)
	}
	if len(shown) == 0 {
		return 0, false
	}
	return pause, true
}

func (l *lane) paint(ctx context.Context, p *progress) {
	status, answer := p.render()
	platform := l.link.platform
	drafter, drafts := platform.(Drafter)
	if drafts = drafts && !p.noDrafts && p.to.Private; answer != "" && !drafts {
		status = answer + "\n\n" + status
	}
	if parts := l.link.split(status); !p.refused && parts[len(parts)-1] != p.text && l.mayPreview(p, true) {
		l.paintMessage(ctx, p, parts[len(parts)-1])
	}
	if drafts && answer != "" && answer != p.draft && l.mayPreview(p, true) {
		parts := l.link.split(answer)
		err := l.try(ctx, previewTime, func(ctx context.Context) error { return drafter.Draft(ctx, p.to, parts[len(parts)-1]) })
		p.draft, p.noDrafts = answer, errors.Is(err, errors.ErrUnsupported) || errors.Is(err, ErrRefused)
	}
	if time.Since(p.typed) >= typingEvery && l.mayPreview(p, false) {
		p.typed = time.Now()
		_ = l.try(ctx, typingTime, func(ctx context.Context) error { return platform.Typing(ctx, p.to) })
	}
}

func (l *lane) paintMessage(ctx context.Context, p *progress, text string) {
	m := Message{Text: text, Buttons: [][]Button{{p.stop}}, Nonce: p.nonce}
	var sent bool
	err := l.try(ctx, previewTime, func(ctx context.Context) (err error) {
		if p.message == "" { // one may be left from before a restart
			if p.message, err = l.cfg.Store.Tagged(p.run); err != nil {
				return err
			}
		}
		if p.message != "" {
			return l.link.platform.Edit(ctx, p.to, p.message, m)
		}
		ctx, cancel := wait.Linger(ctx, sendGrace) // a message whose id is not learnt could never be closed
		defer cancel()
		p.message, err = l.link.platform.Send(ctx, p.to, m)
		sent = err == nil
		return err
	})
	if sent {
		_ = l.persist(ctx, Change{Tags: map[string]string{p.run: p.message}})
	}
	if p.painted = time.Now(); err == nil {
		p.text = text
	}
	p.refused = errors.Is(err, ErrRefused) || errors.Is(err, ErrGone)
}

func (l *lane) try(ctx context.Context, limit time.Duration, call func(context.Context) error) (err error) {
	defer l.refusePanic(&err)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err = call(ctx)
	l.heed(err)
	return err
}

// mayPreview takes a turn for a preview only if that leaves room for real messages.
// Typing counts against the platform's pace, but not against the chat's.
func (l *lane) mayPreview(p *progress, counted bool) bool {
	spare := func(pace *rate.Limiter) bool {
		return pace.Limit() == rate.Inf || pace.Tokens() >= float64(pace.Burst())/2+0.5
	}
	if p.hidden.Load() || l.mail.Load() || time.Until(l.quiet) > 0 || !spare(l.link.pace) {
		return false
	}
	if chat := l.limiter(p.to); counted && (!spare(chat) || !chat.Allow()) {
		return false
	}
	return l.link.pace.Allow()
}
