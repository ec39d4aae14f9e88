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

// A Store takes the event that a job has ended.
type Store interface {
	Commit(record.Change) error
	// Retry repeats a call to the store until it works or ctx ends.
	Retry(ctx context.Context, call func() error) error
}

// Jobs is the background jobs of all chats. It is safe for concurrent use.
type Jobs struct {
	store   Store
	secrets secret.Set
	running sync.WaitGroup

	mu  sync.Mutex
	all []*Job
}

// A Job is one command. Its exported fields never change.
type Job struct {
	ID, Chat string
	record.Job

	at     bridge.Address
	work   tools.Job
	output output
	// stopped ends when somebody stops the job, which may be before it has started.
	stopped context.Context
	stop    context.CancelFunc
}

// New returns Jobs without any.
func New(store Store, secrets secret.Set) *Jobs { return &Jobs{store: store, secrets: secrets} }

// Add takes a place for a job, within the limits. The caller stores it, and then calls Start or Forget.
func (js *Jobs) Add(chat string, at bridge.Address, by bridge.User, work tools.Job) (*Job, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if len(js.of(chat)) >= maxInChat {
		return nil, fmt.Errorf("this chat has its %d background jobs; stop one first", maxInChat)
	}
	if len(js.all) >= maxInAll {
		return nil, fmt.Errorf("all chats together have their %d background jobs; try again when one has ended", maxInAll)
	}
	// The id is short, because a model must type it.
	j := &Job{ID: record.NewID()[:8], Chat: chat, Job: record.Job{Command: clip.Line(js.secrets.Hide(work.Command), 300), By: by, Started: time.Now()}}
	j.at, j.work = at, work
	j.stopped, j.stop = context.WithCancel(context.Background())
	js.all = append(js.all, j)
	return j, nil
}

// Start runs a job until it ends or ctx does. Only in the first case does its chat get an event.
func (js *Jobs) Start(ctx context.Context, j *Job) { js.running.Go(func() { js.run(ctx, j) }) }

func (js *Jobs) run(ctx context.Context, j *Job) {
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
	a := record.Internal(j.Chat, j.at, "job:"+j.ID+":"+record.NewID())
	a.Event.From, a.Event.Text = j.By, j.Command
	a.JobEnd = &record.JobEnd{Job: j.ID, Status: status, Output: strings.TrimRight(j.Output(reportOutput), "\r\n"), Stopped: j.stopped.Err() != nil}
	_ = js.store.Retry(ctx, func() error { return js.store.Commit(record.Change{Arrivals: []record.Arrival{a}}) })
}

// Wait returns once all jobs have ended. Their context must have ended.
func (js *Jobs) Wait() { js.running.Wait() }

// List returns a chat's jobs that nobody has stopped, oldest first.
func (js *Jobs) List(chat string) []*Job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return js.of(chat)
}

func (js *Jobs) of(chat string) []*Job {
	return slices.DeleteFunc(slices.Clone(js.all), func(j *Job) bool { return j.Chat != chat || j.stopped.Err() != nil })
}

// StopAllOf ends the jobs that a person started, in every chat. The person is named as record.UserKey does it.
func (js *Jobs) StopAllOf(user string) {
	js.mu.Lock()
	defer js.mu.Unlock()
	for _, j := range js.all {
		if record.UserKey(j.at, j.By) == user {
			j.stop()
		}
	}
}

// Knows reports whether a job was started by this process, and its end has yet to be dealt with.
func (js *Jobs) Knows(id string) bool {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.ContainsFunc(js.all, func(j *Job) bool { return j.ID == id })
}

// Forget frees the place of a job that has ended, or was never started.
func (js *Jobs) Forget(id string) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = slices.DeleteFunc(js.all, func(j *Job) bool { return j.ID == id })
}

// Stop ends the job.
func (j *Job) Stop() { j.stop() }

// Age is how long the job has run.
func (j *Job) Age() time.Duration { return time.Since(j.Started).Round(time.Second) }

// Output returns at most the last n bytes that the job has written.
func (j *Job) Output(n int) string {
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
