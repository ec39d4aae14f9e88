// Package bridge connects chat platforms to the agent. It says what a platform
// implements, and wires the parts under internal/, each of which is written once
// for every platform. docs/architecture.md follows a message through them.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/delivery"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/internal/jobs"
	"github.com/sayso/sayso/bridge/internal/schedule"
	"github.com/sayso/sayso/internal/record"
	"github.com/sayso/sayso/internal/wait"
)

// A Bridge serves chats on any number of platforms.
type Bridge struct {
	cfg     Config
	store   storage
	started time.Time

	// These are keyed by the platform's name.
	platforms map[string]Platform
	people    map[string]*access.List
	faults    sync.Map // why a platform gave up

	slots     *chat.Slots
	talk      *intake.Talk
	jobs      *jobs.Jobs
	scheduler *schedule.Scheduler
	running   atomic.Pointer[running]
}

// running is the parts that exist only while Run does.
type running struct {
	agent    *agent.Agent
	sender   *delivery.Sender
	commands *command.Set
	chats    chat.Loops
}

// New returns a Bridge that is not yet running.
func New(cfg Config) (*Bridge, error) {
	b := &Bridge{cfg: cfg, started: time.Now(), platforms: map[string]Platform{}, people: map[string]*access.List{},
		slots: chat.NewSlots(cfg.MaxRuns)}
	var err error
	b.store = storage{Store: cfg.Store, log: cfg.Log, committed: b.wake}
	for _, l := range cfg.Links {
		name := l.Platform.Traits().Name
		b.platforms[name] = l.Platform
		if b.people[name], err = access.Open(b.store, cfg.Log, name, l.Owners, l.Places); err != nil {
			return nil, err
		}
	}
	if b.talk, err = intake.OpenTalk(b.store); err != nil {
		return nil, fmt.Errorf("reading where the bot listens: %w", err)
	}
	b.jobs = jobs.New(b.store, cfg.Secrets)
	scheduling := schedule.Config{Store: b.store, Platforms: slices.Collect(maps.Keys(b.platforms)), Secrets: cfg.Secrets,
		RoleOf: b.roleOf, HasProfile: b.hasProfile, TriggerURL: cfg.TriggerURL}
	if cfg.Checks != nil {
		scheduling.DescribeCheck = cfg.Checks.DescribeCheck
	}
	b.scheduler = schedule.New(scheduling)
	return b, nil
}

// Run takes up whatever the store holds, and serves until ctx ends or no
// platform is left. The agent's tools should include the bridge's.
func (b *Bridge) Run(ctx context.Context, a *agent.Agent) error {
	ctx, cancel := context.WithCancel(ctx)
	r := b.start(ctx, a)
	b.running.Store(r)
	var chores, listening sync.WaitGroup
	defer func() {
		cancel()
		chores.Wait()
		r.chats.Wait()
		b.jobs.Wait()
		r.sender.Wait()
	}()
	if err := b.resume(r); err != nil {
		return err
	}
	if b.cfg.Servers != nil {
		b.cfg.Servers.OnSignIn(b.signedIn)
	}
	chores.Go(func() { b.scheduler.Run(ctx) })
	for name, p := range b.platforms {
		listening.Go(func() {
			in := &inbox{platform: name, store: b.store, people: b.people[name], talk: b.talk,
				commands: r.commands, sender: r.sender, servers: b.cfg.Servers, secrets: b.cfg.Secrets}
			if err := p.Run(ctx, in); err != nil {
				b.faults.Store(name, err)
				b.cfg.Log.Error("a platform has stopped", "platform", name, "error", err)
			}
		})
	}
	listening.Wait()
	var all error
	for _, fault := range b.faults.Range {
		all = errors.Join(all, fault.(error))
	}
	return all
}

