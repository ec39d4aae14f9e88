package hub_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
)

// A sendHook is a platform whose sends pass through a function first, which may delay or fail them.
type sendHook struct {
	bridge.Platform
	before func(context.Context, bridge.Message) error
}

func (h sendHook) Send(ctx context.Context, to bridge.Address, m bridge.Message) (string, error) {
	if err := h.before(ctx, m); err != nil {
		return "", err
	}
	return h.Platform.Send(ctx, to, m)
}

func (w *world) beforeSend(before func(context.Context, bridge.Message) error) {
	w.wrap = func(p bridge.Platform) bridge.Platform { return sendHook{p, before} }
	w.restart()
}

// delayed holds up the messages that match.
func delayed(d time.Duration, match func(bridge.Message) bool) func(context.Context, bridge.Message) error {
	return func(ctx context.Context, m bridge.Message) error {
		if !match(m) {
			return nil
		}
		return wait.Sleep(ctx, d)
	}
}

func rings(m bridge.Message) bool  { return m.Ring }
func isFile(m bridge.Message) bool { return m.File != nil }

func TestOnlyWhatWasWrittenAfterACardAnswersIt(t *testing.T) {
	for name, c := range map[string]struct {
		call   turn
		button string
	}{"a card": {pay(), "Approve"}, "a question": {calls("ask_user", `{"question":"Which?","options":["red"]}`), "red"}} {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", with a restart: ", restarts), func(t *testing.T) {
				onBoth(t, func(w *world) {
					w.beforeSend(delayed(20*time.Second, rings))
					w.script("go", c.call)
					w.me.say("go")
					pass(10 * time.Second)
					if restarts { // the card and the message then cross
						w.kill()
						w.me.say("hello?")
						w.wrap = nil
						w.start()
					} else {
						w.me.say("hello?")
					}
					pass(time.Minute)
					w.me.tap(w.me.offered(c.button), c.button)
					w.me.sees("echo: hello?")
					w.lacks(w.heard(), "denied", "answered: hello?")
				})
			})
		}
	}
}

func TestABareYesPointsToTheButton(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("pay up", pay())
		w.me.card("pay up")
		pass(time.Second)
		for _, text := range []string{"yes", "OK!", "👍"} {
			w.me.ask(text, "Tap the button")
		}
		w.me.send("voice", "v.ogg", "OggSGo ahead.", "")
		pass(10 * time.Second)
		equal(w, "hints", w.me.count("Tap the button"), 4)
		equal(w, "payments", w.paid.Load(), 0)
		w.me.tap(w.me.offered("Approve"), "Approve")
		w.me.sees("echo: Paid.")
	})
}

func TestWhatAFilterRefusesIsExplained(t *testing.T) {
	onBoth(t, func(w *world) {
		w.me.act(func() { w.tg.Set(telegramtest.Settings{Filter: "darn"}) }, func() { w.dc.Set(discordtest.Settings{Filter: "darn"}) })
		w.me.ask("darn", "A message of mine was refused")
		w.script("edit", write("a.txt", "darn"))
		w.me.ask("edit", "that request did not run")
		w.me.ask("/status", "Idle")
		w.me.rests()
		equal(w, "the file", w.file("a.txt"), "")
	})
}

func TestACardSpellsOutWhatAPlatformWouldDrop(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("edit", write("run.sh", "echo hi \u030a# ; touch x\n\tindented\n"))
		w.has(w.me.card("edit").text, "+echo hi ⟨U+030A⟩# ; touch x\n+⇥   indented")
	})
}

func TestAScheduleCardListsItsNextTimes(t *testing.T) {
	onBoth(t, func(w *world) {
		for _, c := range [][2]string{
			{`"when":"7:00"`, "Due Sat 13 Mar 07:00 UTC\nThat is the server's time zone"},
			{`"cron":"0 9 * * 7"`, "on Sun. Next:\nSun 14 Mar 09:00 UTC"},
			{`"cron":"0 9 13-14 * 1"`, "on Mon, and also on day 13-14 of the month. Next:\nSat 13 Mar 09:00 UTC\nSun 14 Mar 09:00 UTC\nMon 15 Mar 09:00 UTC"},
		} {
			w.script("plan", calls("set_reminder", `{"text":"look","task":true,`+c[0]+`}`))
			card := w.me.card("plan")
			w.has(card.text, c[1])
			w.me.tap(card, "Deny")
			w.me.rests()
		}
	})
}

func TestAVeryLongAnswerComesAsItsStartAndAFile(t *testing.T) {
	onBoth(t, func(w *world) {
		text := strings.Repeat("round and round it goes. ", 1600) + "The end."
		w.script("loop", answer(text))
		w.me.say("loop")
		equal(w, "the file is the whole answer", w.me.receives("answer.md").content == text, true)
		equal(w, "messages", len(w.me.messages()), 3)
	})
}

func TestStopAndNewDropWhatIsUnsent(t *testing.T) {
	for _, command := range []string{"/stop", "/new"} {
		t.Run(command, func(t *testing.T) {
			onBoth(t, func(w *world) {
				w.beforeSend(delayed(time.Hour, func(m bridge.Message) bool { return isFile(m) || strings.Contains(m.Text, "The end.") }))
				w.put("big.bin", "content")
				w.script("send", calls("send_file", `{"path":"big.bin"}`), answer("There."))
				w.script("long", answer(strings.Repeat("word ", 1000)+"The end."))
				for _, request := range []string{"send", "long"} {
					w.me.say(request)
					pass(time.Minute)
					began := time.Now()
					w.me.ask(command, "Stopped.")
					equal(w, "it took effect at once", time.Since(began) < 3*time.Second, true)
				}
				pass(2 * time.Hour)
				w.lacks(fmt.Sprint(w.me.messages())+w.me.text(), "big.bin", "The end.")
			})
		})
	}
}

