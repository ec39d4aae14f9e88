package agent_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
)

const seeds = 16

// The scripted model checks every history that it is sent. This test sends it
// many, and checks the size of each request and what it shares with the last.
func TestAnyMixKeepsTheHistoryValidAndThePrefixStable(t *testing.T) {
	cases, seen := map[string]uint64{}, map[string]bool{}
	for seed := range uint64(seeds) {
		cases[fmt.Sprint("seed ", seed)] = seed
	}
	ran := 0
	each(t, cases, func(w *world, seed uint64) {
		d := dice{w, rand.New(rand.NewPCG(seed, 0)), new(int)}
		w.window, w.cfg.Volatile, w.cfg.MaxIterations = pick(d, 8000, 12_000, 30_000), d.IntN(4) == 0, pick(d, 6, 100)
		w.cfg.KeepResults = pick(d, 0, 32_000)
		broken := pick(d, 0, 3, 10)
		w.helper = func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
			if d.IntN(10) < broken {
				return pick(d, say(""), refuse(providers.BadRequest))(ctx, emit)
			}
			return say("GIST "+filler(pick(d, 100, 3000, 20_000)))(ctx, emit)
		}
		for range 10 {
			d.turn()
		}
		before := map[string]request{} // by conversation
		for i, r := range w.requests {
			w.want(w.fill(r) <= 95, "request %d fills %.0f%% of the window", i, w.fill(r))
			if prev, ok := before[r.CacheKey]; ok {
				w.extends(prev, r)
			}
			before[r.CacheKey] = r
		}
		for i, act := range w.acts {
			writes := strings.HasPrefix(act, "note") || strings.HasPrefix(act, "change")
			w.want(!writes || !slices.Contains(w.acts[:i], act), "%s ran twice", act)
		}
		for _, sign := range signs {
			seen[sign] = seen[sign] || slices.ContainsFunc(w.requests, func(r request) bool {
				return strings.Contains(r.text(), sign)
			})
		}
		ran++
	})
	for _, sign := range signs {
		if ran == seeds && !seen[sign] {
			t.Errorf("no seed led to %q", sign)
		}
	}
}

// signs show that the seeds reach what they are meant to mix.
var signs = []string{"offloaded:", "not kept", "GIST", "were dropped", "user stopped", "interrupted", "Not run",
	"denied"}

// extends checks that next begins with all of prev, but for results that became
// stubs. Only a summary or a trimming, which is on record by then, excuses more.
func (w *world) extends(prev, next request) {
	w.Helper()
	w.want(prev.System == next.System, "the system prompt changed")
	if prev.summary != next.summary {
		return
	}
	w.want(len(prev.Tools) <= len(next.Tools) && reflect.DeepEqual(prev.Tools, next.Tools[:len(prev.Tools)]),
		"the tools changed")
	w.want(len(next.Messages) >= len(prev.Messages), "messages vanished")
	stub := func(text string) bool {
		return strings.Contains(text, " offloaded: ") || strings.Contains(text, " not kept")
	}
	for i, old := range prev.Messages {
		now := next.Messages[i]
		if old.Role == providers.Tool && !stub(old.Text) && stub(now.Text) {
			old.Text = now.Text
		}
		old.Volatile = now.Volatile
		w.want(reflect.DeepEqual(old, now), "message %d changed from %.200v to %.200v", i, old, now)
	}
}

type dice struct {
	*world
	*rand.Rand
	calls *int
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// turn takes one message to some end, through stops, crashes and cards.
func (d dice) turn() {
	var moves []move
	for range d.IntN(8) {
		moves = append(moves, d.move())
	}
	steps, accident := d.IntN(20), pick(d, "", "", "stop", "crash")
	d.crash = func(agent.Step) bool {
		if steps--; steps == 0 && accident == "stop" {
			d.cancel(agent.ErrStopped)
		}
		return steps == 0 && accident == "crash"
	}
	err := d.try("go "+filler(pick(d, 10, 10, 3000, 50_000)), append(moves, say("ok "+filler(pick(d, 10, 4000))))...)
	for err != nil || d.waiting() != nil {
		switch {
		case err != nil && steps > 0:
			d.Fatal(err)
		case err != nil && accident == "stop" || d.waiting() != nil && d.IntN(4) == 0:
			d.end(pick(d, journal.Stopped, journal.Stopped, journal.Expired))
			return
		case d.waiting() != nil:
			d.settle(d.IntN(3) > 0, "")
		}
		err = d.resume()
	}
	if d.crash = nil; d.IntN(8) == 0 {
		d.assignment.Compact = true
		d.ok(d.resume())
		d.assignment.Compact = false
	}
}

func (d dice) move() move {
	var calls []string
	for range pick(d, 1, 1, 1, 2, 3, 12) {
		*d.calls++
		name := pick(d, "look", "look", "look", "look", "look", "look", "note", "note", "change", "load_skill")
		calls = append(calls, fmt.Sprintf(`%s {"text":"%d","size":%d}`, name, *d.calls,
			pick(d, 5, 5, 2000, 2100, 9000, 40_000)))
	}
	switch d.IntN(20) {
	case 0:
		return refuse(pick(d, providers.Overflow, providers.Overload, providers.Auth))
	case 1:
		calls = append(calls, pick(d, "summarize_context", delegate, "unknown"))
	case 2:
		calls = append(calls, `update_task_state {"findings":"`+filler(3000)+`"}`)
	case 3:
		return after(func() { d.inbox = append(d.inbox, said("also")) }, use(calls...))
	}
	return use(calls...)
}
