package access

import (
	"crypto/subtle"
	"fmt"
	"maps"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/digest"
)

// InvitationLife is how long an invitation can be used.
const InvitationLife = 48 * time.Hour

const (
	maxInvitations = 20  // that are open
	maxInvited     = 100 // people
	freeGuesses    = 3   // at a code; then one a minute
	maxGuessers    = 1000
)

type invitation struct {
	Role    record.Role `json:"role"`
	By      string      `json:"by"`
	Expires time.Time   `json:"expires"`
}

func (i invitation) expired() bool { return time.Now().After(i.Expires) }

// hash is how a code is stored, so that a copy of the database lets nobody in.
func hash(code string) string { return digest.Of(strings.TrimSpace(code)) }

// PairingCode makes its first user the owner. It is "" when there is one.
func (l *List) PairingCode() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pairingCode
}

// Invite returns a code that gives its first user a role.
func (l *List) Invite(by string, role record.Role) (code string, err error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	open, invited := l.OpenInvitations(), 0
	for _, p := range l.People() {
		if p.InvitedBy != "" {
			invited++
		}
	}
	switch {
	case open >= maxInvitations:
		return "", fmt.Errorf("%d invitations are still open; use those, or cancel them with /people", open)
	case invited+open >= maxInvited:
		return "", fmt.Errorf("there is room for %d invited people; remove some with /people", maxInvited)
	}
	code = record.NewID()
	key, i := hash(code), invitation{Role: role, By: by, Expires: time.Now().Add(InvitationLife)}
	stored := record.JSONValue(invitesScope+l.platform, key, i)
	return code, l.change(invitation.expired, func() { l.invitations[key] = i }, stored)
}

// OpenInvitations counts the invitations that can still be used.
func (l *List) OpenInvitations() (open int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, i := range l.invitations {
		if !i.expired() {
			open++
		}
	}
	return open
}

// CancelInvitations makes every open invitation worthless.
func (l *List) CancelInvitations() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.change(func(invitation) bool { return true }, func() {})
}

// change stores values and drops some invitations. Only then does it apply the same in memory.
// The caller holds l.writing.
func (l *List) change(drop func(invitation) bool, apply func(), values ...record.Value) error {
	l.mu.Lock()
	for key, i := range l.invitations {
		if drop(i) {
			values = append(values, record.Value{Scope: invitesScope + l.platform, Key: key})
		}
	}
	l.mu.Unlock()
	if err := l.store.Write(record.Set(values...)); err != nil {
		return fmt.Errorf("storing who may use the bot: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.invitations, func(_ string, i invitation) bool { return drop(i) })
	apply()
	return nil
}

// Opens reports whether e gives a code that would raise its sender's role. A wrong guess counts against the sender.
func (l *List) Opens(e bridge.Event) bool {
	_, ok := l.offered(e)
	return ok
}

// offered returns the invitation that e's code stands for. That of the pairing code has no By.
func (l *List) offered(e bridge.Event) (invitation, bool) {
	if e.Command != "start" || e.Text == "" || e.Edited {
		return invitation{}, false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	guesses := l.guessers[e.From.ID]
	if guesses != nil && guesses.Tokens() < 1 {
		return invitation{}, false
	}
	typed := []byte(strings.TrimSpace(e.Text))
	if l.pairingCode != "" && subtle.ConstantTimeCompare(typed, []byte(l.pairingCode)) == 1 {
		return invitation{Role: record.Owner}, true
	}
	if i, found := l.invitations[hash(e.Text)]; found && !i.expired() && l.people[i.By].Role == record.Owner {
		has := l.people[e.From.ID].Role
		// A code that is typed in a group counts too, or it would be left there for anyone to take.
		return i, has != record.Owner && has != i.Role && (e.At.Private || l.allowsGuests(e))
	}
	if guesses == nil {
		if len(l.guessers) >= maxGuessers {
			// Refusing new guessers would let a crowd lock the owner out. A code is too long to guess even so.
			clear(l.guessers)
		}
		guesses = rate.NewLimiter(rate.Every(time.Minute), freeGuesses)
		l.guessers[e.From.ID] = guesses
	}
	guesses.Allow()
	return invitation{}, false
}

// Redeem gives e's sender the role that e's code stands for, if nobody has used it before.
func (l *List) Redeem(e bridge.Event) error {
	if !l.Opens(e) {
		return nil
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	i, ok := l.offered(e) // somebody else may have come first
	if !ok {
		return nil
	}
	p := Person{ID: e.From.ID, Name: e.From.Name, Role: i.Role, InvitedBy: i.By}
	var err error
	if i.By == "" {
		err = l.change(invitation.expired, func() { l.people[p.ID], l.pairingCode = p, "" },
			record.Value{Scope: pairedScope, Key: l.platform, Value: p.ID})
	} else {
		used := hash(e.Text)
		p.Since = time.Now()
		err = l.change(invitation.expired, func() {
			l.people[p.ID] = p
			delete(l.invitations, used)
		}, record.JSONValue(peopleScope+l.platform, p.ID, p), record.Value{Scope: invitesScope + l.platform, Key: used})
	}
	if err == nil {
		l.log.Info("paired with a new "+string(p.Role), "platform", l.platform, "user", p.ID)
	}
	return err
}
