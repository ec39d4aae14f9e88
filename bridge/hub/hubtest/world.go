// Package hubtest runs a whole Sayso for a test: the real hub, agent, store, file tools and platform code, between
// a stand-in for Telegram or Discord and a scripted model, on a simulated clock. A test acts as people do:
//
//	hubtest.OnBoth(t, func(w *hubtest.World) {
//		w.Script("edit", model.Writes("list.txt", "eggs"), model.Says("Changed."))
//		card := w.Me.Card("edit")
//		w.Crash()
//		w.Me.Tap(card, "Approve")
//		w.Me.Sees("Changed.")
//		hubtest.Equal(w, "the file", w.File("list.txt"), "eggs")
//	})
//
// Only wiring.go knows how the product is put together.
package hubtest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/logtest"
)

// APIKey is one of the secrets of every world.
const APIKey = "sk-a-key-that-must-stay-hidden"

// The server's time zone shows in what Sayso writes, and cannot be changed safely once tests are running.
// It is not time.UTC itself, so that code can still tell that zone from the server's.
func init() { time.Local = time.FixedZone("UTC", 0) }

// A World is a whole Sayso in a synctest bubble. Its clock starts on Friday 12 March 2027, at noon UTC.
type World struct {
	*testing.T
	*model.Provider
	Settings

	// One of the two stand-ins is nil.
	Telegram *telegramtest.Server
	Discord  *discordtest.Server
	// Me is the owner's private chat.
	Me Chat

	Disk *Disk
	// Workspace is the folder that the owners share, and MemberFolders holds one for each member's chat.
	Workspace, MemberFolders string
	Logs                     logtest.Buffer
	// Paid counts the runs of the tool "pay".
	Paid atomic.Int64

	data   string // the folder beside the database
	hub    *hub.Hub
	cancel context.CancelFunc
	done   chan struct{}
}

// OnTelegram runs a test in a new world on Telegram.
func OnTelegram(t *testing.T, test func(*World)) {
	run(t, test, func(w *World) (refusals func() []string) {
		w.Telegram = telegramtest.New(w.T)
		return w.Telegram.Refusals
	})
}

// OnDiscord runs a test in a new world on Discord.
func OnDiscord(t *testing.T, test func(*World)) {
	run(t, test, func(w *World) (refusals func() []string) {
		w.Discord = discordtest.NewInMemory(w.T)
		return w.Discord.Refusals
	})
}

// OnBoth runs a test once on each platform.
func OnBoth(t *testing.T, test func(*World)) {
	t.Run("telegram", func(t *testing.T) { OnTelegram(t, test) })
	t.Run("discord", func(t *testing.T) { OnDiscord(t, test) })
}

func run(t *testing.T, test func(*World), addPlatform func(*World) (refusals func() []string)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 3, 12, 12, 0, 0, 0, time.UTC)))
		w := &World{T: t, Provider: model.New(t), Settings: defaults(),
			Workspace: t.TempDir(), data: t.TempDir()}
		w.MemberFolders = filepath.Join(w.data, "workspaces")
		db, err := store.OpenVolatile()
		w.Must(err)
		w.Disk = &Disk{Store: db}
		refusals := addPlatform(w)
		w.Me = w.ChatOf(Owner)
		defer func() {
			w.Stop()
			w.Must(w.Disk.Close())
			w.checkRefusals(refusals())
			if t.Failed() {
				t.Log(w.Logs.String())
			}
		}()
		w.Start()
		test(w)
	})
}

// checkRefusals fails the test for each request that the platform would not take.
func (w *World) checkRefusals(refusals []string) {
	for _, refusal := range refusals {
		// A crash may repeat a deletion, and only trying shows that a question which opened a reply cannot be edited.
		if !strings.Contains(refusal, "to delete not found") && !strings.Contains(refusal, "can't be edited") {
			w.Errorf("the platform refused: %s", refusal)
		}
	}
}

// Start starts Sayso with the world's Settings, and returns once it receives.
func (w *World) Start() {
	time.Sleep(time.Millisecond)
	ctx, cancel := context.WithCancel(context.Background())
	w.Disk.boot(cancel)
	h, done := w.open(ctx), make(chan struct{})
	w.hub, w.cancel, w.done = h, cancel, done
	go func() {
		defer close(done)
		defer h.Close()
		if err := h.Run(ctx); err != nil {
			w.Error(err)
		}
	}()
	synctest.Wait()
	if w.Discord != nil {
		w.Discord.Until("the gateway is connected", func() bool { return w.Health() == nil })
	}
}

// Stop is an orderly shutdown.
func (w *World) Stop() {
	w.cancel()
	<-w.done
}

// Kill ends Sayso at once: nothing more reaches the disk.
func (w *World) Kill() {
	w.Disk.Die()
	<-w.done
}

// Restart is Stop and then Start.
func (w *World) Restart() {
	w.Stop()
	w.Start()
}

// Crash is Kill and then Start.
func (w *World) Crash() {
	w.Kill()
	w.Start()
}

// IsDown reports whether Sayso has ended, as it does by itself after Disk.CrashAt.
func (w *World) IsDown() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

// Pass lets time go by, and everything come to rest.
func (*World) Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Put writes a file in the owners' workspace.
func (w *World) Put(name, content string) {
	w.Helper()
	w.PutIn(w.Workspace, name, content)
}

// PutIn writes a file below any folder, and makes the folders on the way.
func (w *World) PutIn(dir, name, content string) {
	w.Helper()
	path := filepath.Join(dir, name)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.Must(os.WriteFile(path, []byte(content), 0o600))
}

// File returns the content of a file in the owners' workspace, or "" if it is not there.
func (w *World) File(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.Workspace, name))
	return string(data)
}
