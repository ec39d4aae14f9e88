package delivery

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/wait"
)

// ShowAfter is how long a preview waits before it shows. A reply that comes sooner needs none.
const ShowAfter = time.Second

const (
	previewEvery = time.Second
	typingEvery  = 4 * time.Second
	// A preview holds real messages back while it is under way, so it gets little time.
	previewTime = 5 * time.Second
	typingTime  = 2 * time.Second
)

// A Preview is a message that keeps showing what a run is doing.
type Preview struct {
	To bridge.Address
	// Tag is stored with the message's id, so that a post can later edit or delete it.
	Tag  string
	Stop bridge.Button
	// Render returns a few short lines and the answer so far, both as Markdown. It must be safe for concurrent use.
	Render func() (status, answer string)
}

// A preview is a Preview with what has been shown of it.
type preview struct {
	Preview
	hidden atomic.Bool

	// Only the lane's goroutine uses these.
	due, edited, typed time.Time
	nonce              string
	message            string // its id, once there is one
	text, draft        string
	noDrafts, refused  bool
}

// StartPreview starts a preview.
func (s *Sender) StartPreview(p Preview) {
	s.lanes.Wake(p.To.Lane(), func(l *lane) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.previews = append(l.previews, &preview{Preview: p, due: time.Now().Add(ShowAfter), nonce: record.NewID()})
	})
}

// EndPreview stops updating a preview. Its message stays as it is.
func (s *Sender) EndPreview(at bridge.Address, tag string) {
	s.lanes.Wake(at.Lane(), func(l *lane) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.previews = slices.DeleteFunc(l.previews, func(p *preview) bool {
			if p.Tag == tag {
				p.hidden.Store(true)
			}
			return p.Tag == tag
		})
	})
}

// updatePreviews brings each preview that is due up to date, and returns the time until the next is.
func (l *lane) updatePreviews(ctx context.Context) (pause time.Duration, showing bool) {
	l.mu.Lock()
	previews := slices.Clone(l.previews)
	l.mu.Unlock()
	if len(previews) == 0 {
		return 0, false
	}
	// The one that has waited longest goes first, so that topics share what the pace allows.
	slices.SortFunc(previews, func(a, b *preview) int { return a.edited.Compare(b.edited) })
	pause = previewEvery
	for _, p := range previews {
		if time.Until(p.due) <= 0 {
			l.update(ctx, p)
			p.due = time.Now().Add(previewEvery)
		}
		pause = max(min(pause, time.Until(p.due)), time.Millisecond)
	}
	return pause, true
}

func (l *lane) update(ctx context.Context, p *preview) {
	status, answer := p.Render()
	drafter, canDraft := l.out.platform.(bridge.Drafter)
	drafts := canDraft && !p.noDrafts && p.To.Private
	if drafts && answer != "" && answer != p.draft && l.mayPreview(p, true) {
		err := l.try(ctx, previewTime, func(ctx context.Context) error {
			return drafter.Draft(ctx, p.To, l.lastPart(answer))
		})
		p.draft = answer
		p.noDrafts = errors.Is(err, errors.ErrUnsupported) || errors.Is(err, bridge.ErrRefused)
	}
	if answer != "" && (!drafts || p.noDrafts) {
		status = answer + "\n\n" + status
	}
	// Laying the text out costs the most, so that waits until there is a change and a turn to show it.
	if !p.refused && status != p.text && l.mayPreview(p, true) {
		l.showText(ctx, p, status)
	}
	// A group allows few calls, so there the bot shows as typing only until the message is there.
	if time.Since(p.typed) >= typingEvery && (p.To.Private || p.message == "") && l.mayPreview(p, !p.To.Private) {
		p.typed = time.Now()
		_ = l.try(ctx, typingTime, func(ctx context.Context) error { return l.out.platform.Typing(ctx, p.To) })
	}
}

// lastPart returns the end of a text, as much as fits one message.
func (l *lane) lastPart(markdown string) string {
	parts := l.out.split(hide(l.cfg.Secrets, markdown))
	return parts[len(parts)-1]
}

func (l *lane) showText(ctx context.Context, p *preview, text string) {
	m := bridge.Message{Text: l.lastPart(text), Buttons: [][]bridge.Button{{p.Stop}}, Progress: true, Nonce: p.nonce}
	var isNew bool
	err := l.try(ctx, previewTime, func(ctx context.Context) (err error) {
		if p.message == "" { // one may be left from before a restart
			if p.message, err = l.cfg.Store.Tagged(p.Tag); err != nil {
				return err
			}
		}
		isNew = p.message == ""
		if !isNew {
			return l.out.platform.Edit(ctx, p.To, p.message, m)
		}
		ctx, cancel := wait.Linger(ctx, sendGrace) // a message whose id is not learnt could never be closed
		defer cancel()
		p.message, err = l.out.platform.Send(ctx, p.To, m)
		return err
	})
	if until, flooded := floodEnd(err); flooded && isNew {
		l.resume = until // real messages are sent by the same call, so the pause is theirs too
	}
	if err == nil && isNew {
		l.persist(ctx, record.Change{Tags: map[string]string{p.Tag: p.message}})
	}
	p.edited = time.Now()
	if err == nil {
		p.text = text
	}
	p.refused = errors.Is(err, bridge.ErrRefused) || errors.Is(err, bridge.ErrGone)
}

// try makes one call for a preview. If the platform asks for a pause, previews take it, and real messages go on.
func (l *lane) try(ctx context.Context, limit time.Duration, call func(context.Context) error) (err error) {
	defer l.refuseOnPanic(&err)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err = call(ctx)
	if until, flooded := floodEnd(err); flooded {
		l.previewsFrom = until
	}
	return err
}

// mayPreview takes a turn for a preview, if at least half of the burst is then left for real messages.
// Every call draws on the platform's pace. Only a counted one draws on the chat's too.
func (l *lane) mayPreview(p *preview, counted bool) bool {
	spare := func(pace *rate.Limiter) bool {
		return pace.Limit() == rate.Inf || pace.Tokens() >= float64(pace.Burst())/2+0.5
	}
	tooSoon := time.Until(l.resume) > 0 || time.Until(l.previewsFrom) > 0
	if p.hidden.Load() || l.posted.Load() || tooSoon || !spare(l.out.pace) {
		return false
	}
	if chat := l.limiter(p.To); counted && (!spare(chat) || !chat.Allow()) {
		return false
	}
	return l.out.pace.Allow()
}
