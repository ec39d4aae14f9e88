package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// An outcome is all that an attempt at an exercise left behind.
type outcome struct {
	began      time.Time
	took       time.Duration
	unfinished string // why the run did not end in an answer

	// What the user saw.
	messages []telegramtest.Message
	cards    int
	answer   string

	// What is on the disk.
	files     files
	reminders []reminder
	notes     []string
	entries   []journal.Entry
	calls     []agent.Usage
	log       string
}

type reminder struct {
	text    string
	due     time.Time
	repeats bool
}

// attempt gives one exercise to a new bot in dir.
func attempt(ctx context.Context, o options, t exercise, dir string) (outcome, error) {
	if err := t.before.write(filepath.Join(dir, "work")); err != nil {
		return outcome{}, err
	}
	b, err := startBot(ctx, o, dir)
	if err != nil {
		return outcome{}, err
	}
	defer b.stop()

	got := outcome{began: time.Now()}
	u := user{bot: b, deny: t.deny, tapped: map[string]bool{}}
	if a := t.attachment; a != nil {
		b.chat.SendFile("document", a.name, a.text, t.message)
	} else {
		b.chat.Say(t.message)
	}
	switch err := b.poll(o.timeout, u.attend); {
	case errors.Is(err, errTimeUp):
		got.unfinished = fmt.Sprint("no answer in ", o.timeout)
	case err != nil:
		return outcome{}, err
	case u.newest.Outcome != journal.Answered:
		got.unfinished = fmt.Sprintf("the run %s: %s", u.newest.Outcome, u.newest.Text)
	}
	got.took, got.cards = time.Since(got.began), len(u.tapped)
	if err := got.collect(b); err != nil {
		return outcome{}, err
	}
	if u.newest.Outcome == journal.Failed && got.cost().usage.Input == 0 {
		return outcome{}, fmt.Errorf("the model did not answer: %s", u.newest.Text)
	}
	return got, nil
}

// A user taps each card once, and leaves every question to the agent.
type user struct {
	bot    *bot
	deny   bool
	tapped map[string]bool // by the data of the card's Approve button
	newest journal.Entry
}

// attend does what the chat is waiting for, and reports whether the run is over and all of it delivered.
func (u *user) attend() (over bool, err error) {
	b := u.bot
	entries, err := b.entries()
	if err != nil || len(entries) == 0 {
		return false, err
	}
	// The backlog is read second, so that it includes what these entries caused.
	inbox, outbox, _, err := b.store.Backlog()
	if err != nil || inbox+outbox > 0 {
		return false, err
	}
	newest := entries[len(entries)-1]
	if newest.Seq != u.newest.Seq && newest.Proposal != nil && newest.Proposal.Question != nil {
		b.chat.Say("Use your own judgement.")
	}
	u.newest = newest

	label := "Approve"
	if u.deny {
		label = "Deny"
	}
	for _, m := range b.chat.Messages() {
		approve, approves := m.Button("Approve")
		if _, denies := m.Button("Deny"); approves && denies && !u.tapped[approve.Data] {
			u.tapped[approve.Data] = true
			b.chat.Press(m, label)
		}
	}
	return newest.Kind == journal.Ended, nil
}

func (b *bot) entries() (entries []journal.Entry, err error) {
	chat, err := b.store.Chat(userKey)
	if err != nil {
		return nil, err
	}
	err = b.store.Entries(chat.Conversation, 0, func(e journal.Entry) bool {
		entries = append(entries, e)
		return true
	})
	return entries, err
}

// collect reads the chat, the workspace and the store.
func (got *outcome) collect(b *bot) (err error) {
	got.messages, got.log = b.chat.Messages(), b.log()
	for _, m := range got.messages {
		if !m.Silent { // progress is silent, and the answer is the last message to ring
			got.answer = m.Text
		}
	}
	if got.files, err = readFiles(b.path("work")); err != nil {
		return err
	}
	if got.entries, err = b.entries(); err != nil {
		return err
	}
	alarms, err := b.store.Alarms(userKey)
	if err != nil {
		return err
	}
	for _, a := range alarms {
		got.reminders = append(got.reminders, reminder{a.Text, a.Due, a.Cron != ""})
	}
	notes, err := b.store.Notes(userKey)
	if err != nil {
		return err
	}
	for _, n := range notes {
		got.notes = append(got.notes, n.Text)
	}
	return b.store.Usage(time.Time{}, func(u agent.Usage) { got.calls = append(got.calls, u) })
}

func (f files) write(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	for name, text := range f {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return err
}

func readFiles(dir string) (files, error) {
	found, folder := files{}, os.DirFS(dir)
	return found, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(folder, path)
		found[path] = string(text)
		return err
	})
}
