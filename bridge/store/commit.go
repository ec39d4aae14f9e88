package store

import (
	"slices"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

const tagScope = "tag"

// Commit stores all of a change, or none of it.
func (s *Store) Commit(c record.Change) error {
	return s.submit(!onlyIntake(c), func(t *txn) {
		t.inbox(c)
		if c.Chat != nil {
			t.exec(`INSERT INTO chats VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET runnable = ?2, data = ?3`,
				c.Key, c.Chat.Runnable(), t.json(c.Chat))
		}
		for _, step := range c.Steps {
			t.step(c.Key, step)
		}
		t.outbox(c, &s.spool)
		t.alarms(c)
		for _, v := range c.Values {
			t.value(v)
		}
	})
}

// onlyIntake reports whether c just moves messages from the inbox to the journal.
// That needs no flush of its own: if the power fails, they are still in the inbox.
func onlyIntake(c record.Change) bool {
	return len(c.Steps) == 1 && len(c.Steps[0].Consumed) > 0 && len(c.Posts) == 0 &&
		!slices.ContainsFunc(c.Steps[0].Entries, func(e journal.Entry) bool { return e.Kind != journal.User })
}

func (t *txn) inbox(c record.Change) {
	for _, a := range c.Arrivals {
		t.exec(`INSERT OR IGNORE INTO inbox (platform, event, chat, time, data) VALUES (?, ?, ?, ?, ?)`,
			a.Event.At.Platform, a.Event.ID, a.Chat, t.now, t.json(a))
	}
	for _, id := range c.Consumed {
		t.exec(`UPDATE inbox SET data = NULL WHERE id = ?`, id)
	}
}

func (t *txn) step(chat string, step agent.Step) {
	for _, e := range step.Entries {
		t.exec(`INSERT INTO journal (conversation, seq, chat, time, kind, data) VALUES (?, ?, ?, ?, ?, ?)`,
			step.Conversation, e.Seq, chat, t.now, string(e.Kind), t.json(e))
	}
	for _, seq := range step.Forget {
		t.exec(`UPDATE journal SET data = json_remove(data, '$.text') WHERE conversation = ? AND seq = ?`,
			step.Conversation, seq)
	}
	for _, u := range step.Usage {
		t.exec(`INSERT INTO usage (time, run, chat, cost, data) VALUES (?, ?, ?, ?, ?)`,
			u.Time.UnixMilli(), u.Run, u.Chat, u.Cost, t.json(u))
	}
	for _, a := range step.Audit {
		t.exec(`INSERT INTO audit (chat, time, what, verdict) VALUES (?, ?, ?, ?)`, chat, t.now, a.What, a.Verdict)
	}
}

// dropPosts deletes the posts in which a column has a value, and notes their files.
func (t *txn) dropPosts(column string, value any) {
	if t.err != nil {
		return
	}
	statement, err := t.prepare(`DELETE FROM outbox WHERE ` + column + ` = ? RETURNING spooled`)
	var ids []string
	if t.err = err; err == nil {
		ids, t.err = gather(statement, plain[string], value)
	}
	t.unspooled = append(t.unspooled, slices.DeleteFunc(ids, func(id string) bool { return id == "" })...)
}

func (t *txn) outbox(c record.Change, spool *spool) {
	if c.Sent != 0 {
		t.dropPosts("id", c.Sent)
	}
	if c.Withdrawn != "" {
		t.dropPosts("tag", c.Withdrawn)
	}
	for _, p := range c.Posts {
		var data []byte
		spooled := spool.idOf(p.Message.File)
		if f := p.Message.File; spooled != "" {
			p.Message.File = &tools.File{Name: f.Name} // without its path, so that the data folder can be moved
		} else if f != nil {
			data = f.Data
		}
		t.exec(`INSERT INTO outbox (lane, tag, data, file, spooled) VALUES (?, ?, ?, ?, ?)`,
			p.To.Lane(), p.Tag, t.json(p), data, spooled)
	}
	for tag, id := range c.Tags {
		t.value(record.Value{Scope: tagScope, Key: tag, Value: id})
	}
}

func (t *txn) alarms(c record.Change) {
	for _, a := range c.Alarms {
		t.exec(`INSERT INTO alarms VALUES (?, ?, ?, ?, ?)`, a.ID, a.At.Platform, a.Chat, a.Due.UnixMilli(), t.json(a))
	}
	for _, a := range c.Rearmed {
		t.exec(`UPDATE alarms SET due = ?, data = ? WHERE id = ?`, a.Due.UnixMilli(), t.json(a), a.ID)
	}
	for _, id := range c.Disarmed {
		t.exec(`DELETE FROM alarms WHERE id = ?`, id)
	}
}

func (t *txn) value(v record.Value) {
	if v.Value == "" {
		t.exec(`DELETE FROM vals WHERE scope = ? AND key = ?`, v.Scope, v.Key)
		return
	}
	t.exec(`INSERT OR REPLACE INTO vals VALUES (?, ?, ?)`, v.Scope, v.Key, v.Value)
}

// SaveBlob keeps a large result or a picture for a conversation.
func (s *Store) SaveBlob(conversation, name string, data []byte) error {
	return s.write(func(t *txn) {
		t.exec(`INSERT OR REPLACE INTO blobs VALUES (?, ?, ?, ?)`, conversation, name, t.now, data)
	})
}

// SaveNote adds a note about a user.
func (s *Store) SaveNote(user, text string) error {
	return s.write(func(t *txn) { t.exec(`INSERT INTO notes (user, time, text) VALUES (?, ?, ?)`, user, t.now, text) })
}

// DeleteNote removes one of a user's notes.
func (s *Store) DeleteNote(user string, id int64) error {
	return s.write(func(t *txn) { t.exec(`DELETE FROM notes WHERE user = ? AND id = ?`, user, id) })
}
