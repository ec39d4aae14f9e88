package hub_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/cmd/sayso/backup"
)

// A vault is a world whose store is on the disk, so that it can be backed up.
type vault struct {
	*world
	dir string
}

func (w *world) onDisk() *vault {
	v := &vault{w, w.TempDir()}
	w.moveTo(store.Open(v.dir))
	return v
}

func (v *vault) backUp() string {
	pass(10 * time.Second)
	path := filepath.Join(v.TempDir(), "backup")
	_, err := backup.Write(v.Context(), path, backup.Source{DataDir: v.dir})
	must(v.T, err)
	return path
}

// The places that a backup can be restored to.
const (
	overTheOld  = "over the old database"
	overANew    = "over a new database"
	overDamaged = "over a damaged database"
	onNothing   = "on an empty disk"
)

func (v *vault) restore(path, where string) (notes string) {
	pass(10 * time.Second)
	v.stop()
	must(v.T, v.disk.Close())
	if where != overTheOld {
		v.dir = v.TempDir()
	}
	switch where {
	case overANew:
		db, err := store.Open(v.dir)
		must(v.T, err)
		must(v.T, db.Close())
	case overDamaged:
		must(v.T, os.WriteFile(filepath.Join(v.dir, store.FileName), bytes.Repeat([]byte("x"), 8192), 0o600))
	}
	saved, err := backup.Open(v.Context(), path)
	must(v.T, err)
	lines, err := saved.Restore(v.Context(), backup.Target{DataDir: v.dir, Replace: true})
	must(v.T, err)
	v.disk.Store, err = store.Open(v.dir)
	must(v.T, err)
	v.start()
	pass(time.Minute)
	return strings.Join(lines, "\n")
}

func afterEachRestore(t *testing.T, test func(v *vault, where string)) {
	for _, where := range []string{overTheOld, onNothing} {
		t.Run(where, func(t *testing.T) { onBoth(t, func(w *world) { test(w.onDisk(), where) }) })
	}
}

func TestARestoredRunEndsAndItsRetryAsks(t *testing.T) {
	afterEachRestore(t, func(v *vault, where string) {
		v.me.say("/policy high-risk")
		v.script("order", slow(time.Minute, pay()), answer("Ordered."))
		v.script("and tell the user.]", pay(), answer("Ordered again."))
		v.me.say("order")
		saved := v.backUp()
		pass(time.Minute)
		v.me.sees("Ordered.")
		v.script("later", pay(), answer("Paid later."))
		v.me.ask("later", "Paid later.")

		v.restore(saved, where)
		equal(v.world, "payments", v.paid.Load(), 2)
		v.me.tap(v.me.offered("Retry"), "Retry")
		v.crash()
		card := v.me.offered("Approve")
		equal(v.world, "buttons", strings.Join(card.labels, " "), "Approve Deny")
		equal(v.world, "payments", v.paid.Load(), 2)
		v.me.tap(card, "Approve")
		v.me.sees("Ordered again.")
		v.script("once more", pay(), answer("Paid unasked."))
		v.me.ask("once more", "Paid unasked.")
	})
}

func TestARestoreClosesCardsQueuesAndJobs(t *testing.T) {
	afterEachRestore(t, func(v *vault, where string) {
		jobs := v.withLauncher()
		v.script("order", launch(time.Hour), spawn("pay up"), answer("Ordered."))
		v.script("pay up", slow(20*time.Second, pay()))
		v.me.say("order")
		pass(5 * time.Second)
		v.me.say("and a drink")
		card := v.me.offered("Approve")
		saved := v.backUp()
		v.me.tap(card, "Approve")
		v.me.rests()
		asked := len(v.asked())

		v.restore(saved, where)
		v.has(v.me.tap(card, "Approve"), "already answered")
		v.has(v.me.text(), "Closed by a restore", "have not started it again")
		v.me.offered("Retry")
		equal(v.world, "model calls", len(v.asked()), asked)
		equal(v.world, "actions", v.paid.Load()+jobs.started.Load(), 2)

		v.me.say("/policy high-risk") // A message may take the old request up too.
		v.script("go on", pay())
		v.me.card("go on")
		v.has(wholePrompt(v.lastRequest()), "and a drink", "outcome is unknown", "restored from a backup")
		v.lacks(wholePrompt(v.lastRequest()), "Not run")
	})
}

