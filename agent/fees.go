package agent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sayso/sayso/tools"
)

// Charge counts one use of a paid service towards the limits, at an assumed price, or fails if they leave
// no money for it. It comes before the use, since a service may bill for work whose result never arrives.
func (a *Agent) Charge(ctx context.Context, job Assignment, service string, purpose Purpose, usd float64) error {
	funds, err := a.ledger.reserve(ctx, job, quote{upFront: usd})
	if err != nil {
		return err
	}
	defer funds.release()
	return a.cfg.Store.SaveUsage(Usage{Time: time.Now(), Run: job.Run, Chat: job.Chat, User: job.User,
		Payer: job.payer(), Model: service, Purpose: purpose, Assumed: usd})
}

// withFees makes each call of a tool that has a fee count towards the job's limits.
func (a *Agent) withFees(registry tools.Registry, job Assignment) tools.Registry {
	for name, usd := range a.cfg.Fees {
		registry = registry.Wrap(name, func(tool tools.Tool) tools.Tool {
			return before(tool, func(ctx context.Context) error { return a.Charge(ctx, job, name, forTool, usd) })
		})
	}
	return registry
}

// before returns a tool that acts only once step has succeeded.
func before(tool tools.Tool, step func(context.Context) error) tools.Tool {
	propose := tool.Propose
	tool.Propose = func(ctx context.Context, env tools.Env, arguments json.RawMessage) (tools.Proposal, error) {
		proposal, err := propose(ctx, env, arguments)
		execute := proposal.Execute
		proposal.Execute = func(ctx context.Context, approved bool) (tools.Result, error) {
			if err := step(ctx); err != nil {
				return tools.Result{}, err
			}
			return execute(ctx, approved)
		}
		return proposal, err
	}
	return tool
}
