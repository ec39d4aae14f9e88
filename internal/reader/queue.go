package reader

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// sharedMemory is what all children together may use. It leaves the bot room on a host with 512 MB.
	sharedMemory = 320 << 20
	maxWaiting   = 128
	maxWait      = 5 * time.Minute
)

// sharedQueue serves the whole process, since the file tools, the web tools and all chats use the same memory.
var sharedQueue = newQueue()

// A queue hands out memory in the order asked. Guests first queue among
// themselves, so that at most one of their reads stands before anybody else's.
type queue struct {
	memory, guestTurn   *semaphore.Weighted
	places, guestPlaces *semaphore.Weighted
	// toCompile hands a cache folder to CompileInBackground, if that is running and free.
	toCompile chan string
}

func newQueue() queue {
	return queue{
		memory: semaphore.NewWeighted(sharedMemory), guestTurn: semaphore.NewWeighted(1),
		places: semaphore.NewWeighted(maxWaiting), guestPlaces: semaphore.NewWeighted(maxWaiting),
		toCompile: make(chan string),
	}
}

// enter waits until the memory is free. Leave gives it back.
func (q queue) enter(ctx context.Context, memory int64, guest bool) (leave func(), err error) {
	places, turns := q.places, int64(0)
	if guest {
		places, turns = q.guestPlaces, 1
	}
	if !places.TryAcquire(1) {
		return nil, fmt.Errorf("%d files are waiting to be read, which is the limit; try again in a minute", maxWaiting)
	}
	defer places.Release(1)
	busy := fmt.Errorf("the reader was busy with other files for %.0f minutes; try again later", maxWait.Minutes())
	ctx, cancel := context.WithTimeoutCause(ctx, maxWait, busy)
	defer cancel()
	if guest && q.guestTurn.Acquire(ctx, turns) != nil {
		return nil, context.Cause(ctx)
	}
	if q.memory.Acquire(ctx, memory) != nil {
		q.guestTurn.Release(turns)
		return nil, context.Cause(ctx)
	}
	return func() { q.memory.Release(memory); q.guestTurn.Release(turns) }, nil
}
