package agent

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
)

// drive runs sub-agents side by side for a host that leaves that to the agent, as sayso
// run does. Such a host takes one card at a time, and only as the last step before Run returns.
func (r *run) drive(ctx context.Context, pending []SubAgent) error {
	children := make([]*run, len(pending))
	hosts := make([]sharedHost, len(pending))
	var turn sync.Mutex
	for i, p := range pending {
		hosts[i] = sharedHost{Host: r.host, turn: &turn}
		child, err := r.openChild(p.Conversation, &hosts[i])
		if err != nil {
			return err
		}
		if undecided(child.log.OpenCalls()) {
			return errWaiting
		}
		children[i] = child
	}
	errs := make([]error, len(children))
	var running sync.WaitGroup
	for i, child := range children {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil { // The host cannot recover on this goroutine.
					errs[i] = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
			}()
			event := Event{Type: ToolStart, Tool: spawnName, Call: pending[i].Conversation,
				Text: approval.Request{Action: "Sub-agent:", Target: r.cfg.Secrets.Hide(pending[i].Task)}.Headline()}
			r.observe(event)
			errs[i] = child.resume(ctx)
			event.Type = ToolEnd
			r.observe(event)
		})
	}
	running.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, h := range hosts {
		if h.card != nil { // The others propose theirs again once this one is decided.
			return cmp.Or(r.host.Commit(ctx, *h.card), errWaiting)
		}
	}
	return nil
}

func (r *run) openChild(conversation string, host Host) (*run, error) {
	job := r.job
	job.Conversation, job.Parent = conversation, job.Conversation
	child, err := r.agent.open(job, host)
	if err == nil {
		child.extras = r.extras
	}
	return child, err
}

// A sharedHost lets sub-agents take turns at their parent's host, and holds back their cards.
type sharedHost struct {
	Host
	turn *sync.Mutex
	card *Step
}

func (h *sharedHost) Settings(ctx context.Context) (Settings, error) {
	h.turn.Lock()
	defer h.turn.Unlock()
	return h.Host.Settings(ctx)
}

func (h *sharedHost) Commit(ctx context.Context, step Step) error {
	if len(step.Entries) > 0 && step.Entries[0].Kind == journal.Proposed {
		h.card = &step
		return nil
	}
	h.turn.Lock()
	defer h.turn.Unlock()
	return h.Host.Commit(ctx, step)
}
