// Package agent is the loop: it reads a conversation's journal, does the next
// thing (ask the model, propose a call, execute one), and appends what
// happened. It knows no platform and no database.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// Models opens models by their provider/model name.
type Models interface {
	Open(ctx context.Context, name string) (providers.Model, providers.Info, error)
}

// A Store holds journals and the bulky things beside them. Entries are written by the Host.
type Store interface {
	Log(conversation string) (journal.Log, error)
	SaveBlob(conversation, name string, data []byte) error
	// Blob returns nil for one that is not there.
	Blob(conversation, name string) ([]byte, error)
	// Spent is the known cost, in US dollars, of the model calls since a time.
	Spent(since time.Time) (float64, error)
}

// Config is what an Agent works with.
type Config struct {
	Models  Models
	Store   Store
	Tools   tools.Registry
	Secrets secret.Set
	Log     *slog.Logger

	// Skills is the index of skills for the prompt.
	Skills string
	// Helper writes summaries and judges commands; "" is the run's own model.
	Helper        string
	Fallbacks     []string
	MaxIterations int
	DailyCap      *float64 // US dollars
	// Volatile says that the store lives in memory, so that aged results are dropped.
	Volatile bool
	// Mentions reports whether a URL stands in a text as a whole.
	Mentions func(text, url string) bool
}

// An Agent runs conversations, any number at once.
type Agent struct {
	cfg     Config
	counter *window.Counter
	// The tools that each audience gets.
	guest, shared tools.Registry
}

// New returns an Agent.
func New(cfg Config) *Agent {
	return &Agent{cfg: cfg, counter: window.NewCounter(),
		guest:  cfg.Tools.Filter(func(s tools.Spec) bool { return s.Audience == tools.Everyone }),
		shared: cfg.Tools.Filter(func(s tools.Spec) bool { return s.Audience != tools.PrivateChats }),
	}
}

// ErrStopped ends a working tool at once, if it is the cause of a run's context.
// Any other cause is taken for a shutdown, and gives it a few seconds.
var ErrStopped = errors.New("stopped")

// Run takes a conversation on from wherever its journal ends, until the run
// ends or waits for a person; the last Step says which. An error means that
// neither happened, and that Run can be called again.
func (a *Agent) Run(ctx context.Context, job Job, host Host) error {
	r, err := a.open(job, host)
	if err != nil {
		return err
	}
	if err := r.loop(ctx); !errors.Is(err, errWaiting) {
		return err
	}
	return nil
}

// End returns the step that ends a run from outside. Each open call gets its
// result, and unread is put on record. The run must not be working.
func (a *Agent) End(conversation string, outcome journal.Outcome, why string, unread ...string) (Step, error) {
	log, err := a.cfg.Store.Log(conversation)
	if err != nil {
		return Step{}, err
	}
	entries := closeCalls(log, outcome)
	for _, text := range unread {
		entries = append(entries, journal.Entry{Kind: journal.User, Text: a.cfg.Secrets.Hide(text)})
	}
	entries = append(entries, journal.Entry{Kind: journal.Ended, Outcome: outcome, Text: why})
	log.Number(entries)
	return Step{Conversation: conversation, Entries: entries}, nil
}

// Advise returns the step that tells the model something between two runs.
func (a *Agent) Advise(conversation, text string) (Step, error) {
	log, err := a.cfg.Store.Log(conversation)
	return Step{Conversation: conversation, Entries: []journal.Entry{{Seq: log.Last + 1, Kind: journal.Advice, Text: "[" + text + "]"}}}, err
}

// Fill reports how many tokens of the model's window a conversation takes, about.
func (a *Agent) Fill(conversation string, model providers.Info) (int, error) {
	r, err := a.open(Job{Conversation: conversation}, nil)
	if err != nil {
		return 0, err
	}
	if open := r.log.OpenCalls(); len(open) > 0 {
		for r.log.Newest().Seq >= open[0].Reply {
			r.log.Entries = r.log.Entries[:len(r.log.Entries)-1]
		}
	}
	history, err := r.view(model).History(r.log)
	return r.sizer(model)(history.Messages()), err
}
