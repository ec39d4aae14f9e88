package hub_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/cmd/sayso/backup"
)

// A vault is a world whose store is on the disk, so that it can be backed up.
type vault struct {
	*hubtest.World
	dir string
}

func onDisk(w *hubtest.World) *vault {
	v := &vault{w, w.TempDir()}
	w.MoveTo(store.Open(v.dir))
	return v
}

func (v *vault) backUp() string {
	v.Pass(10 * time.Second)
	path := filepath.Join(v.TempDir(), "backup")
	_, err := backup.Write(v.Context(), path, backup.Source{DataDir: v.dir})
	v.Must(err)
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
	v.Pass(10 * time.Second)
	v.Stop()
	v.Must(v.Disk.Close())
	if where != overTheOld {
		v.dir = v.TempDir()
	}
	switch where {
	case overANew:
		db, err := store.Open(v.dir)
		v.Must(err)
		v.Must(db.Close())
	case overDamaged:
		v.Must(os.WriteFile(filepath.Join(v.dir, store.FileName), bytes.Repeat([]byte("x"), 8192), 0o600))
	}
	saved, err := backup.Open(v.Context(), path)
	v.Must(err)
	lines, err := saved.Restore(v.Context(), backup.Target{DataDir: v.dir, Replace: true})
	v.Must(err)
	v.Disk.Store, err = store.Open(v.dir)
	v.Must(err)
	v.Start()
	v.Pass(time.Minute)
	return strings.Join(lines, "\n")
}

func afterEachRestore(t *testing.T, test func(v *vault, where string)) {
	for _, where := range []string{overTheOld, onNothing} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			hubtest.OnBoth(t, func(w *hubtest.World) { test(onDisk(w), where) })
		})
	}
}

func TestARestoredRunEndsAndItsRetryAsks(t *testing.T) {
	afterEachRestore(t, func(v *vault, where string) {
		v.Me.Say("/policy high-risk")
		v.Script("order", model.After(time.Minute, model.Pays()), model.Says("Ordered."))
		v.Script("and tell the user.]", model.Pays(), model.Says("Ordered again."))
		v.Me.Say("order")
		saved := v.backUp()
		v.Pass(time.Minute)
		v.Me.Sees("Ordered.")
		v.Script("later", model.Pays(), model.Says("Paid later."))
		v.Me.Ask("later", "Paid later.")

		v.restore(saved, where)
		hubtest.Equal(v.World, "payments", v.Paid.Load(), 2)
		v.Me.Tap(v.Me.Offered("Retry"), "Retry")
		v.Crash()
		card := v.Me.Offered("Approve")
		hubtest.Equal(v.World, "buttons", strings.Join(card.Labels, " "), "Approve Deny")
		hubtest.Equal(v.World, "payments", v.Paid.Load(), 2)
		v.Me.Tap(card, "Approve")
		v.Me.Sees("Ordered again.")
		v.Script("once more", model.Pays(), model.Says("Paid unasked."))
		v.Me.Ask("once more", "Paid unasked.")
	})
}

func TestARestoreClosesCardsQueuesAndJobs(t *testing.T) {
	afterEachRestore(t, func(v *vault, where string) {
		jobs := v.WithLauncher()
		v.Script("order", model.Launches(time.Hour), model.Spawns("pay up"), model.Says("Ordered."))
		v.Script("pay up", model.After(20*time.Second, model.Pays()))
		v.Me.Say("order")
		v.Pass(5 * time.Second)
		v.Me.Say("and a drink")
		card := v.Me.Offered("Approve")
		saved := v.backUp()
		v.Me.Tap(card, "Approve")
		v.Me.Rests()
		asked := len(v.Asked())

		v.restore(saved, where)
		v.Has(v.Me.Tap(card, "Approve"), "already answered")
		v.Has(v.Me.Text(), "Closed by a restore", "have not started it again")
		v.Me.Offered("Retry")
		hubtest.Equal(v.World, "model calls", len(v.Asked()), asked)
		hubtest.Equal(v.World, "actions", v.Paid.Load()+jobs.Started.Load(), 2)

		v.Me.Say("/policy high-risk") // A message may take the old request up too.
		v.Script("go on", model.Pays())
		v.Me.Card("go on")
		v.Has(model.Prompt(v.LastRequest()), "and a drink", "outcome is unknown", "restored from a backup")
		v.Lacks(model.Prompt(v.LastRequest()), "Not run")
	})
}

