// Package record defines what the hub stores: chats with their runs and
// waits, the inbox, the outbox and alarms. Records are stored as JSON, so a
// field keeps its name and meaning for good.
package record

import (
	"crypto/rand"
	"strings"

	"github.com/sayso/sayso/bridge"
)

// IDLength is the number of characters in what NewID returns.
const IDLength = 20

// NewID returns 100 random bits.
func NewID() string { return rand.Text()[:IDLength] }

// guestSuffix sets the guests' conversation in a place apart from the owners'.
const guestSuffix = "+guests"

// ChatKey names the chat at an address. A shared place has two: one for its
// owners, and one for everybody else.
func ChatKey(at bridge.Address, guests bool) string {
	key := at.Lane()
	if at.Topic != "" {
		key += ":" + at.Topic
	}
	if guests {
		key += guestSuffix
	}
	return key
}

// ForGuests reports whether a key names the chat of those who are not owners.
func ForGuests(key string) bool { return strings.HasSuffix(key, guestSuffix) }

// PlatformOf returns the platform's name from the key of a chat, a lane or a user.
func PlatformOf(key string) string {
	name, _, _ := strings.Cut(key, ":")
	return name
}

// UserKey names a person across platforms.
func UserKey(at bridge.Address, u bridge.User) string { return at.Platform + ":" + u.ID }

// A Role is what a person may do.
type Role string

// The roles, from the least trusted.
const (
	Stranger Role = ""
	Guest    Role = "guest"  // anybody in an allowed group
	Member   Role = "member" // invited by an owner
	Owner    Role = "owner"
)
