package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

// readPage is how many rows a long read takes at once, so that others get their turn.
const readPage = 500

// rows runs a query and gathers its rows. Columns says where each column of a row goes.
func rows[T any](s *Store, columns func(*T) []any, query string, args ...any) (_ []T, err error) {
	defer func() { err = s.noteDamage(err) }()
	s.reader.Lock()
	defer s.reader.Unlock()
	statement, err := s.reader.prepare(query)
	if err != nil {
		return nil, err
	}
	return gather(statement, columns, args...)
}

func gather[T any](statement *sql.Stmt, columns func(*T) []any, args ...any) ([]T, error) {
	result, err := statement.Query(args...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	var all []T
	for err == nil && result.Next() {
		var row T
		err = result.Scan(columns(&row)...)
		all = append(all, row)
	}
	if err = cmp.Or(err, result.Err()); err != nil {
		return nil, err
	}
	return all, nil
}

// row is the first of rows, or the zero T.
func row[T any](s *Store, columns func(*T) []any, query string, args ...any) (first T, err error) {
	all, err := rows(s, columns, query, args...)
	if len(all) > 0 {
		first = all[0]
	}
	return first, err
}

// plain is the columns of a row that has only one.
func plain[T any](v *T) []any { return []any{v} }

// fromJSON scans a JSON column into its target.
type fromJSON struct{ target any }

func (j fromJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a %T is stored where JSON belongs", column)
	}
	return json.Unmarshal([]byte(text), j.target)
}

// fromMillis scans a time column into its target.
type fromMillis struct{ target *time.Time }

func (m fromMillis) Scan(column any) error {
	millis, _ := column.(int64)
	*m.target = time.UnixMilli(millis)
	return nil
}