func TestARestoreRepeatsNoTaskAndNoPost(t *testing.T) {
	afterEachRestore(t, func(v *vault, where string) {
		var down atomic.Bool
		v.BeforeSend(func(context.Context, bridge.Message) error {
			if down.Load() {
				return errors.New("down")
			}
			return nil
		})
		v.Me.Say("/policy high-risk")
		v.Script("pay up", model.Pays(), model.Says("Paid up."))
		for i, when := range []string{`"when":"1h"`, `"cron":"0 14 * * *"`, `"when":"10h"`} {
			cue := "plan " + string(rune('a'+i))
			v.Script(cue, model.Calls("set_reminder", `{"text":"pay up","task":true,`+when+`}`),
				model.Says("Did "+cue))
			v.Me.Tap(v.Me.Card(cue), "Approve")
			v.Me.Sees("Did " + cue)
		}
		down.Store(true)
		v.Me.Say("hello")
		saved := v.backUp()
		down.Store(false)
		v.Pass(3 * time.Hour)
		hubtest.Equal(v.World, "payments", v.Paid.Load(), 2)

		v.restore(saved, where)
		hubtest.Equal(v.World, "payments", v.Paid.Load(), 2)
		hubtest.Equal(v.World, "answers", v.Me.Count("echo: hello"), 1)
		if where == onNothing {
			hubtest.Equal(v.World, "tasks in doubt", v.Me.Count("may have been done"), 2)
			v.Me.Tap(v.Me.Offered("Retry"), "Retry")
			v.Me.Tap(v.Me.Offered("Approve"), "Deny")
		}
		v.Pass(24 * time.Hour)
		hubtest.Equal(v.World, "payments by the next day", v.Paid.Load(), 4)
	})
}

func TestARestoreLetsNobodyBackIn(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		v := onDisk(w)
		w.Me.Ask("hello", "echo: hello")
		older := v.backUp()
		member, code := w.Admit(hubtest.Relative, "member"), w.Me.Invitation("member")
		w.Script("order", model.Writes("a.txt", "a"), model.Says("Ordered."))
		w.Me.Tap(w.Me.Card("order"), "Always")
		address := w.NewTrigger(hubtest.CITrigger)
		saved := v.backUp()
		w.Expel()
		w.Me.Press(w.Me.Ask("/people", "People"), "/remove invitations")
		w.Me.Tap(w.Me.Ask("/reminders", "Reminders"), "Cancel 1")
		w.Me.Tap(w.Me.Ask("/policy", "standing grant"), "Revoke")

		v.restore(older, overTheOld) // which knows nothing of them, and must not hide the database that does
		v.restore(saved, overTheOld)
		member.IsShutOut()
		w.ChatOf(hubtest.Friend).Say(code)
		w.ChatOf(hubtest.Friend).IsShutOut()
		hubtest.Equal(w, "a call", w.Hook(address, "{}"), http.StatusNotFound)
		w.Script("another", model.Writes("b.txt", "b"), model.Says("Wrote another."))
		w.Me.Tap(w.Me.Card("another"), "Always")

		v.restore(v.backUp(), overTheOld)
		w.Script("a third", model.Writes("c.txt", "c"), model.Says("The grant holds."))
		w.Me.Ask("a third", "The grant holds.")
	})
}

func TestAnEarlierDatabaseRemovesNobody(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		v := onDisk(w)
		w.Me.Ask("hello", "echo: hello")
		older := v.backUp()
		member := w.Admit(hubtest.Relative, "member")
		saved := v.backUp()
		v.restore(older, onNothing)
		v.restore(saved, overTheOld)
		member.Ask("still here", "echo: still here")
	})
}

func TestARestoreThatCannotKnowKeepsPeopleAndNamesThem(t *testing.T) {
	for _, where := range []string{onNothing, overANew, overDamaged} {
		hubtest.OnTelegram(t, func(w *hubtest.World) {
			v := onDisk(w)
			member, code := w.Admit(hubtest.Relative, "member"), w.Me.Invitation("member")
			address := w.NewTrigger(hubtest.CITrigger)
			w.Has(v.restore(v.backUp(), where), "invitations are cancelled", ", member)", "\n  ci")
			member.Ask("hello", "echo: hello")
			w.ChatOf(hubtest.Friend).Say(code)
			w.ChatOf(hubtest.Friend).IsShutOut()
			w.Script("explain the build", model.Says("It broke."))
			hubtest.Equal(w, "a call", w.Hook(address, "{}"), http.StatusAccepted)
			w.Me.Sees("It broke.")
		})
	}
}