func TestASlowUploadIsLeftToFinish(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.beforeSend(delayed(20*time.Minute, isFile))
		w.put("big.bin", "content")
		w.script("send", calls("send_file", `{"path":"big.bin"}`))
		w.me.say("send")
		w.private(partner).ask("hello", "echo: hello")
		pass(20 * time.Minute)
		equal(w, "the file", w.me.receives("big.bin").content, "content")
	})
}

func TestGuestsShareAPartOfTheRuns(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("work", slow(time.Hour, answer("Worked.")))
		for topic := range int64(10) {
			w.group(topic+10, visitor).say("work")
		}
		working, queued := w.bridge.Runs()
		equal(w, "of 8 runs, those at work and queued", [2]int{working, queued}, [2]int{2, 8})
		w.me.say("hello")
		w.has(w.me.text(), "echo: hello")
	})
}

func TestAReadOnlyDiskRefusesMoreFilesThanFitInMemory(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.beforeSend(delayed(time.Hour, isFile))
		other := w.private(partner)
		other.ask("the code is 1234", "echo:")
		w.put("small.bin", strings.Repeat("x", 4<<20))
		w.put("big.bin", "")
		must(w.T, os.Truncate(filepath.Join(w.workspace, "big.bin"), 47<<20))
		w.script("send", calls("send_file", `{"path":"small.bin"}`), calls("send_file", `{"path":"big.bin"}`))
		w.me.say("send")
		pass(time.Minute)
		w.has(w.heard(), "memory has room for only 46 MB more")
		other.ask("hello", "echo: hello")
		w.has(w.heard(), "1234")
	})
}

// moveTo restarts the world on another store.
func (w *world) moveTo(db *store.Store, err error) {
	must(w.T, err)
	w.stop()
	must(w.T, w.disk.Close())
	w.disk.Store = db
	w.start()
}

func TestAChatIsToldWhenItIsForgotten(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.me.ask("the code is 1234", "echo:")
		// A store in memory that runs short drops a chat's journal, and keeps the chat.
		kept, err := w.disk.Chat("telegram:1")
		must(w.T, err)
		w.moveTo(store.OpenVolatile())
		must(w.T, w.disk.Commit(record.Change{Key: "telegram:1", Chat: &kept}))
		w.me.ask("one", "echo: one")
		w.me.ask("two", "echo: two")
		equal(w, "notices", w.me.count("I have forgotten our earlier conversation"), 1)
	})
}

// A trickle is a platform whose downloads come in two halves, with a call between them.
type trickle struct {
	bridge.Platform
	between func()
}

func (t trickle) Read([]byte) (int, error) {
	t.between()
	return 0, io.EOF
}

const halfDownload = 1 << 20

func (t trickle) Download(context.Context, string) (io.ReadCloser, error) {
	half := strings.Repeat("x", halfDownload)
	return io.NopCloser(io.MultiReader(strings.NewReader(half), t, strings.NewReader(half))), nil
}

func TestFilesAreStreamedInAndOut(t *testing.T) {
	onBoth(t, func(w *world) {
		var onDisk int64
		var held int
		w.wrap = func(p bridge.Platform) bridge.Platform {
			return trickle{sendHook{p, func(_ context.Context, m bridge.Message) error {
				if isFile(m) {
					held += len(m.File.Data)
				}
				return nil
			}}, func() {
				_ = filepath.Walk(w.workspace, func(_ string, info fs.FileInfo, err error) error {
					if err == nil && !info.IsDir() {
						onDisk += info.Size()
					}
					return err
				})
			}}
		}
		w.moveTo(store.Open(w.TempDir()))
		w.me.send("document", "big.bin", "x", "")
		w.me.sees("saved as inbox/big.bin, 2 MB")
		w.script("send", calls("send_file", `{"path":"inbox/big.bin"}`))
		w.me.say("send")
		equal(w, "bytes sent", len(w.me.receives("big.bin").content), 2*halfDownload)
		w.stop()
		equal(w, "bytes on disk halfway through the download", onDisk, halfDownload)
		equal(w, "bytes in memory for the upload", held, 0)
	})
}

func TestADownloadIsTriedAgainUnlessItIsRefused(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.tg.FailNext("getFile", telegramtest.BadRequest("wrong file_id or the file is temporarily unavailable"), &telegramtest.Fault{Code: http.StatusBadGateway})
		w.me.send("document", "a.txt", "a", "")
		w.me.sees("saved as inbox/a.txt")
		w.tg.FailNext("getFile", telegramtest.BadRequest("invalid file_id"))
		w.me.send("document", "b.txt", "b", "")
		w.me.sees("will not hand it over")
		equal(w, "attempts", len(w.tg.Calls("getFile")), 3+1)
	})
}

func TestShortTextBesideACallStaysAndDoesNotRing(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("when", func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
			reply, err := slow(3*time.Second, calls("get_time", "{}"))(ctx, emit)
			reply.Text = "It is 42. Let me check the time."
			return reply, err
		}, answer("Noon."))
		w.me.ask("when", "Noon.")
		w.me.rests()
		equal(w, "it rings", w.me.sees("It is 42.").rings, false)
	})
}
