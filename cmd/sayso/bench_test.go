//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// BenchmarkServe measures the real binary as docs/performance.md describes.
// The stand-ins answer at once, so each figure is Sayso's own share.
func BenchmarkServe(b *testing.B) {
	for _, scenario := range []struct {
		name string
		play func(*trial)
	}{
		{"restart", (*trial).restart},
		{"reply", (*trial).reply},
		{"burst", (*trial).burst},
		{"unasked-command", (*trial).unaskedCommand},
		{"approved-command", (*trial).approvedCommand},
		{"greeting", (*trial).greeting},
		{"long-run", (*trial).longRun},
		{"bug-fix", (*trial).bugFix},
	} {
		b.Run(scenario.name, func(b *testing.B) {
			for b.Loop() {
				t := newTrial(b)
				scenario.play(t)
				t.kill() // a second copy would share pages with the next, and lower its memory
			}
			b.ReportMetric(0, "ns/op") // this hides a figure that is mostly setup
		})
	}
}

// A trial is a stage that records what its model is asked.
type trial struct {
	*stage
	b *testing.B
	// silent makes the model leave every call open.
	silent bool

	mu       sync.Mutex
	requests []modelRequest
}

type modelRequest struct {
	at   time.Time
	body []byte
}

func newTrial(b *testing.B) *trial {
	t := &trial{stage: newStage(b), b: b}
	t.model.catalog = []byte(`{"openai":{"models":{"m":{"id":"m","tool_call":true,"limit":{"context":128000},
		"modalities":{"input":["text"],"output":["text"]}}}}}`)
	t.env["OPENAI_BASE_URL"] = t.host(http.HandlerFunc(t.record)) + "/v1"
	return t
}

func (t *trial) record(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/v1/chat/completions" {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		t.mu.Lock()
		t.requests = append(t.requests, modelRequest{time.Now(), body})
		t.mu.Unlock()
		if t.silent {
			<-r.Context().Done()
			return
		}
	}
	t.model.ServeHTTP(w, r)
}

func (t *trial) asked() []modelRequest {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.requests)
}

// allowChats adds owners, and returns their private chats.
func (s *stage) allowChats(n int) (chats []telegramtest.Chat) {
	for user := range int64(n) {
		s.env["TELEGRAM_ALLOWED_USERS"] += fmt.Sprint(",", 100+user)
		chats = append(chats, s.telegram.Private(100+user))
	}
	return chats
}

// work has the model make these calls, one at each step, and returns its requests.
func (t *trial) work(calls ...string) []modelRequest {
	t.start()
	t.chat.Say(strings.Join(calls, "\n"))
	t.chat.Await("Done: ")
	requests := t.asked()
	if len(requests) != len(calls)+1 {
		t.Fatalf("%d tool calls took %d model calls", len(calls), len(requests))
	}
	return requests
}

