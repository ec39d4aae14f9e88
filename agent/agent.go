// Package agent is the loop: it reads a conversation's journal, does the next
// thing (ask the model, propose a call, execute one), and appends what
// happened. It knows no platform and no database.
package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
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
	// Spending sums the calls since a time whose id is above after.
	Spending(since time.Time, after int64) (Spending, error)
	// SaveUsage records a use of a paid service that is no step of a run.
	SaveUsage(Usage) error
}

// Config is what an Agent works with.
type Config struct {
	Models  Models
	Store   Store
	Tools   tools.Registry
	Secrets secret.Set
	Log     *slog.Logger

	// SkillIndex lists the skills for the prompt. It is asked at each step, if the run can load one.
	SkillIndex func() string
	// ReadPaths may be read by owners' tools, as in tools.Env.
	ReadPaths []string
	// SecretNames tell owners' runs which secrets their tools can fill in, one on each line.
	SecretNames []string
	// KeepResults is how many tokens of earlier large results stay whole, in at
	// most a quarter of the window. With 0, only the newest reply's results do.
	KeepResults int
	// A card offers an allowance for the whole task only if Undo can
	// record the workspace, and Confinement finds nothing wrong with the sandbox.
	Undo        *undo.Store
	Confinement func() error
	// Profiles is the folder of agent profiles, or "".
	Profiles string
	// Helper writes summaries and judges commands; "" is the run's own model.
	Helper        string
	Fallbacks     []string
	MaxIterations int
	DailyCap      *float64 // US dollars
	// Allowance is what a run's member, or else all guests, may spend in a day. It is never asked about an owner.
	Allowance func(Assignment) float64
	// Fees is what one call of a tool counts as towards those limits, by the tool's name.
	Fees map[string]float64
	// Volatile says that the store lives in memory, so that aged results are dropped.
	Volatile bool
	// Hosts are those that the operator has set up, and so are known places.
	Hosts place.Hosts
}

// An Agent runs conversations, any number at once.
type Agent struct {
	cfg      Config
	profiles profileFolder
	// All runs share what is known of models and of the day's spending.
	counter *window.Counter
	windows *windows
	ledger  *ledger
}

// New returns an Agent.
func New(cfg Config) *Agent {
	return &Agent{cfg: cfg, profiles: profileFolder{cfg.Profiles, cfg.Tools}, counter: window.NewCounter(),
		windows: &windows{}, ledger: newLedger(cfg.Store, budget{cfg.DailyCap, cfg.Allowance})}
}

// Tools returns the tools that work on the run itself. Only an Agent can execute their proposals.
func Tools() []tools.Tool { return owntools.All() }

// ErrStopped ends a working tool at once, if it is the cause of a run's context.
// Any other cause is taken for a shutdown, and gives it a few seconds.
var ErrStopped = errors.New("stopped")

// Run takes a conversation on from wherever its journal ends, until the run
// ends or waits, for a person or for sub-agents; the last Step says which. An
// error means that neither happened, and that Run can be called again.
func (a *Agent) Run(ctx context.Context, assignment Assignment, host Host) error {
	r, err := a.open(assignment, host)
	switch {
	case err != nil:
		return err
	case assignment.Ending.Outcome != "":
		return r.endOnRequest(ctx, assignment.Ending)
	}
	return r.resume(ctx)
}

// Decide returns the step that records a person's word on calls that wait for
// it. Text is the reason for a denial, or the answer to a question.
func (a *Agent) Decide(conversation string, calls []string, d journal.Decision, text string) (Step, error) {
	conv, err := a.conversation(Assignment{Conversation: conversation}, nil)
	if err != nil {
		return Step{}, err
	}
	var step Step
	open := conv.log.OpenCalls()
	for _, id := range calls {
		if !slices.ContainsFunc(open, func(o journal.Open) bool { return o.ID == id && o.Waits() }) {
			return Step{}, fmt.Errorf("call %s of conversation %s does not wait for a decision", id, conversation)
		}
		step.Entries = append(step.Entries, journal.Entry{Kind: journal.Decided, Call: id, Text: text, Decision: &d})
	}
	step = conv.seal(step)
	step.Child, err = isChild(a.cfg.Store, conversation)
	return step, err
}

// Profiles reads the files in Config.Profiles as they are now. Each error names a file that was skipped.
func (a *Agent) Profiles() (good []Profile, broken []error) { return a.profiles.list() }

// ModelOf names the model that a run talks to, which its profile may choose.
func (a *Agent) ModelOf(assignment Assignment, s Settings) (string, error) {
	profile, err := a.profiles.find(assignment.Profile)
	return profile.over(s, true).Model, err
}

// Measure reports about how many tokens a run's next request would have, with its instructions and tools.
func (a *Agent) Measure(ctx context.Context, assignment Assignment, s Settings, model providers.Info) (int, error) {
	r, err := a.open(assignment, nil)
	if err != nil {
		return 0, err
	}
	req, err := r.composer.preview(ctx, model, s)
	return a.counter.Estimate(model.Name, req), err
}
