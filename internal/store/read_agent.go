package store

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools/memory"
)

const (
	maxQueryWords = 12
	passageBytes  = 400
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
		page, err := rows(s, entryColumns, `SELECT seq, data FROM journal WHERE conversation = ? AND seq >= ? ORDER BY seq LIMIT ?`, conversation, from, readPage)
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

// Spent is the known cost of the model calls since a time.
func (s *Store) Spent(since time.Time) (float64, error) {
	return row(s, plain[float64], `SELECT total(cost) FROM usage WHERE time >= ?`, since.UnixMilli())
}

// Usage visits the model calls since a time, in the order that they were recorded.
func (s *Store) Usage(since time.Time, visit func(agent.Usage)) error {
	id, err := row(s, plain[int64], `SELECT coalesce(min(id) - 1, -1) FROM usage INDEXED BY usage_time WHERE time >= ?`, since.UnixMilli())
	for more := id >= 0; more && err == nil; {
		var page []agent.Usage
		page, err = rows(s, func(u *agent.Usage) []any { return []any{&id, &u.Run, &u.Chat, fromJSON{u}} },
			`SELECT id, run, chat, data FROM usage NOT INDEXED WHERE id > ? AND time >= ? ORDER BY id LIMIT ?`, id, since.UnixMilli(), readPage)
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

// SearchHistory finds what was said in a chat, best match first.
func (s *Store) SearchHistory(chat, query string, limit int) ([]memory.Hit, error) {
	// Only letters and digits reach FTS5, so a query is never syntax.
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	if words = words[:min(len(words), maxQueryWords)]; len(words) == 0 {
		return nil, nil
	}
	match := fmt.Sprintf(`chat:"%s" AND text:("%s")`, chatToken(chat), strings.Join(words, `" OR "`))
	hits, err := rows(s, func(h *memory.Hit) []any { return []any{fromMillis{&h.Time}, &h.Role, &h.Text} },
		`SELECT time, kind, data ->> 'text' FROM history JOIN journal ON journal.id = history.rowid
		WHERE history MATCH ? AND journal.chat = ? ORDER BY rank LIMIT ?`, match, chat, limit)
	for i := range hits {
		hits[i].Text = passage(hits[i].Text, words)
	}
	return hits, err
}

// passage cuts text down to the part around the first of words that it holds.
func passage(text string, words []string) string {
	lower := strings.ToLower(text)
	for _, word := range words {
		if at := strings.Index(lower, word); at > passageBytes/2 {
			text = "…" + clip.Tail(text, len(lower)-at+passageBytes/4)
			break
		} else if at >= 0 {
			break
		}
	}
	return clip.Line(text, passageBytes)
}
