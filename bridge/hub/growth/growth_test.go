// Package growth holds the benchmarks that show what grows with a chat's age
// and with the number of chats. They run the hub, the agent and a store on
// disk, between a platform and a model that answer at once.
package growth

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/providers"
)

// A world is the platform around a running bridge.
type world struct {
	bridge.Platform // what no benchmark calls
	store           *store.Store
	inbox           chan bridge.Inbox
	accept          func(...bridge.Event) error
	rung            sync.WaitGroup // answers and cards that are due
	ids             atomic.Int64
}

func (*world) Traits() bridge.Traits                                { return bridge.Traits{Name: "bench"} }
func (*world) Split(text string) []string                           { return []string{text} }
func (*world) Typing(context.Context, bridge.Address) error         { return nil }
func (*world) Delete(context.Context, bridge.Address, string) error { return nil }

func (*world) Edit(context.Context, bridge.Address, string, bridge.Message) error { return nil }

func (w *world) Run(ctx context.Context, in bridge.Inbox) error {
	w.inbox <- in
	<-ctx.Done()
	return nil
}

func (w *world) Send(_ context.Context, _ bridge.Address, m bridge.Message) (string, error) {
	if m.Ring {
		w.rung.Done()
	}
	return "1", nil
}

// model answers "write" with a call that needs a card, and all else with a word.
// Unlike the scripted one it keeps no requests, which would count as growth.
type model struct{ unused }

type unused interface{ hub.Models }

func (m model) Open(_ context.Context, name string) (providers.Model, providers.Info, error) {
	return m, providers.Info{Name: name, Window: 128_000, Tools: true}, nil
}

func (model) Stream(_ context.Context, req providers.Request, _ func(providers.Event)) (providers.Reply, error) {
	if strings.HasPrefix(req.Messages[len(req.Messages)-1].Text, "write") {
		call := providers.Call{ID: "1", Name: "write_file", Arguments: `{"path":"a","content":"b"}`}
		return providers.Reply{Calls: []providers.Call{call}}, nil
	}
	return providers.Reply{Text: "Done."}, nil
}

func ok(b testing.TB, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func start(b testing.TB) *world {
	db, err := store.Open(b.TempDir())
	ok(b, err)
	b.Cleanup(func() { db.Close() })
	w := &world{store: db, inbox: make(chan bridge.Inbox)}
	hubtest.RunBare(b, db, w, model{})
	w.accept = (<-w.inbox).Accept
	return w
}

func address(chat int) bridge.Address {
	return bridge.Address{Platform: "bench", Chat: fmt.Sprint(chat), Private: true}
}

// ask says text in each of some chats, and waits for their answers or cards.
func (w *world) ask(b testing.TB, from, to int, text string) {
	var events []bridge.Event
	for chat := from; chat < to; chat++ {
		events = append(events,
			bridge.Event{ID: fmt.Sprint(w.ids.Add(1)), At: address(chat), From: bridge.User{ID: "1"}, Text: text})
	}
	w.rung.Add(len(events))
	ok(b, w.accept(events...))
	w.rung.Wait()
}

// BenchmarkTurn times a turn in a chat whose last 100 messages are in view, and the rest summarised.
func BenchmarkTurn(b *testing.B) {
	for _, messages := range []int{100, 100_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			w, at := start(b), address(0)
			var entries []journal.Entry
			for i := range messages {
				e := journal.Entry{Kind: journal.User, Text: "One of the many messages that this chat has seen."}
				if i%2 == 1 {
					e.Kind, e.Reply = journal.Assistant, &journal.Reply{Model: "bench/m"}
				}
				if entries = append(entries, e); i%100 == 99 && i < messages-1 {
					entries = append(entries,
						journal.Entry{Kind: journal.Summary, Text: "A summary.",
							Memo: &journal.Memo{Through: len(entries)}})
				}
			}
			journal.Log{}.Number(entries)
			ok(b, w.store.Commit(record.Change{Key: at.Lane(), Chat: &record.Chat{At: at, Conversation: "c"},
				Steps: []agent.Step{{Conversation: "c", Entries: entries}}}))
			b.ReportAllocs()
			for b.Loop() {
				w.ask(b, 0, 1, "hello")
			}
		})
	}
}

// BenchmarkTenThousand reports what that many quiet chats, or waiting cards, add.
func BenchmarkTenThousand(b *testing.B) {
	for name, text := range map[string]string{"idle-chats": "hello", "waiting-cards": "write"} {
		b.Run(name, func(b *testing.B) {
			w := start(b)
			w.ask(b, -1, 0, text)
			goroutines, heap := settled()
			for from := 0; from < 10_000; from += 100 {
				w.ask(b, from, from+100, text)
			}
			goroutinesAfter, heapAfter := settled()
			b.ReportMetric(float64(goroutinesAfter-goroutines), "goroutines")
			b.ReportMetric((heapAfter-heap)/(1<<20), "heap-MiB")
		})
	}
}

// schedule gives 200 chats 10,000 daily tasks and triggers in all,
// and returns the goroutines and bytes of heap that they add.
func schedule(b testing.TB) (goroutines int, heap float64) {
	w := start(b)
	w.ask(b, -1, 0, "hello")
	goroutines, heap = settled()
	var change record.Change
	for i := range 10_000 {
		at := address(i % 200)
		a := record.Alarm{ID: fmt.Sprint(i), Chat: at.Lane(), At: at, By: bridge.User{ID: "1"}, Text: "look",
			Prompt: true, Due: time.Now().Add(24 * time.Hour)}
		if i < 5000 {
			a.Cron, a.Check = "0 8 * * *", "true"
		} else {
			a.Trigger, a.TokenSum, a.Due = "ci", a.ID, a.Due.AddDate(1000, 0, 0)
		}
		change.Alarms = append(change.Alarms, a)
	}
	ok(b, w.store.Commit(change))
	w.ask(b, 0, 1, "write") // a card's expiry makes the clock look at what is stored
	goroutinesAfter, heapAfter := settled()
	return goroutinesAfter - goroutines, heapAfter - heap
}

// BenchmarkSchedules reports what 10,000 schedules and triggers add.
func BenchmarkSchedules(b *testing.B) {
	goroutines, heap := schedule(b)
	b.ReportMetric(float64(goroutines), "goroutines")
	b.ReportMetric(heap/(1<<20), "heap-MiB")
}

func TestSchedulesAddNoGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if added, _ := schedule(t); added > 0 {
			t.Errorf("%d goroutines were added", added)
		}
	})
}

// settled measures once the chats' loops have had time to end.
func settled() (goroutines int, heap float64) {
	time.Sleep(4 * time.Second)
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return runtime.NumGoroutine(), float64(stats.HeapAlloc)
}
