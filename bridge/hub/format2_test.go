package hub_test

import (
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/cmd/sayso/backup"
)

// inFormat2 stops Sayso, and returns a data folder as format 2 left it, with the rows of testdata/pending2.sql.
func inFormat2(w *hubtest.World) (dir string) {
	w.Stop()
	w.Must(w.Disk.Close())
	dir = w.TempDir()
	w.Must(os.CopyFS(dir, os.DirFS("testdata/beside")))
	database := databaseOf(w.T, 2, "testdata/format2.sql", "testdata/pending2.sql")
	w.Must(os.WriteFile(filepath.Join(dir, store.FileName), database, 0o600))
	w.Pass(time.Minute)
	return dir
}

// upgrade opens a data folder as the world's, and leaves Sayso stopped.
func upgrade(w *hubtest.World, dir string) {
	var err error
	w.Disk.Store, err = store.Open(dir)
	w.Must(err)
}

func TestEachUnreadArrivalOfFormat2IsHandledAsItsKind(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		upgrade(w, inFormat2(w))
		var kinds []record.ArrivalKind
		for _, chat := range []string{"telegram:-100:11", "telegram:2"} {
			unread, err := w.Disk.Arrivals(chat, 0, 10)
			w.Must(err)
			for _, a := range unread {
				kinds = append(kinds, a.Kind)
			}
		}
		want := []record.ArrivalKind{record.AlarmCancelled, record.SignedIn, record.AlarmDue,
			record.JobEnded, record.FromPerson, record.CardDelivered}
		if !slices.Equal(kinds, want) {
			w.Errorf("the kinds are %v, want %v", kinds, want)
		}

		w.Start()
		topic := w.Group(11, hubtest.Owner)
		topic.Sees("⏰ water the plants")
		topic.Sees("still there?")
		w.Has(model.Prompt(w.RequestFor("still there?")), "Background job J1 ended", "all is built")
		w.Private(hubtest.Partner).Sees("This chat refused a card")
		w.Pass(time.Minute)
		hubtest.Equal(w, "unread arrivals", w.Backlog().Arrivals, 0)
		w.Lacks(w.Logs.String(), "level=ERROR")
	})
}

func TestWhatFormat2KeptAmongItsTagsStillWorks(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		upgrade(w, inFormat2(w))
		w.Script("paint", nil, model.Says("Painted."))
		topic := w.Group(9, hubtest.Owner)
		card := oldCard(w, topic, "telegram:-100:9", "1")
		private, err := w.Disk.Value("private-chat", "telegram:1")
		w.Must(err)
		hubtest.Equal(w, "the owner's private chat", private, "1")
		w.Start()

		card.Telegram.Topic = 0 // Telegram names no topic for a very old message.
		topic.Telegram.Press(card.Telegram, "Old")
		topic.Sees("Painted.")
		checkZoneAndTrigger(w)
		reply := w.Group(13, hubtest.Partner).Ask("/remind 23:00 doctor", "23:00")
		w.Lacks(reply.Text, "What is your time zone?")
	})
}

func TestARestoreOverFormat2KeepsZonesAndTriggers(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		dir, path := inFormat2(w), filepath.Join(w.TempDir(), "backup")
		_, err := backup.Write(w.Context(), path, backup.Source{DataDir: dir})
		w.Must(err)

		later, err := sql.Open("sqlite", filepath.Join(dir, store.FileName))
		w.Must(err)
		var format int
		w.Must(later.QueryRow(`PRAGMA user_version`).Scan(&format))
		hubtest.Equal(w, "the format of the later database", format, 2)
		_, err = later.Exec(`DELETE FROM alarms WHERE id = 'dropped'`)
		w.Must(err)
		w.Must(later.Close())

		saved, err := backup.Open(w.Context(), path)
		w.Must(err)
		_, err = saved.Restore(w.Context(), backup.Target{DataDir: dir, Replace: true})
		w.Must(err)
		upgrade(w, dir)
		// The restore closes the three open cards, so their messages must be there.
		oldCard(w, w.Me, "telegram:1", "y")
		oldCard(w, w.Private(hubtest.Partner), "telegram:2", "y")
		oldCard(w, w.Group(9, hubtest.Owner), "telegram:-100:9", "1")
		w.Start()
		w.Pass(time.Minute)
		checkZoneAndTrigger(w)
		hubtest.Equal(w, "the trigger that was cancelled since", w.Hook("/hooks/dropped", "x"), http.StatusNotFound)
	})
}

func checkZoneAndTrigger(w *hubtest.World) {
	w.Group(13, hubtest.Owner).Ask("/tz", "Asia/Tokyo")
	hubtest.Equal(w, "the call of the trigger", w.Hook("/hooks/kept", "the build is red"), http.StatusAccepted)
	w.Group(12, hubtest.Owner).Sees("the build is red")
}
