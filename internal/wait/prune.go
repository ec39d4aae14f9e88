package wait

import (
	"context"
	"time"
)

const (
	firstPrune = time.Minute // so that the start does not wait for it
	pruneEvery = 6 * time.Hour
)

// Prune calls prune soon after the start and then a few times a day, until ctx ends.
func Prune(ctx context.Context, prune func()) {
	for pause := firstPrune; Sleep(ctx, pause) == nil; pause = pruneEvery {
		prune()
	}
}
