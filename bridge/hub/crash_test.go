package hub_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// TestCrashAtEveryWrite ends the process just before, and just after, each write of a story.
func TestCrashAtEveryWrite(t *testing.T) {
	for seed := range max(seeds(2), 1) {
		t.Run(fmt.Sprint("errand ", seed), func(t *testing.T) {
			crashAtEveryWrite(t, 1, func(w *world, fatal int, after bool) int { return errand(w, seed, fatal, after) })
		})
	}
	t.Run("busy day", func(t *testing.T) { crashAtEveryWrite(t, int(3/seeds(3)), busyDay) })
}

// A story is played with a crash at the write number fatal, or with none for 0. It checks the guarantees, and counts its writes.
type story func(w *world, fatal int, after bool) (writes int)

func crashAtEveryWrite(t *testing.T, stride int, play story) {
	writes := 0
	t.Run("whole", func(t *testing.T) { onTelegram(t, func(w *world) { writes = play(w, 0, false) }) })
	if writes < 25 {
		t.Fatalf("the story made only %d writes", writes)
	}
	for fatal := 1; fatal <= writes; fatal += stride {
		for _, when := range []string{"before", "after"} {
			t.Run(fmt.Sprint(when, " ", fatal), func(t *testing.T) {
				onTelegram(t, func(w *world) { play(w, fatal, when == "after") })
			})
		}
	}
}

// errand plays a run with reads, two cards (one a sub-agent's) and a file to
// send, and a second message meanwhile. A seed sets the order of its steps and how long each takes.
func errand(w *world, seed uint64, fatal int, after bool) (writes int) {
	random := rand.New(rand.NewPCG(seed, 0))
	w.put("big.txt", strings.Repeat("a line that is worth saving\n", 200))
	steps := []turn{
		calls("read_file", `{"path":"big.txt"}`, "list_files", "{}"),
		write("out.txt", "written\n"),
		calls("spawn_subagent", `{"task":"settle the bill"}`),
		calls("send_file", `{"path":"big.txt"}`),
	}
	random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	steps = append(steps, answer("The errand is done."), pay(), answer("Settled."))

	// No turn may be asked for once its reply is stored.
	stored := make([]atomic.Bool, len(steps))
	var newest, started atomic.Int64
	for i, step := range steps {
		step = slow(time.Duration(random.IntN(3))*700*time.Millisecond, step)
		steps[i] = func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
			if newest.Store(int64(i)); stored[i].Load() {
				w.Errorf("turn %d was paid for again", i)
			}
			return step(ctx, emit)
		}
	}
	w.script("run the errand", steps[:5]...)
	w.script("settle the bill", steps[5:]...)
	w.disk.with(func() {
		w.disk.fatal, w.disk.after = fatal, after
		w.disk.watch = func(c record.Change) {
			for _, step := range c.Steps {
				for _, e := range step.Entries {
					switch e.Kind {
					case journal.Assistant:
						stored[newest.Load()].Store(true)
					case journal.Started:
						started.Add(1)
					}
				}
			}
		}
	})

	w.me.say("run the errand")
	tapped := map[int64]bool{}
	w.me.until("the end of the errand", func() bool {
		select {
		case <-w.done:
			// The buttons that are tapped below are those from before the crash.
			pass(time.Duration(random.IntN(5000)) * time.Millisecond)
			w.start()
			return false
		default:
		}
		if card, ok := w.me.find(offering("Approve")); ok && !tapped[card.tg.ID] {
			if len(tapped) == 0 {
				w.private(partner).say("hello")
			}
			tapped[card.tg.ID] = true
			w.me.tg.Press(card.tg, "Approve")
			w.me.tg.Press(card.tg, "Approve")
		}
		inbox, outbox, cards, err := w.disk.Backlog()
		must(w.T, err)
		return w.me.count("The errand is done.") > 0 && inbox+outbox+cards+w.tg.Unconfirmed() == 0
	})

	equal(w, "mutating calls started", started.Load(), 2)
	acted, unknown := int(w.paid.Load())+strings.Count(w.file("out.txt"), "written"), w.me.count("outcome is unknown")
	if w.paid.Load() > 1 || acted < 2 && unknown == 0 || acted == 0 {
		w.Errorf("paid %d times, and wrote %q: %v", w.paid.Load(), w.file("out.txt"), w.me.messages())
	}
	// A crash may repeat one message, or leave one progress message behind, and cost the calls under way.
	partner, extra := w.private(partner), 0
	for _, n := range []int{w.me.count("The errand is done."), w.me.count("Create out.txt"), partner.count("echo: hello"), w.me.count("Pay\nAsked")} {
		if extra += n - 1; n == 0 {
			w.Errorf("a message is missing: %v %v", w.me.messages(), partner.messages())
		}
	}
	if _, frozen := w.me.find(offering("Stop")); frozen {
		extra++
	}
	w.me.receives("big.txt")
	if again := len(w.asked()) - len(steps) - 1; extra > 2*min(fatal, 1) || again > 2*min(fatal, 1) {
		w.Errorf("%d messages and %d model calls too many: %v", extra, again, w.me.messages())
	}
	w.disk.with(func() { writes = w.disk.writes })
	return writes
}

func TestCardOutlivesTheDatabaseBeingReopened(t *testing.T) {
	onBoth(t, func(w *world) {
		dir := w.TempDir()
		reopen := func() {
			w.kill()
			must(w.T, w.disk.Close())
			var err error
			w.disk.Store, err = store.Open(dir)
			must(w.T, err)
			pass(20 * time.Minute) // longer than a Discord interaction lives
			w.start()
		}
		reopen()
		w.script("pay up", pay())
		card := w.me.card("pay up")
		reopen()
		equal(w, "the note of the first tap", w.me.tap(card, "Approve"), "")
		w.has(w.me.tap(card, "Approve"), "already answered")
		w.me.sees("echo: Paid.")
		w.me.rests()
		equal(w, "payments", w.paid.Load(), 1)
		equal(w, "model calls", len(w.asked()), 2)
	})
}

