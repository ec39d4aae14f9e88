package store

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sayso/sayso/bridge"
)

// signInScope starts the scopes that hold the tokens of sign-ins. The name of an MCP server ends it.
const signInScope = "mcp-account:"

// addedScope holds the address of each MCP server that was added in a chat.
const addedScope = "mcp-servers"

// DropKeys removes the sign-ins from a copy of the database, and the added servers whose address holds a key.
// It returns the names of those servers. The copy keeps its format, so the release that stored it still opens it.
func DropKeys(path string, holdsKey func(address string) bool) (servers []string, err error) {
	c, err := connect(address(path), "secure_delete(1)")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.close()) }()
	type value struct{ scope, key, server, text string }
	values, err := rows(&Store{reader: c}, func(v *value) []any { return []any{&v.scope, &v.key, &v.server, &v.text} },
		`SELECT scope, key, iif(scope = ?1, key, substr(scope, length(?2) + 1)), value FROM vals
			WHERE scope = ?1 OR scope GLOB ?2 || '*'`,
		addedScope, signInScope)
	for _, v := range values {
		if err == nil && (v.scope != addedScope || holdsKey(v.text)) {
			_, err = c.db.Exec(`DELETE FROM vals WHERE scope = ? AND key = ?`, v.scope, v.key)
			servers = append(servers, v.server)
		}
	}
	if err == nil && len(servers) > 0 {
		_, err = c.db.Exec(`VACUUM`) // which leaves no trace of a deleted row
	}
	slices.Sort(servers)
	return slices.Compact(servers), err
}

// isLater asks whether the attached database is a later state of the main one. A new database
// lacks every person and trigger too, and that must not count as their removal. The journal is kept
// for good, so its newest row is the mark. Before there is one, the inbox's newest row has to do.
// Commands leave no trace in the journal, so the count of events tells which of two such states is the later.
const isLater = `SELECT coalesce(
	(SELECT EXISTS (SELECT 1 FROM later.journal l
			WHERE l.conversation = j.conversation AND l.seq = j.seq AND l.time = j.time)
		FROM main.journal j ORDER BY id DESC LIMIT 1),
	(SELECT EXISTS (SELECT 1 FROM later.inbox l WHERE l.platform = i.platform AND l.event = i.event AND l.time = i.time)
		FROM main.inbox i ORDER BY id DESC LIMIT 1),
	0) AND coalesce((SELECT seq FROM later.sqlite_sequence WHERE name = 'inbox'), 0)
		>= coalesce((SELECT seq FROM main.sqlite_sequence WHERE name = 'inbox'), 0)`

// carried lists what a restored database takes over from a later state of itself.
var carried = []struct {
	what       string
	statements []string
}{
	// Tags and topics belong to the backup's own cards. All other values say who may use the bot, which servers it is
	// signed in to, and how far each platform has been read. Zones and private chats are never taken back, and a
	// later database that is still in format 2 keeps them among its tags.
	{"people, invitations and sign-ins", []string{
		`DELETE FROM main.vals WHERE scope NOT IN ('tag', 'card-topic', 'zone', 'zone-asked', 'private-chat')`,
		`INSERT OR REPLACE INTO main.vals SELECT scope, key, value FROM later.vals
			WHERE scope NOT IN ('tag', 'card-topic')`}},
	{"grants", []string{
		`UPDATE main.chats AS c SET data = json_patch(c.data, json_object('policy', l.data ->> 'policy', 'grants',
			json((SELECT json_group_array(json(value)) FROM json_each(c.data, '$.grants')
				WHERE value IN (SELECT value FROM json_each(l.data, '$.grants'))))))
		FROM later.chats l WHERE l.key = c.key`}},
	{"reminders, tasks and triggers", []string{
		`DELETE FROM main.alarms WHERE id NOT IN (SELECT id FROM later.alarms)`,
		`UPDATE main.alarms AS a SET due = l.due, data = l.data FROM later.alarms l WHERE l.id = a.id`}},
	{"events that were dealt with", []string{
		`INSERT OR IGNORE INTO main.inbox (platform, event, chat, time)
			SELECT platform, event, chat, time FROM later.inbox WHERE data IS NULL ORDER BY id`}},
	{"costs", []string{
		`INSERT INTO main.usage (time, run, chat, cost, data) SELECT time, run, chat, cost, data FROM later.usage
			WHERE id > (SELECT coalesce(max(id), 0) FROM main.usage) ORDER BY id`}},
}

// CarryOver keeps what has been taken back or used up since a backup was made, as far as the database at path
// knows it. It does nothing unless that is a later state of this one.
// A damaged one may give some parts and not others.
func (s *Store) CarryOver(path string) (related bool, err error) {
	if _, err := s.writer.db.Exec(`ATTACH ? AS later`, address(path)+"?mode=ro"); err != nil {
		return false, err
	}
	defer func() {
		_, detachErr := s.writer.db.Exec(`DETACH later`)
		err = errors.Join(err, detachErr)
	}()
	if err := s.writer.db.QueryRow(isLater).Scan(&related); !related {
		return false, err
	}
	for _, part := range carried {
		if failure := s.execAll(part.statements...); failure != nil {
			err = errors.Join(err, fmt.Errorf("its %s: %w", part.what, failure))
		}
	}
	return true, err
}

// execAll runs statements as one transaction. Damage that it meets may be another database's, so it notes none.
func (s *Store) execAll(statements ...string) error {
	tx, err := s.writer.db.Begin()
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if _, err := tx.Exec(statement); err != nil {
			_ = tx.Rollback() // fails if SQLite has done so already
			return err
		}
	}
	return tx.Commit()
}

// MarkRestored sees to it that nothing which the database holds as unfinished goes on by itself,
// since it may have been finished after the backup was made. It returns how many unsent posts it dropped.
func (s *Store) MarkRestored() (posts int, err error) {
	if posts, err = row(s, plain[int], `SELECT count(*) FROM outbox`); err != nil {
		return 0, err
	}
	return posts, s.execAll(`DELETE FROM outbox`,
		`UPDATE alarms SET data = json_set(data, '$.restored', json('true')) WHERE data ->> 'prompt'`,
		`INSERT OR IGNORE INTO chats SELECT DISTINCT chat, 1, '{}' FROM inbox WHERE data IS NOT NULL`,
		`UPDATE chats SET runnable = 1,
			data = json_set(data, '$.restored', (SELECT coalesce(max(id), 0) + 1 FROM inbox))`)
}

// DropOpenEnds is for a restore that cannot know all that came after the backup. An invitation may have been used or
// cancelled since. A platform would hand over again all messages after a cursor, and each would be carried out twice.
func (s *Store) DropOpenEnds() error {
	return s.execAll(`DELETE FROM vals WHERE scope GLOB 'invitations:*' OR key GLOB '` + bridge.CursorPrefix + `*'`)
}

// Admitted names the people whom an invitation has let in, and the triggers.
func (s *Store) Admitted() (people, triggers []string, err error) {
	people, err = rows(s, plain[string], `SELECT format('%s (%s:%s, %s)', coalesce(value ->> 'name', key),
			substr(scope, 8), key, value ->> 'role')
		FROM vals WHERE scope GLOB 'people:*'`)
	triggers, err2 := rows(s, plain[string],
		`SELECT data ->> 'trigger' FROM alarms WHERE data ->> 'trigger' IS NOT NULL`)
	return people, triggers, errors.Join(err, err2)
}
