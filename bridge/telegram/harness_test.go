package telegram

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

type (
	fields = telegramtest.Fields
	fault  = telegramtest.Fault
)

const (
	alice, bob = 11, 12
	team       = -500
	mention    = "@" + telegramtest.BotName
)

var (
	toAlice = bridge.Address{Platform: "telegram", Chat: "11", Private: true}
	toTeam  = bridge.Address{Platform: "telegram", Chat: "-500"}
)

// inbox plays the hub, and is the log too.
type inbox struct {
	bridge.Inbox
	mu     sync.Mutex
	events []bridge.Event
	stored map[string]string
	full   error
	code   string
	log    bytes.Buffer

	listens bool // the talk of one place is wanted
}

func (in *inbox) locked(f func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	f()
}

func (in *inbox) Accept(events ...bridge.Event) (err error) {
	in.locked(func() {
		if err = in.full; err == nil {
			in.events = append(in.events, events...)
		}
	})
	return err
}

func (in *inbox) Remember(key, value string) (err error) {
	in.locked(func() {
		if err = in.full; err == nil {
			in.stored[key] = value
		}
	})
	return err
}

func (in *inbox) Recall() (all map[string]string, err error) {
	in.locked(func() { all = maps.Clone(in.stored) })
	return all, nil
}

func (in *inbox) Write(p []byte) (n int, err error) {
	in.locked(func() { n, err = in.log.Write(p) })
	return n, err
}

func (in *inbox) PairingCode() string { return in.code }

func (*inbox) Commands() []bridge.Command {
	return []bridge.Command{{Name: "stop", Description: "Stop"},
		{Name: "model", Description: strings.Repeat("long ", 99)}}
}

func (in *inbox) Listens(at bridge.Address) bool { return in.listens && at.Topic == "55" }

// A world is a Bot, its bridge and Telegram, on a fake clock.
type world struct {
	*testing.T
	*telegramtest.Server
	bot    *Bot
	in     *inbox
	config Config
	stop   func() error // ends Run and gives its result
}

// inWorld runs test, and then checks what holds for all:
// calls keep to the Bot API's specification, and the log has no token.
func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, Server: telegramtest.New(t), in: &inbox{stored: map[string]string{}}}
		w.config = Config{Token: telegramtest.Token, Client: w.Client(), Log: slog.New(slog.NewTextHandler(w.in, nil))}
		w.bot, w.stop = New(w.config), func() error { return nil }
		test(w)
		w.must(w.stop())
		checkAgainstSpecification(t, w.Calls())
		if w.logged(telegramtest.Token) {
			t.Error("the token is in the log")
		}
	})
}

// restart runs a new Bot with the same store.
func (w *world) restart() {
	w.must(w.stop())
	w.bot = New(w.config)
	w.run()
}

func (w *world) run() {
	ctx, cancel := context.WithCancel(w.Context())
	bot, ended := w.bot, make(chan error, 1)
	go func() { ended <- bot.Run(ctx, w.in); close(ended) }()
	w.stop = func() error { cancel(); return <-ended }
	synctest.Wait()
}

// heard takes the events that have been accepted so far.
func (w *world) heard() (events []bridge.Event) {
	synctest.Wait()
	w.in.locked(func() { events, w.in.events = w.in.events, nil })
	return events
}

func (w *world) hears(want ...string) {
	w.Helper()
	var got []string
	for _, e := range w.heard() {
		got = append(got, e.Text)
	}
	if !slices.Equal(got, want) {
		w.Fatalf("heard %.60q, want %.60q", got, want)
	}
}

func (w *world) logged(text string) (found bool) {
	w.in.locked(func() { found = strings.Contains(w.in.log.String(), text) })
	return found
}

func (w *world) send(to bridge.Address, m bridge.Message) string {
	w.Helper()
	id, err := w.bot.Send(w.Context(), to, m)
	w.must(err)
	return id
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) expect(ok bool, format string, args ...any) {
	w.Helper()
	if !ok {
		w.Fatalf(format, args...)
	}
}

func (w *world) failsWith(err error, text string) {
	w.Helper()
	w.expect(err != nil && strings.Contains(err.Error(), text), "the error is %v, want one with %q", err, text)
	w.expect(!strings.Contains(err.Error(), telegramtest.Token), "the token is in %v", err)
}

func (w *world) lastCall(method string) map[string]string {
	w.Helper()
	calls := w.Calls(method)
	w.expect(len(calls) > 0, "no call of %s", method)
	return calls[len(calls)-1].Params
}

func card(text string) bridge.Message {
	return bridge.Message{Text: text, Ring: true, Buttons: [][]bridge.Button{{
		{Label: "Approve", Data: "a", Style: bridge.Positive}, {Label: "Deny", Data: "d", Style: bridge.Negative},
	}}}
}
