package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
)

// Attempts at one model call.
const (
	mostAttempts = 5 // when no other model can take over
	fewAttempts  = 3 // before a fallback, and for summaries and the classifier
)

// A model is one that has been opened. Its Window may be less than the listed one.
type model struct {
	providers.Model
	providers.Info
	listed listing
}

// A listing is a model's name and window, as its provider states them. A local
// server that is restarted with another window has a new listing, to which no old limit applies.
type listing struct {
	name   string
	window int
}

// windows remembers the lower limits that providers have named in errors. It is safe for concurrent use.
type windows struct {
	limits sync.Map // from a listing to its tokens
}

// learn takes note of an error that names a lower limit for m.
func (w *windows) learn(m *model, err error) {
	e, ok := errors.AsType[*providers.Error](err)
	if ok && e.Kind == providers.Overflow && e.Limit > 0 && e.Limit < m.Window {
		w.limits.Store(m.listed, e.Limit)
	}
}

// limited gives m the window that its provider has held it to.
func (w *windows) limited(m model) model {
	if limit, ok := w.limits.Load(m.listed); ok {
		m.Window = min(m.Window, limit.(int))
	}
	return m
}

// A lineup knows which models a run may use, and which of them is in use now.
type lineup struct {
	models    Models
	windows   *windows
	helper    string
	fallbacks []string
	settings  func(context.Context) (Settings, error)

	// failed counts the models that have given out, and so is the place in the chain of the one in use.
	failed int
}

// open may have to ask a local server, which can be down like any provider.
func (l *lineup) open(ctx context.Context, name string, attempts int) (m model, err error) {
	err = providers.Retry(ctx, attempts, func() (err error) {
		m.Model, m.Info, err = l.models.Open(ctx, name)
		return err
	})
	m.listed = listing{m.Name, m.Window}
	return l.windows.limited(m), err
}

// chain lists the chat's model, then the others that can take over.
func (l *lineup) chain(chatModel string) []string {
	others := slices.DeleteFunc(slices.Clone(l.fallbacks), func(name string) bool { return name == chatModel })
	return append([]string{chatModel}, others...)
}

// openHelper opens the model for summaries and the classifier.
func (l *lineup) openHelper(ctx context.Context) (model, error) {
	s, err := l.settings(ctx)
	if err != nil {
		return model{}, err
	}
	chain := l.chain(s.Model)
	return l.open(ctx, cmp.Or(l.helper, chain[min(l.failed, len(chain)-1)]), fewAttempts)
}

// includes reports whether the operator has named a model for the agent to use.
func (l *lineup) includes(name string) bool {
	return name == l.helper || slices.Contains(l.fallbacks, name)
}

// lastFallback is how many models had failed when the newest reply was made.
func lastFallback(log journal.Log) int {
	if reply := log.LastReply().Reply; reply != nil {
		return reply.Fallback
	}
	return 0
}
