package hub_test

import (
	"database/sql"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// TestEveryFormatCarriesOn starts from what each stored format held when its
// process was killed. It ends the new process just before, and just after, each of its writes.
func TestEveryFormatCarriesOn(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/format*.sql")
	if len(dumps) == 0 {
		t.Fatal("no dump of a stored format was found")
	}
	for i, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			database := databaseOf(t, i+1, dump)
			crashAtEveryWrite(t, longStride(), func(w *hubtest.World, fault hubtest.Fault) int {
				return carryOn(w, database, fault)
			})
		})
	}
}

// databaseOf returns the content of a database file that holds the dumps, in their own format.
func databaseOf(t *testing.T, format int, dumps ...string) []byte {
	path := filepath.Join(t.TempDir(), store.FileName)
	db, err := sql.Open("sqlite", path)
	must(t, err)
	scripts, _ := filepath.Glob("../store/migrations/*.sql")
	for _, name := range append(scripts[:format], dumps...) {
		script, err := os.ReadFile(name)
		must(t, err)
		_, err = db.Exec("BEGIN;" + string(script) + "COMMIT")
		must(t, err)
	}
	// A new stand-in numbers its events from the start again, and they must not count as repeats.
	_, err = db.Exec(fmt.Sprintf("UPDATE inbox SET event = 'old ' || event; PRAGMA user_version = %d", format))
	must(t, err)
	must(t, db.Close())
	database, err := os.ReadFile(path)
	must(t, err)
	return database
}

// oldCard puts a message into the stand-in that stands for a chat's stored card,
// with the button that the release gave it.
func oldCard(w *hubtest.World, c hubtest.Chat, key, choice string) hubtest.Message {
	stored, err := w.Disk.Chat(key)
	w.Must(err)
	card := stored.Waits[len(stored.Waits)-1]
	bot := telegram.New(telegram.Config{Token: telegramtest.Token, Client: w.Telegram.Client(),
		Log: slog.New(slog.DiscardHandler)})
	id, err := bot.Send(w.Context(), stored.At,
		bridge.Message{Text: card.Card.Text,
			Buttons: [][]bridge.Button{{{Label: "Old", Data: card.ID + choice}}}})
	w.Must(err)
	w.Must(w.Disk.Store.Commit(record.Change{Tags: map[string]string{card.ID: id}}))
	return c.Offered("Old")
}

// carryOn checks that all stored work is finished, and counts the writes that it takes.
func carryOn(w *hubtest.World, database []byte, fault hubtest.Fault) (writes int) {
	w.Kill()
	w.Must(w.Disk.Close())
	dir := w.TempDir()
	w.Must(os.CopyFS(dir, os.DirFS("testdata/beside"))) // From format 2 on, the unsent file waits there.
	err := os.WriteFile(filepath.Join(dir, store.FileName), database, 0o600)
	w.Must(err)
	w.Disk.Store, err = store.Open(dir)
	w.Must(err)
	w.Put("a.txt", "new\n")
	w.Script("pay up", model.Pays(), model.Says("Paid up."))
	// A nil turn has been stored, so asking for it again fails the run.
	w.Script("delegate", nil, model.Says("Delegated."))
	w.Script("think", nil, model.Says("Thought."))
	w.Script("hand over", nil, model.Says("Handed over."))
	w.Script("paint", nil, model.Says("Painted."))

	other, question := w.Private(hubtest.Partner), w.Group(9, hubtest.Owner)
	cards := map[hubtest.Chat]hubtest.Message{
		w.Me:     oldCard(w, w.Me, "telegram:1", "y"),
		other:    oldCard(w, other, "telegram:2", "y"),
		question: oldCard(w, question, "telegram:-100:9", "1"),
	}
	w.Pass(time.Minute)
	w.Disk.CrashAt(fault)
	w.Start()
	for c, card := range cards {
		c.Telegram.Press(card.Telegram, "Old")
	}
	ends := map[hubtest.Chat]string{w.Me: "Paid up.", other: "Delegated.", question: "Painted.",
		w.Group(7, hubtest.Owner): "Thought.", w.Group(8, hubtest.Owner): "Handed over.",
		w.Group(10, hubtest.Owner): "It is on its way."}
	for range 60 {
		if w.IsDown() {
			w.Start()
		} else {
			w.Pass(2 * time.Second)
		}
	}
	writes = w.Disk.Writes()
	w.Disk.CrashAt(hubtest.Fault{})
	unknown := 0
	for c, end := range ends {
		w.Has(c.Text(), end)
		unknown += c.Count("outcome is unknown")
	}
	if paid := int(w.Paid.Load()); paid > 2 || paid+unknown < 2 {
		w.Errorf("two approved calls paid %d times, and %d were reported as interrupted", paid, unknown)
	}
	w.Has(question.Text(), "User1: blue")
	hubtest.Equal(w, "the unsent file", w.Group(10, hubtest.Owner).Receives("a.txt").Content, "new\n")
	if fault.Write == 0 {
		checkKept(w)
	}
	return writes
}

// checkKept looks for what was stored beside the runs.
func checkKept(w *hubtest.World) {
	w.Me.Ask("/undo", "Restored a.txt")
	hubtest.Equal(w, "the undone file", w.File("a.txt"), "old\n")
	w.Script("granted", model.Writes("b.txt", "b"), model.Says("No card."))
	w.Me.Ask("granted", "No card.")
	w.Has(w.Heard(), "Noted.", "Edited.")
	w.Me.Ask("/new", "New conversation")
	w.Me.Ask("hello", "echo: hello")
	w.Has(w.LastRequest().System, "#1 Has a cat named Bo.")
	w.Pass(10 * time.Minute)
	w.Me.Sees("⏰ stretch")
	if strings.Contains(w.Logs.String(), "level=ERROR") {
		w.Error("an error was logged")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
