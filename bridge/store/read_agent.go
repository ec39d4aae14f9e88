package store

import (
	"slices"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/tools/memory"
)

func entryColumns(e *journal.Entry) []any { return []any{&e.Seq, fromJSON{e}} }

// Log returns a conversation from its newest summary on. What that covers is not read.
func (s *Store) Log(conversation string) (journal.Log, error) {
	var log journal.Log
	summary, err := row(s, entryColumns, `SELECT seq, data FROM journal INDEXED BY journal_summaries
		WHERE conversation = ? AND kind = 'summary' ORDER BY seq DESC LIMIT 1`, conversation)
	if err != nil {
		return log, err
	}
	from := 0
	if summary.Memo != nil {
		from = summary.Memo.Through + 1
	}
	err = s.Entries(conversation, from, func(e journal.Entry) bool { log.Add(e); return true })
	return log, err
}

// Entries visits a conversation's entries from a Seq on, until visit returns false.
func (s *Store) Entries(conversation string, from int, visit func(journal.Entry) bool) error {
	for {
		page, err := rows(s, entryColumns,
			`SELECT seq, data FROM journal WHERE conversation = ? AND seq >= ? ORDER BY seq LIMIT ?`,
			conversation, from, readPage)
		if slices.ContainsFunc(page, func(e journal.Entry) bool { return !visit(e) }) || len(page) < readPage {
			return err
		}
		from = page[len(page)-1].Seq + 1
	}
}

// Blob returns what SaveBlob kept, or nil once it has been pruned.
func (s *Store) Blob(conversation, name string) ([]byte, error) {
	return row(s, plain[[]byte], `SELECT data FROM blobs WHERE conversation = ? AND name = ?`, conversation, name)
}

// Usage visits the model calls since a time, in the order that they were recorded.
func (s *Store) Usage(since time.Time, visit func(agent.Usage)) error {
	id, err := row(s, plain[int64],
		`SELECT coalesce(min(id) - 1, -1) FROM usage INDEXED BY usage_time WHERE time >= ?`, since.UnixMilli())
	for more := id >= 0; more && err == nil; {
		var page []agent.Usage
		page, err = rows(s, func(u *agent.Usage) []any { return []any{&id, &u.Run, &u.Chat, fromJSON{u}} },
			`SELECT id, run, chat, data FROM usage NOT INDEXED WHERE id > ? AND time >= ? ORDER BY id LIMIT ?`,
			id, since.UnixMilli(), readPage)
		for _, u := range page {
			visit(u)
		}
		more = len(page) == readPage
	}
	return err
}

// Notes returns the notes about a user, oldest first.
func (s *Store) Notes(user string) ([]memory.Note, error) {
	return rows(s, func(n *memory.Note) []any { return []any{&n.ID, fromMillis{&n.Saved}, &n.Text} },
		`SELECT id, time, text FROM notes WHERE user = ? ORDER BY id`, user)
}
