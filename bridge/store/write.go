package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// A txn runs statements until one fails.
type txn struct {
	*conn
	now int64
	err error
	// unspooled lists the files to delete once the transaction is committed.
	unspooled []string
}

func (t *txn) exec(query string, args ...any) {
	if t.err != nil {
		return
	}
	statement, err := t.prepare(query)
	if t.err = err; err == nil {
		_, t.err = statement.Exec(args...)
	}
}

func (t *txn) json(v any) string {
	data, err := json.Marshal(v)
	t.err = cmp.Or(t.err, err)
	return string(data)
}

// apply turns a panic into an error. Otherwise the other writers of its group would wait for ever.
func (t *txn) apply(w *write) {
	defer func() {
		if cause := recover(); cause != nil {
			t.err = fmt.Errorf("a change panicked: %v", cause)
		}
	}()
	if t.err == nil {
		w.apply(t)
	}
}

type write struct {
	apply func(*txn)
	flush bool
	err   error
	// turn tells the writer true if it must commit the next group, or false once err is final.
	turn chan bool
}

// write applies a change atomically and durably.
func (s *Store) write(apply func(*txn)) error { return s.submit(true, apply) }

// submit applies a change atomically. Changes that arrive during one commit
// share the next, so that a thousand chats do not take a thousand flushes.
func (s *Store) submit(flush bool, apply func(*txn)) error {
	w := &write{apply: apply, flush: flush, turn: make(chan bool, 1)}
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

// lead commits all pending changes as one group. If more have come by then, the first of their writers leads next.
func (s *Store) lead() {
	s.mu.Lock()
	group := s.pending
	s.pending = nil
	s.mu.Unlock()

	if err := s.transact(group...); err != nil {
		// One bad change must not fail the others, so each is tried again by itself.
		for _, w := range group {
			w.err = err
			if len(group) > 1 && !isBusy(err) {
				w.err = s.transact(w)
			}
		}
	}
	for _, w := range group {
		w.turn <- false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leading = len(s.pending) > 0
	if s.leading {
		s.pending[0].turn <- true
	}
}

func (s *Store) transact(group ...*write) error {
	s.writer.Lock()
	defer s.writer.Unlock()
	t := &txn{conn: s.writer, now: time.Now().UnixMilli()}
	mode := `PRAGMA synchronous = NORMAL`
	if slices.ContainsFunc(group, func(w *write) bool { return w.flush }) {
		mode = `PRAGMA synchronous = FULL`
	}
	_, t.err = t.db.Exec(mode) // not prepared, as a pragma acts when it is parsed
	t.exec(`BEGIN IMMEDIATE`)
	for _, w := range group {
		t.apply(w)
	}
	if s.limit > 0 {
		t.evict(s.limit)
	}
	t.exec(`COMMIT`)
	if t.err != nil {
		_, _ = t.db.Exec(`ROLLBACK`) // fails if SQLite has done so already
		s.failure.Store(&t.err)
		return s.noteDamage(t.err)
	}
	s.spool.remove(t.unspooled...)
	s.failure.Store(nil)
	return nil
}
