package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// errWaiting unwinds a run, through any sub-agent, once a card is on record.
var errWaiting = errors.New("waiting for a person")

// A run is one stretch of work on a conversation. All that it must not forget is in the log.
type run struct {
	*Agent
	job   Job
	host  Host
	log   journal.Log
	tools tools.Registry
	limit int // iterations

	// A sub-agent has a parent, and may have a model of its own.
	parent *run
	model  string

	// fallback counts the models that have given out during this stretch.
	fallback      int
	makeWorkspace sync.Once
}

func (a *Agent) open(job Job, host Host) (*run, error) {
	r := &run{Agent: a, job: job, host: host, tools: a.shared, limit: a.cfg.MaxIterations}
	switch {
	case job.Guest:
		r.tools = a.guest
	case job.Private:
		r.tools = a.cfg.Tools
	}
	var err error
	r.log, err = a.cfg.Store.Log(job.Conversation)
	return r, err
}

func (r *run) loop(ctx context.Context) error {
	for ctx.Err() == nil {
		var err error
		switch open := r.log.OpenCalls(); {
		case len(open) > 0:
			err = r.work(ctx, open)
		case r.job.Compact:
			err = r.compactOnRequest(ctx)
		default:
			err = r.iterate(ctx)
		}
		if failed, ok := errors.AsType[failure](err); ok {
			end := journal.Entry{Kind: journal.Ended, Outcome: journal.Failed, Text: r.cfg.Secrets.Hide(string(failed))}
			return r.record(ctx, append(closeCalls(r.log, journal.Failed), end)...)
		}
		if err != nil || r.log.Newest().Kind == journal.Ended {
			return err
		}
	}
	return context.Cause(ctx)
}

// iterate asks the model once, and records its reply.
func (r *run) iterate(ctx context.Context) error {
	if meltingDown(r.log) {
		if err := r.record(ctx, journal.Entry{Kind: journal.Advice, Text: meltdownAdvice}); err != nil {
			return err
		}
	}
	if err := r.intake(ctx); err != nil {
		return err
	}
	iteration := r.memo().Iteration + 1
	reply, usage, err := r.consult(ctx, iteration)
	if err != nil {
		return err
	}
	step := Step{Usage: []Usage{usage}}
	last := iteration >= r.limit
	if last {
		reply.Calls, reply.Replay = nil, nil // not every provider can be told to make none
	}
	reply.Text = strings.TrimSpace(r.cfg.Secrets.Hide(reply.Text))
	if reply.Text == "" && len(reply.Calls) == 0 {
		if err := r.commit(ctx, step); err != nil {
			return err
		}
		return noAnswer(reply, last, r.limit)
	}
	step.Entries = []journal.Entry{{Kind: journal.Assistant, Text: reply.Text, Reply: &journal.Reply{
		Model: usage.Model, Iteration: iteration, Calls: reply.Calls, Replay: reply.Replay, StaleReplay: reply.StaleReplay}}}
	step.Forget = r.aged()
	if len(reply.Calls) == 0 {
		step.Entries = append(step.Entries, journal.Entry{Kind: journal.Ended, Outcome: journal.Answered})
		if reply.Truncated && r.parent == nil {
			step.Notices = []string{"The answer reached the model's length limit. Say “go on” for the rest."}
		}
	}
	return r.commit(ctx, step)
}

// intake records the messages that have arrived. A sub-agent hears none.
func (r *run) intake(ctx context.Context) error {
	if r.parent != nil {
		return nil
	}
	var step Step
	for _, in := range r.host.Inputs(ctx) {
		e := journal.Entry{Kind: journal.User, Text: r.cfg.Secrets.Hide(in.Text), Outside: in.Outside}
		for i, image := range in.Images {
			name := fmt.Sprintf("%d.%d", r.log.Last+1+len(step.Entries), i)
			if err := r.cfg.Store.SaveBlob(r.job.Conversation, name, image.Data); err != nil {
				r.cfg.Log.Warn("a picture could not be saved", "error", err)
				step.Notices = append(step.Notices, "A picture could not be saved. Please send it again.")
				continue
			}
			e.Images = append(e.Images, journal.Image{MediaType: image.MediaType, Blob: name})
		}
		step.Entries, step.Consumed = append(step.Entries, e), append(step.Consumed, in.Refs...)
	}
	if len(step.Entries) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return r.commit(ctx, step)
}

// aged lists the results that a volatile store may drop. Those that the newest
// reply has read stay one step more, for the gate to find the URLs that it quotes.
func (r *run) aged() (seqs []int) {
	if !r.cfg.Volatile {
		return nil
	}
	live := window.LiveCycle(r.log)
	for _, e := range r.log.Entries {
		if e.Seq < live && e.Kind == journal.Finished && e.Text != "" && window.Offloads(e.Result) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs
}

func (r *run) memo() journal.Memo { return r.log.Memo(r.log.Last) }

func (r *run) record(ctx context.Context, entries ...journal.Entry) error {
	return r.commit(ctx, Step{Entries: entries})
}

func (r *run) commit(ctx context.Context, step Step) error {
	step.Conversation, step.Child = r.job.Conversation, r.parent != nil
	r.log.Number(step.Entries)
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
	e.Child = r.parent != nil
	r.host.Observe(e)
}

func (r *run) view(model providers.Info) window.View {
	return window.View{Window: model.Window, Retrievable: r.tools.Has(retrieveName), Blob: r.blob}
}

// blob treats what cannot be read as gone: the model is told to re-run the tool.
func (r *run) blob(name string) []byte {
	data, err := r.cfg.Store.Blob(r.job.Conversation, name)
	if err != nil {
		r.cfg.Log.Warn("a saved result could not be read", "error", err)
	}
	return data
}
