package bridge

import (
	"context"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/internal/wait"
)

// Checkpoints returns what the agent must record workspaces with, for /undo to
// take back commands. They are kept in Config.CheckpointDir, and Run deletes old ones.
func (b *Bridge) Checkpoints() agent.Checkpoints { return b.checkpoints }

func (b *Bridge) pruneCheckpoints(ctx context.Context) {
	wait.Prune(ctx, func() {
		if err := b.checkpoints.Prune(ctx); err != nil && ctx.Err() == nil {
			b.cfg.Log.Warn("old checkpoints could not be deleted", "error", err)
		}
	})
}
