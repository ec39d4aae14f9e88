package chat

import (
	"context"
	"errors"
	"slices"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/record"
)

// startWorker gives a run a routine, which takes it as far as it can go without waiting.
func startWorker(ctx context.Context, l *loop, run record.Run) {
	h := &host{ctx: ctx, loop: l, cfg: l.cfg, chat: l.chat, run: run, root: *rootOf(l.chat, run.ID)}
	if h.root.ID == l.chat.Run.ID && run.State == record.Working {
		h.progress = l.display.show(l.chat, &progress{run: h.root.ID, status: statusQueued})
	}
	l.routines.start(ctx, run.ID, func(ctx context.Context, r *routine) error {
		h.routine = r
		return work(ctx, h)
	}, func(err error) {
		if ctx.Err() == nil {
			workerDone(ctx, l, run, h.suspended, err)
		}
	})
}

func work(ctx context.Context, h *host) error {
	assignment := assignmentFor(h.cfg, h.chat, &h.root)
	if h.run.Parent != "" {
		assignment.Conversation, assignment.Parent = h.run.Conversation, h.root.Conversation
	}
	if end := h.run.End; end != nil {
		assignment.Ending = agent.Ending{Outcome: end.Outcome, Why: end.Why}
		return h.cfg.Agent.Run(ctx, assignment, h)
	}
	if task := h.run.Scheduled; task != nil && task.Alarm.Check != "" && task.Found == "" {
		if needsModel, err := h.check(ctx); !needsModel {
			return err
		}
	}
	if err := h.cfg.Slots.take(ctx, assignment.Guest); err != nil {
		return err
	}
	h.progress.setStatus(statusWorking)
	if !h.run.Begun && len(h.Receive(ctx)) == 0 { // nothing of the message could be passed on
		return errors.Join(h.failure, context.Cause(ctx))
	}
	return h.cfg.Agent.Run(ctx, assignment, h)
}

// workerDone tidies up after a worker, whose run should by now have ended or be waiting.
// Started is the run as the worker got it, and suspended says that a step made it wait.
func workerDone(ctx context.Context, l *loop, started record.Run, suspended bool, err error) {
	now := findRun(l.chat, started.ID)
	if now == nil || err == nil && suspended {
		return
	}
	if now.State == record.Ending && started.State != record.Ending {
		return // it was stopped meanwhile, and the next worker records that
	}
	run := *now
	_ = l.update(ctx, func(tx *tx) {
		switch {
		case err != nil:
			tx.breakDown(run.ID, err)
		case run.State == record.Ending: // its journal had nothing to end
			tx.finish(run, run.End.Outcome, run.End.Why)
		case !run.Begun:
			tx.remove(run.ID)
			tx.closeProgress(run, "")
		default:
			tx.breakDown(run.ID, errors.New("the agent returned with nothing to wait for"))
		}
	})
}

func holds(step agent.Step, kind journal.Kind) bool {
	return slices.ContainsFunc(step.Entries, func(e journal.Entry) bool { return e.Kind == kind })
}
