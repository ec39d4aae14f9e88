// Package hub wires platforms, features and the agent together. The parts that it joins are under
// bridge/internal, each written once for every platform. docs/architecture.md follows a message through them.
package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/wait"
)

// A Hub is the agent with its features, and the chats of any number of platforms.
type Hub struct {
	core     Core
	commands *command.Set
	chats    chat.Loops
	slots    *chat.Slots

	cancel  context.CancelFunc
	loops   sync.WaitGroup // the features'
	opened  atomic.Bool    // Until this is set, core.parts is still growing.
	serving atomic.Bool
	faults  sync.Map // why a platform gave up, by its name
}

// Run takes up whatever the store holds, and serves until ctx ends or no platform is left.
func (h *Hub) Run(ctx context.Context) error {
	h.serving.Store(true)
	if err := h.resume(); err != nil {
		return err
	}
	var listening sync.WaitGroup
	for name, p := range h.core.Platforms {
		listening.Go(func() {
			in := &inbox{Core: &h.core, platform: name, people: h.core.people[name], commands: h.commands}
			if err := p.Run(ctx, in); err != nil {
				h.faults.Store(name, err)
				h.core.Log.Error("a platform has stopped", "platform", name, "error", err)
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

// resume wakes the lanes and chats that the last process left work for.
func (h *Hub) resume() error {
	for name := range h.core.Platforms {
		chats, err := h.core.Store.Unfinished(name)
		lanes, err2 := h.core.Store.Lanes(name)
		if err := errors.Join(err, err2); err != nil {
			return fmt.Errorf("reading unfinished work: %w", err)
		}
		for _, key := range lanes {
			h.core.Sender.Posted(key)
		}
		for _, key := range chats {
			h.chats.Arrived(key)
		}
	}
	return nil
}

// wake tells whoever has work from what was just stored. Before Run, chats and lanes are left to resume.
func (h *Hub) wake(w record.Writes) {
	if !h.opened.Load() {
		return
	}
	for _, p := range h.core.parts {
		if p.Committed != nil {
			p.Committed(w)
		}
	}
	if !h.serving.Load() {
		return
	}
	for _, a := range w.Arrivals {
		// Another process may serve other platforms from the same store.
		if h.core.Platforms[a.Event.At.Platform] != nil {
			h.chats.Arrived(a.Chat)
		}
	}
	for _, p := range w.Posts {
		h.core.Sender.Posted(p.To.Lane())
	}
}

// Agent returns the agent, for a run that has no chat.
func (h *Hub) Agent() *agent.Agent { return h.core.Agent }

// Route adds the features' routes to mux.
func (h *Hub) Route(mux *http.ServeMux) {
	for _, p := range h.core.parts {
		for pattern, handler := range p.Routes {
			mux.Handle(pattern, handler)
		}
	}
}

// Doctor has each feature check itself.
func (h *Hub) Doctor(ctx context.Context, r *doctor.Report) {
	for _, p := range h.core.parts {
		if p.Doctor != nil {
			p.Doctor(ctx, r)
		}
	}
}

// Health fails while a platform cannot receive.
func (h *Hub) Health() (all error) {
	for name, p := range h.core.Platforms {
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

// Idle returns once nothing is at work and all has been sent.
func (h *Hub) Idle(ctx context.Context) error {
	// Chats feed lanes, and a lane tells a chat when its card has gone out, so the chats are asked twice.
	for !h.chats.Idle() || !h.core.Sender.Idle() || !h.chats.Idle() {
		if err := wait.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
