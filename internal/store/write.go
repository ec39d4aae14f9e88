package store

import (
	"cmp"
	"encoding/json"
	"time"
)

// A txn runs statements until one fails.
type txn struct {
	*conn
	now int64
	err error
}

// exec returns the id of the row that it inserted, if it did.
func (t *txn) exec(query string, args ...any) (id int64) {
	if t.err != nil {
		return 0
	}
	statement, err := t.prepare(query)
	if t.err = err; err != nil {
		return 0
	}
	result, err := statement.Exec(args...)
	if t.err = err; err == nil {
		id, _ = result.LastInsertId()
	}
	return id
}

func (t *txn) json(v any) string {
	data, err := json.Marshal(v)
	t.err = cmp.Or(t.err, err)
	return string(data)
}

type write struct {
	apply func(*txn)
	err   error
	// turn tells the writer true if it must commit the next group, or false once err is final.
	turn chan bool
}

// write applies a change atomically and durably. Changes that arrive during one
// commit share the next, so that a thousand chats do not take a thousand flushes.
func (s *Store) write(apply func(*txn)) error {
	w := &write{apply: apply, turn: make(chan bool, 1)}
	s.mu.Lock()
	s.pending = append(s.pending, w)
	if !s.leading {
		s.leading = true
		w.turn <- true
	}
	s.mu.Unlock()
	if <-w.turn {
		s.lead()
	}
	return w.err
}

func (s *Store) lead() {
	s.mu.Lock()
	group := s.pending
	s.pending = nil
	s.mu.Unlock()

	if err := s.transact(group...); err != nil {
		for _, w := range group { // one bad change must not fail its neighbours
			if w.err = err; len(group) > 1 {
				w.err = s.transact(w)
			}
		}
	}
	for _, w := range group {
		w.turn <- false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leading = len(s.pending) > 0; s.leading {
		s.pending[0].turn <- true
	}
}

func (s *Store) transact(group ...*write) error {
	s.writer.Lock()
	defer s.writer.Unlock()
	t := &txn{conn: s.writer, now: time.Now().UnixMilli()}
	t.exec(`BEGIN IMMEDIATE`)
	for _, w := range group {
		w.apply(t)
	}
	if s.volatile {
		t.evict()
	}
	if t.exec(`COMMIT`); t.err != nil {
		_, _ = t.db.Exec(`ROLLBACK`) // fails if SQLite has done so already
		s.failure.Store(&t.err)
		return t.err
	}
	s.failure.Store(nil)
	return nil
}
