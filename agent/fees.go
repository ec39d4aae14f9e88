package agent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// Charge counts one use of a paid service towards the limits, at an assumed price, or fails if they leave
// no money for it. It comes before the use, since a service may bill for work whose result never arrives.
func (a *Agent) Charge(
	ctx context.Context, assignment Assignment, service string, purpose Purpose, usd float64,
) error {
	funds, err := a.ledger.reserve(ctx, assignment, quote{upFront: usd})
	if err != nil {
		return err
	}
	defer funds.release()
	return a.cfg.Store.SaveUsage(Usage{Time: time.Now(), Run: assignment.Run, Chat: assignment.Chat,
		User: assignment.User, Payer: assignment.payer(), Model: service, Purpose: purpose, Assumed: usd})
}

// withFees makes each call of a tool that has a fee count towards the run's limits.
func (a *Agent) withFees(registry tools.Registry, assignment Assignment) tools.Registry {
	for name, usd := range a.cfg.Fees {
		registry = registry.Wrap(name, func(tool tools.Tool) tools.Tool {
			charge := func(ctx context.Context) error { return a.Charge(ctx, assignment, name, forTool, usd) }
			return before(tool, charge)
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
		proposal.Execute = func(ctx context.Context, approved approval.Reach) (tools.Result, error) {
			if err := step(ctx); err != nil {
				return tools.Result{}, err
			}
			return execute(ctx, approved)
		}
		return proposal, err
	}
	return tool
}
