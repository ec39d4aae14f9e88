// Package access knows who may use one platform: the operator's owners, those
// whom an owner has invited, and the guests of allowed places.
package access

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
)

// The scopes of stored values. All but the first are followed by the platform's name.
const (
	pairedScope  = "paired-owner"
	peopleScope  = "people:"
	invitesScope = "invitations:"
)

// A Store keeps people and invitations.
type Store interface {
	record.ValueStore
	Write(record.Writes) error
}

// A Person is an owner or a member.
type Person struct {
	ID   string      `json:"id"`
	Name string      `json:"name,omitempty"`
	Role record.Role `json:"role"`
	// InvitedBy is empty for an owner whom the operator named, or who paired.
	InvitedBy string `json:"invited_by,omitempty"`
	// Since is when an invitation gave them this role.
	Since time.Time `json:"since,omitzero"`
	// DailyUSD is a member's own allowance, or nil for the usual one.
	DailyUSD *float64 `json:"daily_usd,omitempty"`
}

// A List is one platform's people. It is safe for concurrent use.
type List struct {
	store    Store
	log      *slog.Logger
	platform string
	places   []string
	refusals rate.Sometimes
	// writing is held while a change is stored, so that mu never waits for the disk.
	writing sync.Mutex

	mu          sync.Mutex
	people      map[string]Person
	pairingCode string                // "" once there is an owner
	invitations map[string]invitation // by the hash of their code
	guessers    map[string]*rate.Limiter
	knocks      []Knock
}

// Open trusts the operator's owners or else the one who paired, and those who were invited.
func Open(store Store, log *slog.Logger, name string, owners, places []string) (*List, error) {
	l := &List{store: store, log: log, platform: name, places: places,
		guessers: map[string]*rate.Limiter{}, refusals: rate.Sometimes{First: 10, Interval: time.Minute}}
	paired, err := store.Values(pairedScope)
	if err == nil {
		l.people, err = record.JSONValues[Person](store, peopleScope+name)
	}
	if err == nil {
		l.invitations, err = record.JSONValues[invitation](store, invitesScope+name)
	}
	if err != nil {
		return nil, fmt.Errorf("reading who may use the bot: %w", err)
	}
	if len(owners) == 0 && paired[name] != "" {
		owners = []string{paired[name]}
	}
	if len(owners) == 0 {
		l.pairingCode = record.NewID()
	}
	for _, id := range owners {
		// An earlier invitation must not keep someone in when the operator takes them off the list again.
		if l.people[id].InvitedBy != "" {
			if err := store.Write(record.Set(record.Value{Scope: peopleScope + name, Key: id})); err != nil {
				return nil, fmt.Errorf("storing who may use the bot: %w", err)
			}
		}
		l.people[id] = Person{ID: id, Role: record.Owner}
	}
	return l, nil
}

// allowsGuests reports whether e was sent in an allowed place. The caller holds l.mu.
func (l *List) allowsGuests(e bridge.Event) bool {
	listed := func(id string) bool { return slices.Contains(l.places, id) }
	return l.pairingCode == "" && (listed(e.At.Chat) || slices.ContainsFunc(e.Within, listed))
}

// Role is what the sender of e may do where e was sent.
func (l *List) Role(e bridge.Event) record.Role {
	l.mu.Lock()
	defer l.mu.Unlock()
	role := l.people[e.From.ID].Role
	switch {
	case role == record.Owner || e.At.Private:
		return role
	case l.allowsGuests(e):
		return cmp.Or(role, record.Guest)
	}
	return record.Stranger
}

// RoleOf is a person's own role, whatever the place. A guest has none.
func (l *List) RoleOf(id string) record.Role { return l.Person(id).Role }

// Person returns an owner or a member, and the zero Person for anyone else.
func (l *List) Person(id string) Person {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.people[id]
}

// NoteName remembers what a person is called, for People.
func (l *List) NoteName(u bridge.User) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p, known := l.people[u.ID]; known && u.Name != "" {
		p.Name = u.Name
		l.people[u.ID] = p
	}
}

// People lists the owners, then the members.
func (l *List) People() (all []Person) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.people {
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b Person) int { return cmp.Or(cmp.Compare(b.Role, a.Role), cmp.Compare(a.ID, b.ID)) })
	return all
}

// SetAllowance gives a member an allowance of their own, or with nil the usual one.
// It reports whether there is such a member.
func (l *List) SetAllowance(id string, usd *float64) (bool, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	p := l.Person(id)
	if p.Role != record.Member {
		return false, nil
	}
	p.DailyUSD = usd
	stored := record.JSONValue(peopleScope+l.platform, id, p)
	return true, l.change(invitation.expired, func() { l.people[id] = p }, stored)
}

// Remove takes back an invited person's access, and the invitations that they have made.
// It reports whether there was such a person.
func (l *List) Remove(id string) (bool, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.Person(id).InvitedBy == "" {
		return false, nil
	}
	theirs := func(i invitation) bool { return i.By == id }
	removal := record.Value{Scope: peopleScope + l.platform, Key: id}
	return true, l.change(theirs, func() { delete(l.people, id) }, removal)
}