// cpu is the server's user and system time so far.
func (t *trial) cpu() time.Duration {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", t.server.Process.Pid))
	t.ok(err)
	_, rest, _ := strings.Cut(string(stat), ") ")
	var user, system time.Duration // in hundredths of a second
	_, err = fmt.Sscan(strings.Join(strings.Fields(rest)[11:13], " "), &user, &system)
	t.ok(err)
	return (user + system) * 10 * time.Millisecond
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func percentile(times []time.Duration, p int) float64 {
	return millis(slices.Sorted(slices.Values(times))[len(times)*p/100])
}

func (t *trial) restart() {
	t.work("get_time {}")
	var times []time.Duration
	for range 15 {
		time.Sleep(100 * time.Millisecond)
		t.ok(t.server.Process.Signal(syscall.SIGTERM))
		t.ok(t.server.Wait())
		began := time.Now()
		t.start()
		times = append(times, time.Since(began))
	}
	t.b.ReportMetric(percentile(times, 50), "ms")
	time.Sleep(2 * time.Second) // Sayso returns the start's garbage after one
	t.reportMemory(t.b, "idle")
}

func (t *trial) reply() {
	chats := t.allowChats(200)
	t.start()
	time.Sleep(2 * time.Second)
	var times []time.Duration
	before := t.cpu()
	for _, chat := range chats {
		began := time.Now()
		chat.Say("hello")
		chat.Await("Done: hello")
		times = append(times, time.Since(began))
		time.Sleep(50 * time.Millisecond) // any faster, and Sayso would wait to keep Telegram's pace
	}
	t.b.ReportMetric(percentile(times, 50), "p50-ms")
	t.b.ReportMetric(percentile(times, 95), "p95-ms")
	t.b.ReportMetric(millis(t.cpu()-before)/float64(len(chats)), "cpu-ms")
	t.reportMemory(t.b, "used")
}

func (t *trial) burst() {
	chats := t.allowChats(1000)
	t.silent, t.env["SAYSO_MAX_RUNS"] = true, fmt.Sprint(len(chats))
	t.start()
	time.Sleep(2 * time.Second)
	began := time.Now()
	for _, chat := range chats {
		chat.Say("hello")
	}
	for len(t.asked()) < len(chats) {
		if time.Sleep(20 * time.Millisecond); time.Since(began) > time.Minute {
			t.Fatalf("only %d chats reached the model", len(t.asked()))
		}
	}
	t.b.ReportMetric(millis(t.asked()[len(chats)-1].at.Sub(began)), "ms")
	t.reportMemory(t.b, "open")
}

func (t *trial) unaskedCommand() { t.commandSteps("echo 10'%02d'") }

// approvedCommand also pays for checkpoints, and for the record that it has started.
func (t *trial) approvedCommand() {
	t.env["SAYSO_AUTO_APPROVE"] = "execute_command"
	t.commandSteps("echo $((%d + 1000))")
}

// commandSteps times commands that print 1000 and more, in a way that only a shell can work out.
func (t *trial) commandSteps(format string) {
	var calls []string
	for i := range 21 {
		calls = append(calls, fmt.Sprintf(`execute_command {"command":"`+format+`"}`, i))
	}
	requests := t.work(calls...)
	t.holds(string(requests[len(calls)].body), "1020")
	var times []time.Duration
	for i := range calls {
		times = append(times, requests[i+1].at.Sub(requests[i].at))
	}
	t.b.ReportMetric(millis(times[0]), "first-ms")
	t.b.ReportMetric(percentile(times[1:], 50), "step-ms")
}

func (t *trial) greeting() {
	t.start()
	t.chat.Say("hello")
	t.chat.Await("Done: hello")
	t.b.ReportMetric(float64(len(t.asked()[0].body)/bytesPerToken), "tokens")
}

func (t *trial) longRun() {
	var calls []string
	for i := range 20 {
		t.write(fmt.Sprintf("work/day%d.log", i),
			strings.Repeat(fmt.Sprintf("day %02d: the backup ended with no errors\n", i), 400))
		calls = append(calls, fmt.Sprintf(`read_file {"path":"day%d.log"}`, i))
	}
	requests := t.work(calls...)
	for i := range calls {
		t.holds(string(requests[i+1].body), fmt.Sprintf("day %02d: ", i))
	}
	t.reportBill(requests)
}

func (t *trial) bugFix() {
	const test, lines = `execute_command {"command":"grep -c limit=9 *.py"}`, 200
	var reads, edits []string
	names := []string{"cart", "price", "tax"}
	for _, name := range names {
		t.write("work/"+name+".py", strings.Repeat("total = add(total, "+name+"_of(item))\n", lines)+"limit=9\n")
		reads = append(reads, fmt.Sprintf(`read_file {"path":"%s.py"}`, name))
		edits = append(edits,
			fmt.Sprintf(`edit_file {"path":"%s.py","old_string":"limit=9","new_string":"limit=10"}`, name))
	}
	t.env["SAYSO_AUTO_APPROVE"] = "execute_command,edit_file"
	requests := t.work(slices.Concat([]string{test}, reads, edits, []string{test})...)
	var inView float64
	for _, name := range names {
		t.holds(t.read("work/"+name+".py"), "limit=10")
		if bytes.Count(requests[len(requests)-1].body, []byte(name+"_of(item)")) == lines {
			inView++
		}
	}
	t.b.ReportMetric(inView, "files-in-view")
	t.reportBill(requests)
}

const (
	bytesPerToken = 4
	cachedPrice   = 0.1 // of a token's full price
)

// reportBill adds up the input of requests, as a provider with a prompt cache would.
// The tools and the leading messages that are the same as in the previous request count as cached.
func (t *trial) reportBill(requests []modelRequest) {
	var sent, billed float64
	var previous []json.RawMessage
	for _, r := range requests {
		var prompt struct {
			Tools    json.RawMessage
			Messages []json.RawMessage
		}
		t.ok(json.Unmarshal(r.body, &prompt))
		parts, price := slices.Insert(prompt.Messages, 0, prompt.Tools), cachedPrice
		for i, part := range parts {
			if i >= len(previous) || !bytes.Equal(part, previous[i]) {
				price = 1
			}
			tokens := float64(len(part)) / bytesPerToken
			sent, billed = sent+tokens, billed+tokens*price
		}
		previous = parts
	}
	t.b.ReportMetric(sent, "tokens-sent")
	t.b.ReportMetric(billed, "tokens-billed")
}
