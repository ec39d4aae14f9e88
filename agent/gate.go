package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/sayso/sayso/agent/internal/coerce"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// A task is an open call on its way through the gate. It needs a card, or can
// be executed, or already has its result.
type task struct {
	run  *run
	call journal.Open

	// earlier holds the effects of the calls before this one, while a shared card is put together.
	earlier []tools.Effect

	proposal tools.Proposal
	card     *journal.Proposal
	verdict  string // who or what allowed it
	approved bool   // as in tools.Proposal.Execute
	byPolicy bool   // The policy alone allows it.
	inTask   bool   // Its run has an allowance.
	// mayWrite says that what it changes is to be recorded first, and unrecordable why that failed.
	mayWrite     bool
	unrecordable error

	done   bool // it has its result
	denied bool // because nobody could be asked
	result tools.Result
	record journal.Result
}

func (t *task) fail(text string) *task {
	t.done, t.result, t.record.Failed = true, tools.Result{Text: text}, true
	return t
}

// harmless reports whether the task may run beside others, and again after a
// crash. A call that a person approved may not, even if the classifier now finds it read-only.
func (t *task) harmless() bool {
	return t.done || t.card == nil && !t.approved && t.proposal.Tier == approval.ReadOnly
}

// failWith makes err the call's result, unless the user can mend it by signing in.
func (t *task) failWith(err error) *task {
	signIn, ok := errors.AsType[*tools.SignInError](err)
	if !ok || t.run.job.Unattended || !t.run.job.owner() {
		return t.fail("Error: " + err.Error())
	}
	t.card = &journal.Proposal{SignIn: signIn, Request: approval.Request{Tool: t.call.Name, Tier: approval.ReadOnly, Action: "Sign in to", Target: signIn.Server}}
	return t
}

func (r *run) prepare(ctx context.Context, call journal.Open, s Settings) *task {
	return (&task{run: r, call: call}).prepare(ctx, s)
}

// prepare takes a call as far as it can go without acting.
func (t *task) prepare(ctx context.Context, s Settings) *task {
	switch call, d := t.call, t.call.Decided; {
	case call.Started != "":
		t.fail(interrupted)
		t.result.Notice = "⚠️ A restart interrupted this, so its outcome is unknown. I did not repeat it.\n" + call.Started
		return t
	case d != nil && call.Proposal.Question != nil:
		t.done, t.result.Text = true, "The user answered: "+d.Text
		return t
	case d != nil && !d.Decision.Approved:
		text := "The user denied this call"
		if call.Proposal.SignIn != nil {
			text = "The user did not sign in"
		}
		if d.Text != "" {
			return t.fail(text + ", and wrote: " + d.Text)
		}
		return t.fail(text + ".")
	}
	if err := t.propose(ctx, s); err != nil {
		return t.failWith(err)
	}
	return t.judge(s.Gate)
}

// judge decides whether the proposal may run, and whether with the wider rights of an approved call.
func (t *task) judge(gate approval.Gate) *task {
	p := t.proposal
	by, allowed := gate.Allows(p.Request)
	onlyAllowance := gate.OnlyTask(p.Request)
	_, t.byPolicy = approval.Gate{Policy: gate.Policy}.Allows(p.Request)
	t.inTask = gate.Task
	switch {
	case t.call.Approved == p.Fingerprint():
		t.verdict = "approved by " + t.call.ApprovedBy
		// The button that allows the task promises no network, and that holds for the call on its own card too.
		t.approved = !t.call.Proposal.Request.Contained || !onlyAllowance
	case allowed && p.Question == nil:
		t.verdict = "allowed by " + by
		// A call that runs only because it was judged harmless is confined as if the judgement could be wrong.
		judgedHarmless := t.byPolicy && p.Tier != approval.HighRisk
		t.approved = !judgedHarmless && !onlyAllowance
	default:
		return t.needsPerson()
	}
	t.mayWrite = t.approved || p.Tier == approval.HighRisk
	return t
}

// needsPerson gives the task its card, or a denial where nobody can be asked.
func (t *task) needsPerson() *task {
	switch p := t.proposal; {
	case t.run.job.Guest:
		t.fail("This call is denied: it needs approval, which guests cannot ask for.")
	case t.run.job.Unattended:
		t.fail("This call is denied: it needs a person, and nobody is here to ask. Tell the user what you could not do.")
		t.denied, t.result.Notice = true, "Denied, as nobody can approve it here: "+t.headline()
	default:
		t.card = &journal.Proposal{Request: p.Request, Question: p.Question, Fingerprint: p.Fingerprint(), Renewed: t.call.Approved != ""}
	}
	return t
}

func (t *task) propose(ctx context.Context, s Settings) (err error) {
	defer t.recoverTo(&err)
	tool, err := t.run.tools.Find(ctx, t.call.Name)
	if err != nil {
		return err
	}
	if tool.Deferred {
		t.record.Unlocked = []string{tool.Name}
	}
	arguments := coerce.Arguments(tool.Schema, json.RawMessage(cmp.Or(t.call.Arguments, "{}")))
	if t.proposal, err = tool.Propose(ctx, t.env(s), arguments); err != nil {
		return err
	}
	p, confinement := &t.proposal, t.run.cfg.Confinement
	if p.Execute == nil {
		p.Execute = func(ctx context.Context, _ bool) (tools.Result, error) { return t.executeOwn(ctx, arguments) }
	}
	p.Tool = tool.Name
	p.Tier = cmp.Or(p.Tier, tool.Tier, approval.HighRisk)
	p.Action = cmp.Or(p.Action, tool.Name)
	p.Contained = p.Contained && confinement != nil && confinement() == nil
	return nil
}

func (t *task) env(s Settings) tools.Env {
	r := t.run
	if !r.cfg.Volatile && !r.job.Guest {
		// A folder that cannot be made shows in the first tool that needs it.
		r.makeWorkspace.Do(func() { _ = os.MkdirAll(r.job.Workspace, 0o700) })
	}
	env := tools.Env{
		Chat: r.job.Chat, User: r.job.User, Workspace: r.job.Workspace, Folder: s.Folder, Zone: s.Zone, Guest: r.job.Guest,
		Task: s.Gate.Task, Secrets: r.cfg.Secrets, Earlier: t.earlier,
		Outside: r.readOutside(), Quoted: r.quoted, Classify: t.classify, HasTool: r.tools.Has,
		Allowed: func(req approval.Request) bool { _, ok := s.Gate.Allows(req); return ok },
		Progress: func(line string) {
			r.observe(Event{Type: ToolProgress, Tool: t.call.Name, Call: t.call.ID, Text: line})
		},
	}
	env.Member = r.job.Member
	if r.job.owner() {
		env.ReadPaths = r.cfg.ReadPaths
	}
	if !r.job.Unattended {
		env.Background = r.host.Background
		env.Ask = func(ctx context.Context, q tools.Question) (string, error) {
			return r.host.Ask(ctx, *hideQuestion(r.cfg.Secrets, &q))
		}
	}
	return env
}

func (t *task) classify(ctx context.Context, system, prompt string) (string, error) {
	// Only file changes join a shared card, and they need no classifier. So this proposal will be dropped, and is not worth paying for.
	if t.earlier != nil {
		return "", errors.New("the call is judged when its turn comes")
	}
	helper, err := t.run.helper(ctx)
	if err != nil {
		return "", err
	}
	return t.run.aside(ctx, helper, ForClassifier, system, prompt)
}
