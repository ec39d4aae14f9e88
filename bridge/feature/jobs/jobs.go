// Package jobs runs commands in the background, for as long as this process
// lives. A chat stores only that it has a job, so that it can report one that
// a restart ended.
package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

const (
	maxInChat    = 4
	maxInAll     = 16
	lifetime     = 24 * time.Hour
	keptOutput   = 16 << 10 // the newest bytes of a job's output
	reportOutput = 4 << 10  // of those, what the model gets when the job ends
)

// jobs is the background jobs of all chats. It is safe for concurrent use.
type jobs struct {
	store   hub.Storage
	secrets secret.Set
	running sync.WaitGroup

	mu  sync.Mutex
	all []*job
}

// A job is one command.
type job struct {
	ID, Chat string
	record.Job

	at     bridge.Address
	work   tools.Job
	output output
	// stopped ends when somebody stops the job, which may be before it has started.
	stopped context.Context
	stop    context.CancelFunc
}

// Add takes a place for a job, within the limits. The caller stores it, and then calls Start or Forget.
func (js *jobs) Add(chat string, at bridge.Address, by bridge.User, work tools.Job) (record.Wait, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if len(js.of(chat)) >= maxInChat {
		return record.Wait{}, fmt.Errorf("this chat has its %d background jobs; stop one first", maxInChat)
	}
	if len(js.all) >= maxInAll {
		return record.Wait{}, fmt.Errorf(
			"all chats together have their %d background jobs; try again when one has ended", maxInAll)
	}
	// The id is short, because a model must type it.
	j := &job{ID: record.NewID()[:8], Chat: chat, at: at, work: work,
		Job: record.Job{Command: clip.Line(js.secrets.Hide(work.Command), 300), By: by, Started: time.Now()}}
	j.stopped, j.stop = context.WithCancel(context.Background())
	js.all = append(js.all, j)
	return record.Wait{ID: j.ID, Job: &j.Job}, nil
}

// Start runs a job until it ends or ctx does. Only in the first case does its chat get an event.
func (js *jobs) Start(ctx context.Context, id string) {
	j := js.byID(id)
	js.running.Go(func() { js.run(ctx, j) })
}

func (js *jobs) run(ctx context.Context, j *job) {
	limited, cancel := context.WithTimeout(ctx, lifetime)
	defer cancel()
	defer context.AfterFunc(j.stopped, cancel)()
	out := js.secrets.Writer(&j.output)
	status, err := j.work.Run(limited, out)
	_ = out.Flush() // the output takes all that it is given
	switch {
	case j.stopped.Err() != nil:
		status = "stopped"
	case ctx.Err() != nil:
		return
	case limited.Err() != nil:
		status = fmt.Sprintf("stopped at its limit of %.0f hours", lifetime.Hours())
	case err != nil:
		status = "it could not run: " + err.Error()
	}
	a := record.Internal(record.JobEnded, j.Chat, j.at, j.ID+":"+record.NewID())
	a.Event.From, a.Event.Text = j.By, j.Command
	a.JobEnd = &record.JobEnd{Job: j.ID, Status: status, Stopped: j.stopped.Err() != nil,
		Output: strings.TrimRight(j.tail(reportOutput), "\r\n")}
	_ = js.store.Retry(ctx, func() error { return js.store.Write(record.Writes{Arrivals: []record.Arrival{a}}) })
}

// live returns a chat's jobs that nobody has stopped, oldest first.
func (js *jobs) live(chat string) []*job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return js.of(chat)
}

func (js *jobs) of(chat string) []*job {
	return slices.DeleteFunc(slices.Clone(js.all), func(j *job) bool {
		return j.Chat != chat || j.stopped.Err() != nil
	})
}

// stopAllOf ends the jobs that a person started, in every chat. The person is named as record.UserKey does it.
func (js *jobs) stopAllOf(user string) {
	js.mu.Lock()
	defer js.mu.Unlock()
	for _, j := range js.all {
		if record.UserKey(j.at, j.By) == user {
			j.stop()
		}
	}
}

// Knows reports whether a job was started by this process, and its end has yet to be dealt with.
func (js *jobs) Knows(id string) bool { return js.byID(id) != nil }

func (js *jobs) byID(id string) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if i := slices.IndexFunc(js.all, func(j *job) bool { return j.ID == id }); i >= 0 {
		return js.all[i]
	}
	return nil
}

// Count is the number of a chat's jobs that nobody has stopped.
func (js *jobs) Count(chat string) int { return len(js.live(chat)) }

// Forget frees the place of a job that has ended, or was never started.
func (js *jobs) Forget(id string) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = slices.DeleteFunc(js.all, func(j *job) bool { return j.ID == id })
}

// age is how long the job has run.
func (j *job) age() time.Duration { return time.Since(j.Started).Round(time.Second) }

// tail returns at most the last n bytes that the job has written.
func (j *job) tail(n int) string {
	j.output.mu.Lock()
	defer j.output.mu.Unlock()
	return strings.ToValidUTF8(clip.Tail(string(j.output.newest), n), "\uFFFD")
}

// An output keeps the end of what is written to it.
type output struct {
	mu     sync.Mutex
	newest []byte
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.newest = append(o.newest, p[max(len(p)-keptOutput, 0):]...)
	if len(o.newest) > 2*keptOutput {
		o.newest = slices.Clone(o.newest[len(o.newest)-keptOutput:])
	}
	return len(p), nil
}
