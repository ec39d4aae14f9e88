package discord

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/internal/logtest"
)

const alice, mallory = "1001", "6666"

// inbox admits everyone but mallory, unless she is invited. Unlike the hub it keeps repeats, so that tests see them.
type inbox struct {
	code string // set before the bot starts

	mu      sync.Mutex
	events  []bridge.Event
	stored  map[string]string
	before  func() error // runs first in Accept
	suggest func(bridge.Event) []string

	listens bool // the talk of one place is wanted
}

func (in *inbox) Accept(events ...bridge.Event) error {
	in.mu.Lock()
	before := in.before
	in.mu.Unlock()
	if before != nil {
		if err := before(); err != nil {
			return err
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, e := range events {
		if in.Admits(e) || e.Tap != nil {
			in.events = append(in.events, e)
		}
	}
	return nil
}

func (in *inbox) onAccept(before func() error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.before = before
}

func (*inbox) Admits(e bridge.Event) bool {
	return e.From.ID != mallory || e.Command == "start" && e.Text == "INVITED"
}

func (in *inbox) PairingCode() string { return in.code }

func (in *inbox) Suggest(_ context.Context, e bridge.Event) []string {
	in.mu.Lock()
	suggest := in.suggest
	in.mu.Unlock()
	return suggest(e)
}

func (*inbox) Commands() []bridge.Command {
	return []bridge.Command{
		{Name: "new", Description: "Start afresh"},
		{Name: "start", Description: strings.Repeat("Pair. ", 30), Argument: "CODE"},
		{Name: "model", Description: "Pick a model", Argument: "provider/model", Suggests: true},
		{Name: "memory", Description: "List notes", Personal: true},
	}
}

func (in *inbox) Remember(key, value string) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.stored[key] = value; value == "" {
		delete(in.stored, key)
	}
	return nil
}

func (in *inbox) Recall() (map[string]string, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return maps.Clone(in.stored), nil
}

func (in *inbox) all() []bridge.Event {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.events)
}

func (in *inbox) Listens(at bridge.Address) bool {
	return in.listens && at.Chat == discordtest.ChannelID
}

// A world is a Bot between a stand-in Discord and an inbox, on a fake clock.
type world struct {
	*testing.T
	discord *discordtest.Server
	in      *inbox
	log     logtest.Buffer
	bot     *Bot
	stop    func()
	// provokes says that the test makes Discord refuse something.
	provokes bool
}

// offline runs a test in a world whose bot has not been started, and then audits all that it sent.
func offline(t *testing.T, test func(w *world)) {
	spec := loadSpec(t)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
		w := &world{T: t, discord: discordtest.NewInMemory(t), in: &inbox{stored: map[string]string{}}, stop: func() {}}
		w.bot = w.newBot(discordtest.Token)
		defer func() { w.stop(); w.audit(spec) }()
		test(w)
	})
}

func online(t *testing.T, test func(w *world)) {
	offline(t, func(w *world) { w.start(); test(w) })
}

func (w *world) newBot(token string) *Bot {
	return New(Config{
		Token: token, APIURL: w.discord.URL + "/", Client: w.discord.Client,
		Proxy: func(*http.Request) (*url.URL, error) { return nil, nil },
		Log:   slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
}

// launch runs a new Bot, as a new process would.
func (w *world) launch() {
	bot, done := w.newBot(discordtest.Token), make(chan error, 1)
	ctx, cancel := context.WithCancel(w.Context())
	go func() { done <- bot.Run(ctx, w.in) }()
	w.bot, w.stop = bot, sync.OnceFunc(func() {
		synctest.Wait()
		cancel()
		select {
		case err := <-done:
			if err != nil {
				w.Errorf("Run: %v", err)
			}
		case <-time.After(3 * time.Second):
			w.Error("Run outlasted its context by 3 s")
		}
	})
}

func (w *world) start() {
	w.launch()
	w.discord.Connected()
	synctest.Wait()
}

func (w *world) audit(spec *spec) {
	if refused := w.discord.Refusals(); len(refused) > 0 && !w.provokes {
		w.Errorf("Discord refused %q", refused)
	}
	w.discreet(w.log.String())
	for _, r := range w.discord.Requests() {
		if err := spec.check(r); err != nil {
			w.Errorf("%s %s breaks Discord's specification: %v\n%s", r.Method, r.Path, err, r.Body)
		}
		if bytes.Contains(r.Body, []byte(`"content"`)) &&
			!bytes.Contains(r.Body, []byte(`"allowed_mentions":{"parse":[]`)) {
			w.Errorf("%s %s could ping: %s", r.Method, r.Path, r.Body)
		}
	}
}

func (w *world) discreet(text string) {
	w.Helper()
	if strings.Contains(text, discordtest.Token) || strings.Contains(text, discordtest.TokenPrefix) {
		w.Errorf("a token leaked: %s", text)
	}
}

// event waits for the inbox to get the event with that id.
func (w *world) event(id string) (e bridge.Event) {
	w.Helper()
	w.discord.Until("event "+id+" is accepted", func() bool {
		for _, e = range w.in.all() {
			if e.ID == id {
				return true
			}
		}
		return false
	})
	return e
}

// got gives the bot time, and then wants the inbox to hold just these events, in this order.
func (w *world) got(ids ...string) {
	w.Helper()
	time.Sleep(20 * time.Second)
	var have []string
	for _, e := range w.in.all() {
		have = append(have, e.ID)
	}
	if !slices.Equal(have, ids) {
		w.Errorf("the inbox has %v, want %v\n%s", have, ids, &w.log)
	}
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
		w.Errorf(format, args...)
	}
}

// fail answers the next n requests whose method and path contain part with fault.
func (w *world) fail(part string, n int, fault discordtest.Fault) {
	var mu sync.Mutex
	w.discord.Break(func(r discordtest.Request) *discordtest.Fault {
		mu.Lock()
		defer mu.Unlock()
		if n == 0 || !strings.Contains(r.Method+" "+r.Path, part) {
			return nil
		}
		n--
		return &fault
	})
}

func (w *world) dm() (discordtest.Chat, bridge.Address) {
	chat := w.discord.DM(alice)
	return chat, bridge.Address{Platform: "discord", Chat: chat.ID, Private: true}
}

func (w *world) channel() (discordtest.Chat, bridge.Address) {
	return w.discord.Channel(alice), bridge.Address{Platform: "discord", Chat: discordtest.ChannelID}
}