func TestARestoreRepeatsNoTaskAndNoPost(t *testing.T) {
	afterEachRestore(t, func(v *vault, where string) {
		var down atomic.Bool
		v.beforeSend(func(context.Context, bridge.Message) error {
			if down.Load() {
				return errors.New("down")
			}
			return nil
		})
		v.me.say("/policy high-risk")
		v.script("pay up", pay(), answer("Paid up."))
		for i, when := range []string{`"when":"1h"`, `"cron":"0 14 * * *"`, `"when":"10h"`} {
			cue := "plan " + string(rune('a'+i))
			v.script(cue, calls("set_reminder", `{"text":"pay up","task":true,`+when+`}`), answer("Did "+cue))
			v.me.tap(v.me.card(cue), "Approve")
			v.me.sees("Did " + cue)
		}
		down.Store(true)
		v.me.say("hello")
		saved := v.backUp()
		down.Store(false)
		pass(3 * time.Hour)
		equal(v.world, "payments", v.paid.Load(), 2)

		v.restore(saved, where)
		equal(v.world, "payments", v.paid.Load(), 2)
		equal(v.world, "answers", v.me.count("echo: hello"), 1)
		if where == onNothing {
			equal(v.world, "tasks in doubt", v.me.count("may have been done"), 2)
			v.me.tap(v.me.offered("Retry"), "Retry")
			v.me.tap(v.me.offered("Approve"), "Deny")
		}
		pass(24 * time.Hour)
		equal(v.world, "payments by the next day", v.paid.Load(), 4)
	})
}

func TestARestoreLetsNobodyBackIn(t *testing.T) {
	onTelegram(t, func(w *world) {
		v := w.onDisk()
		w.me.ask("hello", "echo: hello")
		older := v.backUp()
		member, code := w.admit(relative, "member"), w.me.invitation("member")
		w.script("order", write("a.txt", "a"), answer("Ordered."))
		w.me.tap(w.me.card("order"), "Always")
		address := w.newTrigger(ciTrigger)
		saved := v.backUp()
		w.expel()
		w.me.press(w.me.ask("/people", "People"), "/remove invitations")
		w.me.tap(w.me.ask("/reminders", "Reminders"), "Cancel 1")
		w.me.tap(w.me.ask("/policy", "standing grant"), "Revoke")

		v.restore(older, overTheOld) // which knows nothing of them, and must not hide the database that does
		v.restore(saved, overTheOld)
		member.isShutOut()
		w.chatOf(friend).say(code)
		w.chatOf(friend).isShutOut()
		equal(w, "a call", w.hook(address, "{}"), http.StatusNotFound)
		w.script("another", write("b.txt", "b"), answer("Wrote another."))
		w.me.tap(w.me.card("another"), "Always")

		v.restore(v.backUp(), overTheOld)
		w.script("a third", write("c.txt", "c"), answer("The grant holds."))
		w.me.ask("a third", "The grant holds.")
	})
}

func TestAnEarlierDatabaseRemovesNobody(t *testing.T) {
	onTelegram(t, func(w *world) {
		v := w.onDisk()
		w.me.ask("hello", "echo: hello")
		older := v.backUp()
		member := w.admit(relative, "member")
		saved := v.backUp()
		v.restore(older, onNothing)
		v.restore(saved, overTheOld)
		member.ask("still here", "echo: still here")
	})
}

func TestARestoreThatCannotKnowKeepsPeopleAndNamesThem(t *testing.T) {
	for _, where := range []string{onNothing, overANew, overDamaged} {
		onTelegram(t, func(w *world) {
			v := w.onDisk()
			member, code := w.admit(relative, "member"), w.me.invitation("member")
			address := w.newTrigger(ciTrigger)
			w.has(v.restore(v.backUp(), where), "invitations are cancelled", ", member)", "\n  ci")
			member.ask("hello", "echo: hello")
			w.chatOf(friend).say(code)
			w.chatOf(friend).isShutOut()
			w.script("explain the build", answer("It broke."))
			equal(w, "a call", w.hook(address, "{}"), http.StatusAccepted)
			w.me.sees("It broke.")
		})
	}
}

func TestNoBackupAndNoPackedKeyIsSent(t *testing.T) {
	onTelegram(t, func(w *world) {
		saved, err := os.ReadFile(w.onDisk().backUp())
		must(t, err)
		zipped := func(content string) string {
			var out strings.Builder
			archive := zip.NewWriter(&out)
			file, err := archive.Create("a")
			must(t, err)
			_, err = io.WriteString(file, strings.Repeat(content, 3))
			must(t, errors.Join(err, archive.Close()))
			return out.String()
		}
		for name, c := range map[string][2]string{
			"holiday.jpg": {string(saved), "a backup of Sayso"}, "b.zip": {zipped(string(saved)), "a backup of Sayso"},
			"letter.docx": {zipped("key: " + apiKey), "one of Sayso's secrets"}, "plain.zip": {zipped("hello"), "Sent."},
		} {
			w.put(name, c[0])
			w.script(name, calls("send_file", `{"path":"`+name+`"}`), answer("Tried "+name))
			w.me.ask(name, "Tried "+name)
			messages := w.lastRequest().Messages
			w.has(messages[len(messages)-1].Text, c[1])
		}
	})
}