func TestCardExpiresAcrossRestarts(t *testing.T) {
	for name, downtime := range map[string]time.Duration{"while up": 59 * time.Minute, "while down": 2 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				w.script("pay up", pay())
				card := w.me.card("pay up")
				w.kill()
				pass(downtime)
				w.start()
				pass(time.Second)
				equal(w, "expired at the start", w.me.count("Expired") == 1, downtime > time.Hour)
				w.me.sees("Expired")
				w.has(w.me.tap(card, "Approve"), "expired")
				w.me.rests()
				equal(w, "model calls", len(w.asked()), 1)
				equal(w, "payments", w.paid.Load(), 0)
				w.me.ask("hello", "echo: hello")
				w.has(w.heard(), "denied")
			})
		})
	}
}

func TestInterruptedToolIsNotRepeated(t *testing.T) {
	onTelegram(t, func(w *world) {
		var runs atomic.Int64
		w.tools = append(w.tools, tools.Simple(tools.Spec{Name: "deploy", Tier: approval.LowRisk}, "Deploy", nil,
			func(ctx context.Context, _ tools.Env, _ struct{}) (tools.Result, error) {
				runs.Add(1)
				select {
				case <-time.After(3 * time.Second):
					return tools.Result{Text: "Deployed."}, nil
				case <-ctx.Done():
					return tools.Result{}, ctx.Err()
				}
			}))
		w.restart()
		w.script("ship", calls("deploy", "{}", "get_time", "{}"), answer("Over."))

		w.me.say("ship")
		w.restart() // an orderly one lets the tool finish
		w.me.sees("Over.")
		w.has(w.heard(), "Deployed.")

		w.me.ask("/new", "New conversation")
		w.me.say("ship")
		w.crash()
		w.me.sees("outcome is unknown")
		w.me.rests()
		w.has(w.heard(), "interrupted")
		equal(w, "runs", runs.Load(), 2)
	})
}

func TestThreeCrashesFailAStep(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("think", slow(time.Hour, answer("never")))
		w.me.say("think")
		for range 5 {
			pass(2 * time.Second)
			w.restart() // these do not count
		}
		for range 3 {
			w.lacks(w.me.text(), "three times")
			pass(2 * time.Second)
			w.crash()
		}
		w.has(w.me.offered("Retry").text, "three times")
		equal(w, "model calls", len(w.asked()), 8)
		w.me.rests()
		w.me.ask("hello", "echo: hello")
	})
}

func TestPanicEndsOneRun(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("boom", func(context.Context, func(providers.Event)) (providers.Reply, error) { panic("a bug") })
		w.script("think", slow(5*time.Second, answer("Thought.")))
		w.private(partner).say("think")
		w.me.ask("boom", "went wrong inside Sayso")
		w.me.ask("hello", "echo: hello")
		w.private(partner).sees("Thought.")
		w.me.rests()
	})
}

type panicky struct{ bridge.Platform }

func (p panicky) Send(ctx context.Context, to bridge.Address, m bridge.Message) (string, error) {
	if strings.Contains(m.Text, "boom") {
		panic("a bug")
	}
	return p.Platform.Send(ctx, to, m)
}

func TestPanicInASendDropsOneMessage(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.wrap = func(p bridge.Platform) bridge.Platform { return panicky{p} }
		w.restart()
		w.me.say("boom")
		w.me.ask("hello", "echo: hello")
		w.has(w.log.String(), "sending panicked")
	})
}

func TestFailingStoreLosesNothing(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("think", slow(500*time.Millisecond, answer("Thought.")))
		w.me.say("think")
		w.disk.fill(true)
		w.private(partner).say("hello")
		pass(time.Minute)
		equal(w, "updates not acknowledged", w.tg.Unconfirmed(), 1)
		if w.bridge.Health() == nil {
			w.Error("the bridge is healthy, though it cannot store what arrives")
		}
		w.disk.fill(false)
		w.me.sees("Thought.")
		w.private(partner).sees("echo: hello")
		w.me.rests()
		equal(w, "model calls", len(w.asked()), 2)
	})
}

func TestReplayedUpdateIsDropped(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.Policy = approval.HighRisk
		w.restart()
		w.script("pay up", pay())
		for range 2 {
			w.tg.Renumber(100)
			w.me.tg.Post(map[string]any{"text": "pay up", "message_id": 7})
			pass(time.Minute)
			w.crash()
		}
		equal(w, "payments", w.paid.Load(), 1)
		equal(w, "answers", w.me.count("echo: Paid."), 1)
		equal(w, "model calls", len(w.asked()), 2)
		equal(w, "updates not acknowledged", w.tg.Unconfirmed(), 0)
	})
}

func TestMessagesFromDowntimeAreAnsweredInOrder(t *testing.T) {
	onBoth(t, func(w *world) {
		w.me.ask("hello", "echo: hello")
		pass(time.Minute)
		w.kill()
		for _, text := range []string{"one", "two", "three"} {
			w.me.say(text)
		}
		w.start()
		w.me.sees("echo: three")
		var said []string
		for _, m := range w.lastRequest().Messages {
			if m.Role == providers.User {
				said = append(said, m.Text)
			}
		}
		if !slices.Equal(said, []string{"hello", "one", "two", "three"}) {
			w.Errorf("the model heard %q", said)
		}
	})
}
