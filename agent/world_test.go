package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const (
	mainModel = "test/main"
	theKey    = "sk-0123456789"
)

// A world is an agent's Host and Models, around a real store and a real workspace.
type world struct {
	*testing.T
	cfg             agent.Config
	assignment      agent.Assignment
	settings        agent.Settings
	store           *store.Store
	builtins, extra []tools.Tool
	groups          []tools.Group
	window          int
	down            int // openings of a model that fail

	script []move             // for the agent and its sub-agents, in turn
	briefs map[string]*[]move // for sub-agents that work side by side, by their brief
	helper move               // for summaries and the classifier
	inbox  []agent.Input
	// crash, if set, may refuse a step, as if the process had died before it.
	crash  func(agent.Step) bool
	cancel context.CancelCauseFunc

	requests, asides []request
	notices          []string
	audit            []string
	cards            []agent.Step     // all that were shown
	open             []agent.Step     // those that wait, in the order of their conversations
	spawned          []agent.SubAgent // all that were started
	awaited          []agent.SubAgent // those that have not ended
	summaries        int

	commits sync.Mutex // Sub-agents commit side by side.

	mu     sync.Mutex
	acts   []string // what the test's tools did
	events []agent.Event
}

type request struct {
	providers.Request
	model   string
	at      time.Time
	summary int // how many summaries had been stored
}

// test runs body in a new world, on a clock of its own.
func test(t *testing.T, body func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.OpenVolatile()
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		w := &world{T: t, store: db, window: 100_000, helper: say("GIST"),
			builtins: append(files.Tools(files.Config{}), agent.Tools()...),
			assignment: agent.Assignment{Conversation: "c", Run: "r", Chat: "chat", Workspace: t.TempDir(),
				Private: true},
			settings: agent.Settings{Model: mainModel, Gate: approval.Gate{Policy: approval.LowRisk}}}
		w.cfg = agent.Config{Undo: undo.Open(t.TempDir(), undo.Released{}), Models: w, Store: db,
			Secrets: secret.NewSet(theKey), Log: slog.New(slog.DiscardHandler),
			MaxIterations: 100, SkillIndex: func() string { return "" },
			Confinement: func() error { return errors.New("there is no sandbox") },
			Allowance:   func(agent.Assignment) float64 { return 1000 }}
		body(w)
	})
}

// each runs body for every case, each in a world of its own.
func each[C any](t *testing.T, cases map[string]C, body func(w *world, c C)) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { test(t, func(w *world) { body(w, c) }) })
	}
}

// agent returns a new Agent, so that every stretch of a run follows a restart.
func (w *world) agent() *agent.Agent {
	var err error
	w.cfg.Tools, err = tools.NewRegistry(slices.Concat(w.tools(), w.builtins, w.extra),
		func() []tools.Group { return w.groups }, nil)
	w.ok(err)
	return agent.New(w.cfg)
}

// resume does as a chat does: it runs the sub-agents side by side, and their parent once all have ended.
func (w *world) resume() error {
	ctx, cancel := context.WithCancelCause(w.Context())
	defer cancel(nil)
	w.cancel = cancel
	a := w.agent()
	for {
		var running errgroup.Group
		for _, sub := range slices.Clone(w.awaited) {
			running.Go(func() error { return a.Run(ctx, w.child(sub), w) })
		}
		if err := running.Wait(); err != nil {
			return err
		}
		if w.assignment.Ending.Outcome != "" {
			w.awaited, w.open = nil, nil
		}
		if len(w.awaited) > 0 {
			return nil
		}
		if err := a.Run(ctx, w.assignment, w); err != nil || len(w.awaited) == 0 {
			return err
		}
	}
}

func (w *world) child(sub agent.SubAgent) agent.Assignment {
	child := w.assignment
	child.Conversation, child.Parent = sub.Conversation, w.assignment.Conversation
	return child
}

// said is a message that is all the user's own words.
func said(text string) agent.Input {
	return agent.Input{Refs: []int64{1}, Text: text, Authors: journal.Authors{Said: text}}
}

// try sends a message, and has the model make these moves.
func (w *world) try(text string, moves ...move) error {
	w.inbox, w.script = append(w.inbox, said(text)), moves
	return w.resume()
}

func (w *world) ask(text string, moves ...move) { w.Helper(); w.ok(w.try(text, moves...)) }

// decide settles the waiting card, and goes on.
func (w *world) decide(approved bool, text string) {
	w.Helper()
	w.settle(approved, text)
	w.ok(w.resume())
}

func (w *world) settle(approved bool, text string) {
	w.Helper()
	w.want(w.waiting() != nil, "no card is waiting")
	var calls []string
	for _, e := range w.card().Entries {
		calls = append(calls, e.Call)
	}
	step, err := w.agent().Decide(w.card().Conversation, calls, journal.Decision{Approved: approved, By: "Sam"}, text)
	w.ok(err)
	w.equal(step.Child, w.card().Child)
	w.open = w.open[1:]
	w.put(step)
}

// card is the first that waits.
func (w *world) card() agent.Step {
	if len(w.open) == 0 {
		return agent.Step{}
	}
	return w.open[0]
}

func (w *world) waiting() *journal.Proposal {
	if w.card().Entries == nil {
		return nil
	}
	return w.card().Entries[0].Proposal
}

func (w *world) end(outcome journal.Outcome, unread ...string) {
	w.Helper()
	for _, text := range unread {
		w.inbox = append(w.inbox, said(text))
	}
	w.crash, w.assignment.Ending = nil, agent.Ending{Outcome: outcome, Why: "why"}
	w.ok(w.resume())
	w.assignment.Ending = agent.Ending{}
}

