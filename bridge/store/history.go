package store

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools/memory"
)

const (
	maxQueryWords = 12
	passageBytes  = 400
	indexPage     = 2000 // entries in one transaction
)

// index brings the search index up to date. Searching and pruning do that, so that no reply waits for it.
func (s *Store) index() error {
	for {
		behind, err := row(s, plain[bool], `SELECT coalesce(max(id), 0) > (SELECT through FROM indexed) FROM journal`)
		if err != nil || !behind {
			return err
		}
		err = s.write(func(t *txn) {
			// A chat's key is indexed as one word, in hexadecimal, and ends in 0 so that the stemmer leaves it alone.
			// Sub-agents' conversations, whose names have a slash, are left out.
			t.exec(`INSERT INTO history (rowid, chat, text)
				SELECT id, hex(chat) || '0', data ->> 'text' FROM indexed, journal
				WHERE id > through AND id <= through + ? AND kind IN ('user', 'assistant')
				AND NOT instr(conversation, '/')`, indexPage)
			t.exec(`UPDATE indexed SET through = min(through + ?, (SELECT coalesce(max(id), 0) FROM journal))`,
				indexPage)
		})
		if err != nil {
			return err
		}
	}
}

// SearchHistory finds what was said in a chat, best match first.
func (s *Store) SearchHistory(chat, query string, limit int) ([]memory.Hit, error) {
	// Only letters and digits reach FTS5, so a query is never syntax.
	separates := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	words := strings.FieldsFunc(strings.ToLower(query), separates)
	words = words[:min(len(words), maxQueryWords)]
	if len(words) == 0 {
		return nil, nil
	}
	if err := s.index(); err != nil {
		return nil, err
	}
	match := fmt.Sprintf(`chat:"%x0" AND text:("%s")`, chat, strings.Join(words, `" OR "`))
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