func (b *Bridge) start(ctx context.Context, a *agent.Agent) *running {
	cfg, r := &b.cfg, &running{agent: a}
	spool, _ := cfg.Store.(delivery.Spool)
	r.sender = delivery.Start(ctx, delivery.Config{
		Platforms: slices.Collect(maps.Values(b.platforms)), Store: b.store, Spool: spool,
		Secrets: cfg.Secrets, Log: cfg.Log, SendFailed: cfg.Meter.SendFailed,
	})
	r.commands = command.New(command.Config{
		Store: b.store, Models: cfg.Models, Agent: a, Files: r.sender, Secrets: cfg.Secrets,
		Scheduler: b.scheduler, Jobs: b.jobs, Talk: b.talk, Undo: cfg.Undo,
		Servers: cfg.Servers, Skills: cfg.Skills, People: b.people, Platforms: b.platforms,
		Profile: cfg.Profile, DailyCap: cfg.DailyCap, Allowances: cfg.Allowances,
		Confinement: cfg.Confinement, Volatile: cfg.Volatile,
	})
	chats := chat.Config{
		Defaults: chat.Defaults{
			Model: cfg.Model, Reasoning: cfg.Reasoning, Policy: cfg.Policy, Profile: cfg.Profile, AutoApprove: cfg.AutoApprove,
			Transcriber: cfg.TranscribeModel,
		},
		ApprovalTimeout: cfg.ApprovalTimeout, Workspace: cfg.workspace,
		Store: b.store, Agent: a, Models: cfg.Models, Slots: b.slots, Commands: r.commands, Sender: r.sender,
		Speech: cfg.Models, Talk: b.talk,
		Scheduler: b.scheduler, Jobs: b.jobs, Undo: cfg.Undo, People: b.people, Platforms: b.platforms,
		Started: b.started, Secrets: cfg.Secrets, Meter: cfg.Meter, Log: cfg.Log,
	}
	if cfg.Checks != nil {
		chats.Check = cfg.Checks.Check
	}
	r.chats = chat.Start(ctx, chats)
	return r
}

// resume wakes the lanes and chats that the last process left work for.
func (b *Bridge) resume(r *running) error {
	for name := range b.platforms {
		chats, err := b.store.Unfinished(name)
		lanes, err2 := b.store.Lanes(name)
		if err := errors.Join(err, err2); err != nil {
			return fmt.Errorf("reading unfinished work: %w", err)
		}
		for _, key := range lanes {
			r.sender.Posted(key)
		}
		for _, key := range chats {
			r.chats.Arrived(key)
		}
	}
	return nil
}

// wake tells whoever has work from a change that was just committed. Before Run, that is left to resume.
func (b *Bridge) wake(c Change) {
	r := b.running.Load()
	if r == nil {
		return
	}
	for _, a := range c.Arrivals {
		if b.platforms[a.Event.At.Platform] != nil { // another process may serve other platforms from the same store
			r.chats.Arrived(a.Chat)
		}
	}
	for _, p := range c.Posts {
		r.sender.Posted(p.To.Lane())
	}
	if len(c.Alarms)+len(c.Rearmed) > 0 {
		b.scheduler.Changed()
	}
}

func (b *Bridge) roleOf(user string) record.Role {
	name, id, _ := strings.Cut(user, ":")
	if people := b.people[name]; people != nil {
		return people.RoleOf(id)
	}
	return record.Stranger
}

func (b *Bridge) hasProfile(name string) error {
	profiles, _ := b.running.Load().agent.Profiles()
	if !slices.ContainsFunc(profiles, func(p agent.Profile) bool { return strings.EqualFold(p.Name, name) }) {
		return fmt.Errorf("there is no agent profile named %q; leave agent out, or name one that is listed", name)
	}
	return nil
}

// Triggers returns the handler for POSTs to /hooks/TOKEN.
func (b *Bridge) Triggers() http.Handler { return b.scheduler }

// Health fails while a platform cannot receive.
func (b *Bridge) Health() (all error) {
	for name, p := range b.platforms {
		err := p.Health()
		if fault, gaveUp := b.faults.Load(name); gaveUp {
			err = fault.(error)
		}
		if err != nil {
			all = errors.Join(all, fmt.Errorf("%s: %w", name, err))
		}
	}
	return all
}

// Runs counts the runs at work, and those that queue for their turn.
func (b *Bridge) Runs() (working, queued int) { return b.slots.Count() }

// Idle returns once nothing is at work and all has been sent. It may be called only while Run runs.
func (b *Bridge) Idle(ctx context.Context) error {
	// Chats feed lanes, and a lane tells a chat when its card has gone out, so the chats are asked twice.
	for r := b.running.Load(); !r.chats.Idle() || !r.sender.Idle() || !r.chats.Idle(); {
		if err := wait.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
