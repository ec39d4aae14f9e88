package hub_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// TestEveryFormatCarriesOn starts from what each stored format held when its
// process was killed. It ends the new process just before, and just after, each of its writes.
func TestEveryFormatCarriesOn(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/format*.sql")
	for i, dump := range dumps {
		database, writes := restore(t, dump, i+1), 0
		t.Run(filepath.Base(dump), func(t *testing.T) {
			onTelegram(t, func(w *world) { writes = carryOn(w, database, 0, false) })
		})
		if writes < 25 {
			t.Fatalf("%s made only %d writes", dump, writes)
		}
		for fatal := 1; fatal <= writes; fatal += int(3 / seeds(3)) {
			for _, when := range []string{"before", "after"} {
				t.Run(fmt.Sprint(filepath.Base(dump), " ", when, " ", fatal), func(t *testing.T) {
					onTelegram(t, func(w *world) { carryOn(w, database, fatal, when == "after") })
				})
			}
		}
	}
}

// restore returns the content of a database file that holds a dump, in the dump's own format.
func restore(t *testing.T, dump string, format int) []byte {
	path := filepath.Join(t.TempDir(), store.FileName)
	db, err := sql.Open("sqlite", path)
	must(t, err)
	scripts, _ := filepath.Glob("../store/migrations/*.sql")
	for _, name := range append(scripts[:format], dump) {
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

// oldCard puts a message into the stand-in that stands for a chat's stored card, with the button that the release gave it.
func oldCard(w *world, c chat, key, choice string) message {
	stored, err := w.disk.Chat(key)
	must(w.T, err)
	bot := telegram.New(telegram.Config{Token: telegramtest.Token, Client: w.tg.Client(), Log: w.cfg.Log})
	id, err := bot.Send(w.Context(), stored.At, bridge.Message{Text: stored.Card.Text, Buttons: [][]bridge.Button{{{Label: "Old", Data: stored.Card.ID + choice}}}})
	must(w.T, err)
	must(w.T, w.disk.Store.Commit(record.Change{Tags: map[string]string{stored.Card.ID: id}}))
	return c.offered("Old")
}

// carryOn checks that all stored work is finished, and counts the writes that it takes.
func carryOn(w *world, database []byte, fatal int, after bool) (writes int) {
	w.kill()
	must(w.T, w.disk.Close())
	dir := w.TempDir()
	must(w.T, os.CopyFS(dir, os.DirFS("testdata/beside"))) // From format 2 on, the unsent file waits there.
	err := os.WriteFile(filepath.Join(dir, store.FileName), database, 0o600)
	must(w.T, err)
	w.disk.Store, err = store.Open(dir)
	must(w.T, err)
	w.put("a.txt", "new\n")
	w.script("pay up", pay(), answer("Paid up."))
	w.script("delegate", nil, answer("Delegated.")) // a nil turn has been stored, so asking for it again fails the run
	w.script("think", nil, answer("Thought."))
	w.script("hand over", nil, answer("Handed over."))
	w.script("paint", nil, answer("Painted."))

	other, question := w.private(partner), w.group(9, owner)
	cards := map[chat]message{w.me: oldCard(w, w.me, "telegram:1", "y"), other: oldCard(w, other, "telegram:2", "y"),
		question: oldCard(w, question, "telegram:-100:9", "1")}
	pass(time.Minute)
	w.disk.with(func() { w.disk.writes, w.disk.fatal, w.disk.after = 0, fatal, after })
	w.start()
	for c, card := range cards {
		c.tg.Press(card.tg, "Old")
	}
	ends := map[chat]string{w.me: "Paid up.", other: "Delegated.", question: "Painted.",
		w.group(7, owner): "Thought.", w.group(8, owner): "Handed over.", w.group(10, owner): "It is on its way."}
	for range 60 {
		select {
		case <-w.done:
			w.start()
		default:
			pass(2 * time.Second)
		}
	}
	w.disk.with(func() { writes, w.disk.fatal = w.disk.writes, 0 })
	unknown := 0
	for c, end := range ends {
		w.has(c.text(), end)
		unknown += c.count("outcome is unknown")
	}
	if paid := int(w.paid.Load()); paid > 2 || paid+unknown < 2 {
		w.Errorf("two approved calls paid %d times, and %d were reported as interrupted", paid, unknown)
	}
	w.has(question.text(), "User1: blue")
	equal(w, "the unsent file", w.group(10, owner).receives("a.txt").content, "new\n")
	if fatal == 0 {
		checkKept(w)
	}
	return writes
}

// checkKept looks for what was stored beside the runs.
func checkKept(w *world) {
	w.me.ask("/undo", "Restored a.txt")
	equal(w, "the undone file", w.file("a.txt"), "old\n")
	w.script("granted", write("b.txt", "b"), answer("No card."))
	w.me.ask("granted", "No card.")
	w.has(w.heard(), "Noted.", "Edited.")
	w.me.ask("/new", "New conversation")
	w.me.ask("hello", "echo: hello")
	w.has(w.lastRequest().System, "#1 Has a cat named Bo.")
	pass(10 * time.Minute)
	w.me.sees("⏰ stretch")
	if strings.Contains(w.log.String(), "level=ERROR") {
		w.Error("an error was logged")
	}
}
