package store

import "github.com/sayso/sayso/internal/undo"

// ReleasedTask returns what formats 1 and 2 recorded of one of a chat's tasks, or of its newest if id is "".
func (s *Store) ReleasedTask(chat, id string) (t undo.ReleasedTask, err error) {
	t.Records, err = rows(s, func(r *[]byte) []any { return []any{fromMillis{&t.Time}, &t.ID, r} }, `
		SELECT time, task, record FROM released_undo WHERE chat = ?1 AND task =
			coalesce(nullif(?2, ''), (SELECT task FROM released_undo WHERE chat = ?1 ORDER BY id DESC LIMIT 1))
		ORDER BY id`, chat, id)
	return t, err
}

// DropReleasedTask deletes the rows that ReleasedTask read.
func (s *Store) DropReleasedTask(chat, id string) error {
	return s.write(func(t *txn) { t.exec(`DELETE FROM released_undo WHERE chat = ? AND task = ?`, chat, id) })
}
