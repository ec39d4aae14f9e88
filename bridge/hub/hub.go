// Package hub connects chat platforms to the agent. It says what a platform
// implements, and wires the parts under internal/, each of which is written once
// for every platform. docs/architecture.md follows a message through them.
package hub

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
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/jobs"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/delivery"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/wait"
)

// A Hub serves chats on any number of platforms.
type Hub struct {
	cfg     Config
	store   storage
	started time.Time

	// These are keyed by the platform's name.
	platforms map[string]bridge.Platform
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

// New returns a Hub that is not yet running.
func New(cfg Config) (*Hub, error) {
	h := &Hub{cfg: cfg, started: time.Now(), platforms: map[string]bridge.Platform{}, people: map[string]*access.List{},
		slots: chat.NewSlots(cfg.MaxRuns)}
	var err error
	h.store = storage{Store: cfg.Store, log: cfg.Log, committed: h.wake}
	for _, l := range cfg.Links {
		name := l.Platform.Traits().Name
		h.platforms[name] = l.Platform
		if h.people[name], err = access.Open(h.store, cfg.Log, name, l.Owners, l.Places); err != nil {
			return nil, err
		}
	}
	if h.talk, err = intake.OpenTalk(h.store); err != nil {
		return nil, fmt.Errorf("reading where the bot listens: %w", err)
	}
	h.jobs = jobs.New(h.store, cfg.Secrets)
	scheduling := schedule.Config{Store: h.store, Platforms: slices.Collect(maps.Keys(h.platforms)), Secrets: cfg.Secrets,
		RoleOf: h.roleOf, HasProfile: h.hasProfile, TriggerURL: cfg.TriggerURL}
	if cfg.Checks != nil {
		scheduling.DescribeCheck = cfg.Checks.DescribeCheck
	}
	h.scheduler = schedule.New(scheduling)
	return h, nil
}

// Run takes up whatever the store holds, and serves until ctx ends or no
// platform is left. The agent's tools should include the bridge's.
func (h *Hub) Run(ctx context.Context, a *agent.Agent) error {
	ctx, cancel := context.WithCancel(ctx)
	r := h.start(ctx, a)
	h.running.Store(r)
	var chores, listening sync.WaitGroup
	defer func() {
		cancel()
		chores.Wait()
		r.chats.Wait()
		h.jobs.Wait()
		r.sender.Wait()
	}()
	if err := h.resume(r); err != nil {
		return err
	}
	if h.cfg.Servers != nil {
		h.cfg.Servers.OnSignIn(h.signedIn)
	}
	chores.Go(func() { h.scheduler.Run(ctx) })
	for name, p := range h.platforms {
		listening.Go(func() {
			in := &inbox{platform: name, store: h.store, people: h.people[name], talk: h.talk,
				commands: r.commands, sender: r.sender, servers: h.cfg.Servers, secrets: h.cfg.Secrets}
			if err := p.Run(ctx, in); err != nil {
				h.faults.Store(name, err)
				h.cfg.Log.Error("a platform has stopped", "platform", name, "error", err)
			}
		})
	}
	listening.Wait()
	var all error
	for _, fault := range h.faults.Range {
		all = errors.Join(all, fault.(error))
	}
	return all
}

func (h *Hub) start(ctx context.Context, a *agent.Agent) *running {
	cfg, r := &h.cfg, &running{agent: a}
	spool, _ := cfg.Store.(delivery.Spool)
	r.sender = delivery.Start(ctx, delivery.Config{
		Platforms: slices.Collect(maps.Values(h.platforms)), Store: h.store, Spool: spool,
		Secrets: cfg.Secrets, Log: cfg.Log, SendFailed: cfg.Meter.SendFailed,
	})
	r.commands = command.New(command.Config{
		Store: h.store, Models: cfg.Models, Agent: a, Files: r.sender, Secrets: cfg.Secrets,
		Scheduler: h.scheduler, Jobs: h.jobs, Talk: h.talk, Undo: cfg.Undo,
		Servers: cfg.Servers, Skills: cfg.Skills, People: h.people, Platforms: h.platforms,
		Profile: cfg.Profile, DailyCap: cfg.DailyCap, Allowances: cfg.Allowances,
		Confinement: cfg.Confinement, Volatile: cfg.Volatile,
	})
	chats := chat.Config{
		Defaults: chat.Defaults{
			Model: cfg.Model, Reasoning: cfg.Reasoning, Policy: cfg.Policy, Profile: cfg.Profile, AutoApprove: cfg.AutoApprove,
			Transcriber: cfg.TranscribeModel,
		},
		ApprovalTimeout: cfg.ApprovalTimeout, Workspace: cfg.workspace,
		Store: h.store, Agent: a, Models: cfg.Models, Slots: h.slots, Commands: r.commands, Sender: r.sender,
		Speech: cfg.Models, Talk: h.talk,
		Scheduler: h.scheduler, Jobs: h.jobs, Undo: cfg.Undo, People: h.people, Platforms: h.platforms,
		Started: h.started, Secrets: cfg.Secrets, Meter: cfg.Meter, Log: cfg.Log,
	}
	if cfg.Checks != nil {
		chats.Check = cfg.Checks.Check
	}
	r.chats = chat.Start(ctx, chats)
	return r
}

// resume wakes the lanes and chats that the last process left work for.
func (h *Hub) resume(r *running) error {
	for name := range h.platforms {
		chats, err := h.store.Unfinished(name)
		lanes, err2 := h.store.Lanes(name)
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
func (h *Hub) wake(c record.Change) {
	r := h.running.Load()
	if r == nil {
		return
	}
	for _, a := range c.Arrivals {
		if h.platforms[a.Event.At.Platform] != nil { // another process may serve other platforms from the same store
			r.chats.Arrived(a.Chat)
		}
	}
	for _, p := range c.Posts {
		r.sender.Posted(p.To.Lane())
	}
	if len(c.Alarms)+len(c.Rearmed) > 0 {
		h.scheduler.Changed()
	}
}

func (h *Hub) roleOf(user string) record.Role {
	name, id, _ := strings.Cut(user, ":")
	if people := h.people[name]; people != nil {
		return people.RoleOf(id)
	}
	return record.Stranger
}

func (h *Hub) hasProfile(name string) error {
	profiles, _ := h.running.Load().agent.Profiles()
	if !slices.ContainsFunc(profiles, func(p agent.Profile) bool { return strings.EqualFold(p.Name, name) }) {
		return fmt.Errorf("there is no agent profile named %q; leave agent out, or name one that is listed", name)
	}
	return nil
}

// Triggers returns the handler for POSTs to /hooks/TOKEN.
func (h *Hub) Triggers() http.Handler { return h.scheduler }

// Health fails while a platform cannot receive.
func (h *Hub) Health() (all error) {
	for name, p := range h.platforms {
		err := p.Health()
		if fault, gaveUp := h.faults.Load(name); gaveUp {
			err = fault.(error)
		}
		if err != nil {
			all = errors.Join(all, fmt.Errorf("%s: %w", name, err))
		}
	}
	return all
}

// Runs counts the runs at work, and those that queue for their turn.
func (h *Hub) Runs() (working, queued int) { return h.slots.Count() }

// Idle returns once nothing is at work and all has been sent. It may be called only while Run runs.
func (h *Hub) Idle(ctx context.Context) error {
	// Chats feed lanes, and a lane tells a chat when its card has gone out, so the chats are asked twice.
	for r := h.running.Load(); !r.chats.Idle() || !r.sender.Idle() || !r.chats.Idle(); {
		if err := wait.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
