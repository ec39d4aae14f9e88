package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/tools"
)

// errWaiting unwinds a run once what it waits for is on record.
var errWaiting = errors.New("waiting for a person or a sub-agent")

// A run is one stretch of work on a conversation. All that it must not forget is in the log.
type run struct {
	cfg     *Config
	agent   *Agent
	job     Assignment
	host    Host
	log     journal.Log
	profile Profile
	tools   tools.Registry
	limit   int // iterations
	// broken is why the run must fail at its next step, such as a profile that is gone.
	broken error

	// A sub-agent has a parent, which it only reads, and the arguments that it was started with.
	parent *run
	spawn  spawnArgs

	// fallback counts the models that have failed during this stretch, and so is the place in chain of the one in use.
	fallback      int
	warnedOfUndo  bool
	makeWorkspace sync.Once
}

func (a *Agent) open(job Assignment, host Host) (r *run, err error) {
	r = &run{cfg: &a.cfg, agent: a, job: job, host: host, limit: a.cfg.MaxIterations}
	if r.log, err = a.cfg.Store.Log(job.Conversation); err != nil {
		return nil, err
	}
	r.tools = a.withFees(a.cfg.Tools.Filter(job.gets), job)
	if job.Parent != "" {
		return r, r.adopt()
	}
	r.profile, r.broken = a.profile(job.Profile)
	r.tools = r.profile.narrow(r.tools)
	return r, nil
}

// gets reports whether a tool exists for the job's user in the job's chat.
func (j Assignment) gets(s tools.Spec) bool {
	switch {
	case s.Audience == tools.Everyone:
		return true
	case j.Guest, j.Member && !s.Members:
		return false
	}
	return s.Audience != tools.PrivateChats || j.Private
}

// builtin finds one of the run's tools outside groups, and so asks no server.
func (r *run) builtin(name string) (tools.Tool, bool) {
	for _, tool := range r.tools.All() {
		if tool.Name == name {
			return tool, true
		}
	}
	return tools.Tool{}, false
}

// settings are the host's, with the run's profile laid over them.
func (r *run) settings(ctx context.Context) (Settings, error) {
	if r.broken != nil {
		return Settings{}, failf("I cannot go on: %v. Mend its file, or pick another /agent.", r.broken)
	}
	if r.parent != nil {
		s, err := r.parent.settings(ctx)
		s.Model = cmp.Or(r.spawn.Model, s.Model)
		return r.profile.over(s, true), err
	}
	s, err := r.host.Settings(ctx)
	if err != nil {
		return s, cmp.Or(context.Cause(ctx), failf("%v", err))
	}
	return r.profile.over(s, s.Strict || !r.job.owner()), nil
}

// resume works until the run ends or waits.
func (r *run) resume(ctx context.Context) error {
	if r.parent != nil && r.log.Newest().Kind == journal.Ended {
		return nil
	}
	if err := r.loop(ctx); !errors.Is(err, errWaiting) {
		return err
	}
	return nil
}

func (r *run) loop(ctx context.Context) error {
	for ctx.Err() == nil {
		var err error
		switch open := r.log.OpenCalls(); {
		case len(open) > 0:
			err = r.work(ctx, open)
		case r.job.Compact && r.parent == nil:
			err = r.compactOnRequest(ctx)
		default:
			err = r.iterate(ctx)
		}
		if failed, ok := errors.AsType[failure](err); ok {
			return r.fail(ctx, failed)
		}
		if err != nil || r.log.Newest().Kind == journal.Ended {
			return err
		}
	}
	return context.Cause(ctx)
}

// fail ends the run, and gives the chat the reason.
func (r *run) fail(ctx context.Context, why failure) error {
	step, err := r.ending(ctx, Ending{journal.Failed, string(why)}, nil)
	if err != nil {
		return err
	}
	return r.commit(ctx, step)
}

func (r *run) memo() journal.Memo { return r.log.Memo(r.log.Last) }

func (r *run) record(ctx context.Context, entries ...journal.Entry) error {
	return r.commit(ctx, Step{Entries: entries})
}

// seal makes a step ready for the host: it numbers and dates the entries, and hides secrets.
func (r *run) seal(step Step) Step {
	step.Conversation, step.Child = r.job.Conversation, r.parent != nil
	r.log.Number(step.Entries)
	now := time.Now().UTC().Truncate(time.Millisecond)
	for i := range step.Entries {
		switch e := &step.Entries[i]; e.Kind {
		case journal.User, journal.Assistant:
			e.Time = now
		case journal.Ended:
			e.Receipt = r.receipt(step.Entries[:i], e.Outcome, now)
		}
	}
	hideStep(r.cfg.Secrets, &step)
	return step
}

// receipt sums up the run, whose last entries are not in the log yet.
func (r *run) receipt(last []journal.Entry, outcome journal.Outcome, now time.Time) *journal.Receipt {
	log := journal.Log{Summary: r.log.Summary, Entries: slices.Concat(r.log.Entries, last)}
	receipt := log.Receipt(r.log.Last + len(last))
	receipt.Run, receipt.SubAgent, receipt.Outcome = r.job.Run, r.subAgent(), outcome
	receipt.Duration = now.Sub(cmp.Or(receipt.Began, now)).Milliseconds()
	return &receipt
}

// subAgent names the run if it is a sub-agent's.
func (r *run) subAgent() string {
	if r.parent == nil {
		return ""
	}
	return r.job.Conversation
}

func (r *run) commit(ctx context.Context, step Step) error {
	step = r.seal(step)
	if err := r.host.Commit(ctx, step); err != nil {
		return err
	}
	for i, e := range r.log.Entries {
		if slices.Contains(step.Forget, e.Seq) {
			r.log.Entries[i].Text = ""
		}
	}
	r.log.Add(step.Entries...)
	return nil
}

func (r *run) observe(e Event) {
	e.Conversation, e.Child, e.Text = r.job.Conversation, r.parent != nil, r.cfg.Secrets.Hide(e.Text)
	r.host.Observe(e)
}

// blob returns what is saved beside the journal. What cannot be read counts as gone, so the model is told to re-run the tool.
func (r *run) blob(name string) []byte {
	data, err := r.cfg.Store.Blob(r.job.Conversation, name)
	if err != nil {
		r.cfg.Log.Warn("a saved result could not be read", "error", err)
	}
	return data
}
