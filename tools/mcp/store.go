package mcp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
)

// The scopes of stored values. In both, a key is a server's name.
const (
	addedScope = "mcp-servers" // its URL
	tiersScope = "mcp-tiers"
)

// A Store keeps added servers, chosen tiers and sign-ins, as strings. An empty value deletes its key.
type Store interface {
	Values(scope string) (map[string]string, error)
	SetValue(scope, key, value string) error
}

// Attach replaces memory by a store that lasts, and takes up what that holds.
func (s *Servers) Attach(store Store) error {
	s.store.mu.Lock()
	s.store.store = store
	s.store.mu.Unlock()
	err := s.reload()
	for _, one := range s.servers() {
		_, unread := one.accountState() // Reading its tokens has them hidden from now on.
		err = cmp.Or(err, unread)
	}
	return err
}

// reload brings added servers and tiers in line with the store, which another process may have changed too.
func (s *Servers) reload() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	added, err := s.store.Values(addedScope)
	chosen, err2 := s.store.Values(tiersScope)
	if err = cmp.Or(err, err2, s.life.Err()); err != nil {
		return err
	}
	s.all = slices.DeleteFunc(s.all, func(one *server) bool {
		gone := one.added && added[one.name] != one.entry.URL
		if gone {
			one.stop()
			s.leaving.Go(one.close)
		}
		return gone
	})
	for _, name := range slices.Sorted(maps.Keys(added)) {
		// A server that has since been put in the file takes the place of the added one.
		if e, err := addedEntry(added[name]); err == nil && s.rival(name) == nil {
			one := s.newServer(name, e)
			one.added = true
			one.summarise()
			s.all = append(s.all, one)
		}
	}
	slices.SortFunc(s.all, func(a, b *server) int { return strings.Compare(a.name, b.name) })
	for _, one := range s.all {
		var t tiers
		_ = json.Unmarshal([]byte(chosen[one.name]), &t) // Most have none.
		one.choose(t)
	}
	return nil
}

// addedEntry makes the entry of a server that was added in a chat. It expands no variables,
// since only the file can give a server one of Sayso's secrets.
func addedEntry(address string) (entry, error) {
	e := entry{URL: address}
	e.noteSecret("", address)
	err := e.check()
	return e, err
}

// rival returns a server whose tools could have the same names as those of a server with this name. s.mu is held.
func (s *Servers) rival(name string) *server {
	mine := strings.ToLower(prefixFor(name))
	for _, other := range s.all {
		if theirs := strings.ToLower(other.prefix); strings.HasPrefix(theirs, mine) || strings.HasPrefix(mine, theirs) {
			return other
		}
	}
	return nil
}

// storage is the Store in use, which Attach changes.
type storage struct {
	mu    sync.Mutex
	store Store
}

func (s *storage) Values(scope string) (map[string]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.Values(scope)
}

func (s *storage) SetValue(scope, key, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.SetValue(scope, key, value)
}

// memory is the Store until another is attached.
type memory map[string]map[string]string

func (m memory) Values(scope string) (map[string]string, error) { return maps.Clone(m[scope]), nil }

func (m memory) SetValue(scope, key, value string) error {
	if m[scope] == nil {
		m[scope] = map[string]string{}
	}
	m[scope][key] = value
	if value == "" {
		delete(m[scope], key)
	}
	return nil
}
