package hub

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/delivery"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/tools"
)

// Open puts the features, the agent and the chats together, and starts the features' loops.
// They work until ctx ends or Close is called. No chat is served until Run.
func Open(ctx context.Context, cfg Config) (*Hub, error) {
	h := &Hub{slots: chat.NewSlots(cfg.MaxRuns)}
	if err := h.openCore(cfg); err != nil {
		return nil, err
	}
	ctx, h.cancel = context.WithCancel(ctx)
	core := &h.core
	core.Sender = delivery.Start(ctx, delivery.Config{Platforms: slices.Collect(maps.Values(core.Platforms)),
		Store: core.Store, Secrets: cfg.Secrets, Log: cfg.Log, SendFailed: cfg.Meter.SendFailed})
	var commands []command.Command
	for _, f := range cfg.Features {
		p := f.Open(core)
		core.parts, commands = append(core.parts, p), append(commands, p.Commands...)
	}
	h.opened.Store(true)
	var err, taken error
	core.Agent, err = h.newAgent(cfg)
	h.commands, taken = command.New(commands, core.Agent, core.Sender)
	h.chats = chat.Start(ctx, h.chatConfig(cfg))
	if err := errors.Join(err, taken); err != nil {
		h.Close()
		return nil, err
	}
	for _, p := range core.parts {
		if p.Run != nil {
			h.loops.Go(func() { p.Run(ctx) })
		}
	}
	return h, nil
}

func (h *Hub) openCore(cfg Config) (err error) {
	store := Storage{Store: cfg.Store, Log: cfg.Log, Committed: h.wake}
	h.core = Core{Site: cfg.Site, Store: store, Started: time.Now(),
		Platforms: map[string]bridge.Platform{}, people: map[string]*access.List{}}
	for _, l := range cfg.Links {
		name := l.Platform.Traits().Name
		h.core.Platforms[name] = l.Platform
		if h.core.people[name], err = access.Open(store, cfg.Log, name, l.Owners, l.Places); err != nil {
			return err
		}
	}
	if h.core.Talk, err = intake.OpenTalk(store); err != nil {
		return fmt.Errorf("reading where the bot listens: %w", err)
	}
	return nil
}

func (h *Hub) newAgent(cfg Config) (*agent.Agent, error) {
	var all []tools.Tool
	for _, p := range h.core.parts {
		all = append(all, p.Tools...)
	}
	registry, err := tools.NewRegistry(all, h.groups, cfg.DisabledTools)
	if err != nil {
		return nil, err
	}
	c := cfg.Agent
	c.Tools, c.Models, c.Store, c.Secrets, c.Log = registry, cfg.Models, cfg.Store, cfg.Secrets, cfg.Log
	c.DailyCap, c.Confinement, c.Volatile = cfg.DailyCap, cfg.Confinement, cfg.Volatile
	for _, p := range h.core.parts {
		if p.Agent != nil {
			p.Agent(&c)
		}
	}
	return agent.New(c), nil
}

func (h *Hub) groups() (all []tools.Group) {
	for _, p := range h.core.parts {
		if p.Groups != nil {
			all = append(all, p.Groups()...)
		}
	}
	return all
}

func (h *Hub) chatConfig(cfg Config) chat.Config {
	core := &h.core
	c := chat.Config{
		Defaults: chat.Defaults{Model: cfg.Model, Reasoning: cfg.Reasoning, Policy: cfg.Policy,
			Profile: cfg.DefaultProfile, AutoApprove: cfg.AutoApprove, Transcriber: cfg.TranscribeModel},
		ApprovalTimeout: cfg.ApprovalTimeout, Workspace: cfg.Workspace,
		Store: core.Store, Agent: core.Agent, Models: cfg.Models, Speech: cfg.Models,
		Slots: h.slots, Commands: h.commands, Sender: core.Sender, Talk: core.Talk,
		People: core.people, Platforms: core.Platforms,
		Started: core.Started, Secrets: cfg.Secrets, Meter: cfg.Meter, Log: cfg.Log,
	}
	for _, p := range core.parts {
		if p.Chats != nil {
			p.Chats(&c)
		}
	}
	return c
}

// Close ends all work, and waits for it. Run must have returned.
func (h *Hub) Close() {
	h.cancel()
	h.loops.Wait()
	h.chats.Wait()
	for _, p := range h.core.parts {
		if p.Wait != nil {
			p.Wait()
		}
	}
	for _, p := range h.core.parts {
		if p.Close != nil {
			p.Close()
		}
	}
	h.core.Sender.Wait()
}
