package bridge

import (
	"context"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/internal/wait"
)

const (
	firstPrune = time.Minute
	pruneEvery = 6 * time.Hour
)

// Checkpoints returns what the agent must record workspaces with, for /undo to
// take back commands. They are kept in Config.CheckpointDir, and Run deletes old ones.
func (b *Bridge) Checkpoints() agent.Checkpoints { return b.checkpoints }

func (b *Bridge) pruneCheckpoints(ctx context.Context) {
	for pause := firstPrune; wait.Sleep(ctx, pause) == nil; pause = pruneEvery {
		if err := b.checkpoints.Prune(ctx); err != nil && ctx.Err() == nil {
			b.cfg.Log.Warn("old checkpoints could not be deleted", "error", err)
		}
	}
}
