package store

import (
	"github.com/sayso/sayso/bridge/record"
)

// Chat returns a chat's state; a new chat has only its key.
func (s *Store) Chat(key string) (record.Chat, error) {
	stored := struct {
		record.Chat
		Card singleCard `json:"card"`
	}{Chat: record.Chat{Key: key}}
	_, err := row(s, func(*struct{}) []any { return []any{fromJSON{&stored}} },
		`SELECT data FROM chats WHERE key = ?`, key)
	upgradeChat(&stored.Chat, stored.Card)
	return stored.Chat, err
}

// Arrivals returns a chat's unconsumed arrivals after an id, in order.
func (s *Store) Arrivals(chat string, after int64, limit int) ([]record.Arrival, error) {
	return rows(s, func(a *record.Arrival) []any { return []any{&a.ID, &a.Chat, fromJSON{a}} },
		`SELECT id, chat, data FROM inbox WHERE chat = ? AND id > ? AND data IS NOT NULL ORDER BY id LIMIT ?`,
		chat, after, limit)
}

// Unfinished lists a platform's chats that have an unconsumed arrival or a runnable run.
func (s *Store) Unfinished(platform string) ([]string, error) {
	return rows(s, plain[string], `SELECT key FROM chats INDEXED BY chats_runnable
		WHERE runnable AND key > ?1 || ':' AND key < ?1 || ';'
		UNION SELECT chat FROM inbox INDEXED BY inbox_pending WHERE data IS NOT NULL AND platform = ?1`, platform)
}

// ChatsWithGrants lists the chats that have a grant, or a card that may offer one.
func (s *Store) ChatsWithGrants() ([]string, error) {
	return rows(s, plain[string],
		`SELECT key FROM chats WHERE data -> 'grants' IS NOT NULL OR data -> 'waits' IS NOT NULL`)
}

// Values returns the stored strings of a scope.
func (s *Store) Values(scope string) (map[string]string, error) {
	pairs, err := rows(s, func(p *[2]string) []any { return []any{&p[0], &p[1]} },
		`SELECT key, value FROM vals WHERE scope = ?`, scope)
	values := map[string]string{}
	for _, p := range pairs {
		values[p[0]] = p[1]
	}
	return values, err
}

// Value returns one stored string, or "".
func (s *Store) Value(scope, key string) (string, error) {
	return row(s, plain[string], `SELECT value FROM vals WHERE scope = ? AND key = ?`, scope, key)
}

// Lanes lists a platform's lanes that hold a post.
func (s *Store) Lanes(platform string) ([]string, error) {
	return rows(s, plain[string],
		`SELECT DISTINCT lane FROM outbox WHERE lane > ?1 || ':' AND lane < ?1 || ';'`, platform)
}

// NextPost returns a lane's oldest post, or nil.
func (s *Store) NextPost(lane string) (*record.Post, error) {
	var file []byte
	var spooled string
	p, err := row(s, func(p *record.Post) []any { return []any{&p.ID, fromJSON{p}, &file, &spooled} },
		`SELECT id, data, file, spooled FROM outbox WHERE lane = ? ORDER BY id LIMIT 1`, lane)
	if p.ID == 0 {
		return nil, err
	}
	if spooled != "" {
		s.spool.attach(p.Message.File, spooled)
	} else if p.Message.File != nil {
		p.Message.File.Data = file
	}
	return &p, nil
}

// Tagged returns the id of the message with this tag, or "".
func (s *Store) Tagged(tag string) (string, error) { return s.Value(tagScope, tag) }

func alarmColumns(a *record.Alarm) []any { return []any{fromJSON{a}} }

// NextAlarms returns a platform's soonest alarms.
func (s *Store) NextAlarms(platform string, limit int) ([]record.Alarm, error) {
	return rows(s, alarmColumns, `SELECT data FROM alarms WHERE platform = ? ORDER BY due LIMIT ?`, platform, limit)
}

// Alarms returns a chat's alarms, soonest first.
func (s *Store) Alarms(chat string) ([]record.Alarm, error) {
	return rows(s, alarmColumns, `SELECT data FROM alarms WHERE chat = ? ORDER BY due`, chat)
}

// Trigger returns the trigger whose token has this hash, or the zero Alarm.
func (s *Store) Trigger(tokenSum string) (record.Alarm, error) {
	return row(s, alarmColumns,
		`SELECT data FROM alarms INDEXED BY alarms_token WHERE data ->> 'token_sum' = ?`, tokenSum)
}

// Audit returns a chat's gated actions, newest first.
func (s *Store) Audit(chat string, limit int) ([]record.Audited, error) {
	return rows(s, func(a *record.Audited) []any { return []any{fromMillis{&a.Time}, &a.What, &a.Verdict} },
		`SELECT time, what, verdict FROM audit WHERE chat = ? ORDER BY id DESC LIMIT ?`, chat, limit)
}

// Backlog counts the events that wait in the inbox, the posts in the outbox, and the cards that wait for a person.
func (s *Store) Backlog() (inbox, outbox, cards int, err error) {
	_, err = row(s, func(*struct{}) []any { return []any{&inbox, &outbox, &cards} }, `SELECT
		(SELECT count(*) FROM inbox WHERE data IS NOT NULL), (SELECT count(*) FROM outbox),
		(SELECT count(*) FROM alarms WHERE data ->> 'expiry')`)
	return inbox, outbox, cards, err
}