func (w *world) put(step agent.Step) {
	w.ok(w.store.Commit(record.Change{Key: w.assignment.Chat, Steps: []agent.Step{step}}))
}

func (w *world) Settings(context.Context) (agent.Settings, error) { return w.settings, nil }

func (w *world) Receive(context.Context) []agent.Input { return w.inbox }

var errCrash = errors.New("crash")

func (w *world) Commit(_ context.Context, step agent.Step) error {
	w.commits.Lock()
	defer w.commits.Unlock()
	if w.crash != nil && w.crash(step) {
		w.crash = nil
		w.cancel(errCrash)
		return errCrash
	}
	if len(step.Consumed) > 0 {
		w.inbox = nil
	}
	if records(journal.Proposed)(step) {
		w.open, w.cards = append(w.open, step), append(w.cards, step)
		slices.SortStableFunc(w.open, func(a, b agent.Step) int {
			return strings.Compare(a.Conversation, b.Conversation)
		})
	}
	if n := len(step.Entries); n > 0 && step.Entries[n-1].Kind == journal.Ended {
		w.awaited = slices.DeleteFunc(w.awaited, func(s agent.SubAgent) bool {
			return s.Conversation == step.Conversation
		})
	}
	if records(journal.Summary)(step) {
		w.summaries++
	}
	for _, action := range step.Audit {
		w.audit = append(w.audit, action.What+": "+action.Verdict)
	}
	w.spawned, w.awaited = append(w.spawned, step.Spawned...), append(w.awaited, step.Spawned...)
	w.notices = append(w.notices, step.Notices...)
	return w.store.Commit(record.Change{Key: w.assignment.Chat, Steps: []agent.Step{step}})
}

func records(kind journal.Kind) func(agent.Step) bool {
	return func(step agent.Step) bool { return len(step.Entries) > 0 && step.Entries[0].Kind == kind }
}

func (w *world) Observe(e agent.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, e)
}

func (w *world) Background(tools.Job) (string, error) {
	return "", errors.New("this world keeps no jobs")
}

func (w *world) Ask(context.Context, tools.Question) (string, error) {
	return "", errors.New("nobody in this world answers")
}

// Open gives a model that costs $1 for a million tokens in and $2 out, unless it is local.
func (w *world) Open(_ context.Context, name string) (providers.Model, providers.Info, error) {
	if w.down > 0 {
		w.down--
		return nil, providers.Info{}, &providers.Error{Kind: providers.Overload, Message: "cannot reach it"}
	}
	info := providers.Info{Name: name, Window: w.window, Tools: true, CacheLife: 5 * time.Minute}
	switch provider, _, _ := strings.Cut(name, "/"); provider {
	case "test":
		info.Price = &providers.Price{Input: 1, Output: 2}
	case "unpriced":
		info.Unpriced = true
	case "local":
	default:
		return nil, info, errors.New("no such provider")
	}
	return scripted{w, name}, info, nil
}

// What the world has seen.

func (w *world) last() request { return w.requests[len(w.requests)-1] }

// results gives the texts of the tool results in the newest request.
func (w *world) results() (texts []string) {
	for _, m := range w.last().Messages {
		if m.Role == providers.Tool {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

var sent = regexp.MustCompile(`\n\n\[Sent .*\]`)

// text leaves out the times of messages.
func (r request) text() string {
	var b strings.Builder
	for _, m := range r.Messages {
		text := m.Text
		if m.Role == providers.User {
			text = sent.ReplaceAllLiteralString(text, "")
		}
		b.WriteString(text + "\n")
	}
	return b.String()
}

func (r request) offers(name string) bool {
	return slices.ContainsFunc(r.Tools, func(t providers.ToolSpec) bool { return t.Name == name })
}

func (w *world) models() (names []string) {
	for _, r := range w.requests {
		names = append(names, r.model)
	}
	return names
}

// record is the conversation's whole journal as JSON, covered or not.
func (w *world) record() string {
	var b strings.Builder
	w.ok(w.store.Entries(w.assignment.Conversation, 0, func(e journal.Entry) bool {
		return json.NewEncoder(&b).Encode(e) == nil
	}))
	return b.String()
}

func (w *world) log() journal.Log {
	log, err := w.store.Log(w.assignment.Conversation)
	w.ok(err)
	return log
}

func (w *world) usage() (all []agent.Usage, total agent.Total) {
	w.ok(w.store.Usage(time.Time{}, func(u agent.Usage) { all = append(all, u); total.Add(u) }))
	return all, total
}

// Assertions.

func (w *world) want(ok bool, format string, args ...any) {
	w.Helper()
	if !ok {
		w.Fatalf(format, args...)
	}
}

func (w *world) ok(err error) { w.Helper(); w.want(err == nil, "%v", err) }

func (w *world) equal(got, want any) {
	w.Helper()
	w.want(fmt.Sprint(got) == fmt.Sprint(want), "got %.2000v, want %v", fmt.Sprint(got), want)
}

// has checks that got, as text, holds each word, and lacks those that start with "!".
func (w *world) has(got any, words ...string) {
	w.Helper()
	text := fmt.Sprint(got)
	for _, word := range words {
		plain, negated := strings.CutPrefix(word, "!")
		w.want(strings.Contains(text, plain) != negated, "want %q in %.2000q", word, text)
	}
}

func (w *world) ended(outcome journal.Outcome, words ...string) {
	w.Helper()
	end := w.log().Newest()
	w.want(end.Outcome == outcome, "want the outcome %s, got %+v", outcome, end)
	w.has(end.Text, words...)
}
