package telegram

import (
	"strconv"
	"strings"
	"sync"

	"github.com/sayso/sayso/bridge"
)

const upgradeKey = "supergroup:" // and the group's old id; the value is its new one

// upgrades knows the groups that became supergroups, which changes a chat's
// id. The hub goes on seeing the old one, so it loses nothing of the chat.
type upgrades struct {
	mu           sync.Mutex
	newer, older map[string]string
	unsaved      []string // old ids
}

func (u *upgrades) restore(remembered map[string]string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for key, now := range remembered {
		if old, ok := strings.CutPrefix(key, upgradeKey); ok {
			u.link(old, now)
		}
	}
}

// notice learns from the service message that each of the two chats gets.
func (u *upgrades) notice(m *message) {
	switch {
	case m == nil:
	case m.MigrateTo != 0:
		u.add(decimal(m.Chat.ID), decimal(m.MigrateTo))
	case m.MigrateFrom != 0:
		u.add(decimal(m.MigrateFrom), decimal(m.Chat.ID))
	}
}

func (u *upgrades) add(old, now string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.newer[old] != now {
		u.link(old, now)
		u.unsaved = append(u.unsaved, old)
	}
}

func (u *upgrades) link(old, now string) {
	if u.newer == nil {
		u.newer, u.older = map[string]string{}, map[string]string{}
	}
	u.newer[old], u.older[now] = now, old
}

// save stores what has been learned since it last succeeded.
func (u *upgrades) save(in bridge.Inbox) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	for ; len(u.unsaved) > 0; u.unsaved = u.unsaved[1:] {
		if err := in.Remember(upgradeKey+u.unsaved[0], u.newer[u.unsaved[0]]); err != nil {
			return err
		}
	}
	return nil
}

// ids gives a chat's first id and its current one, from either.
func (u *upgrades) ids(id string) (first, current string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if old, ok := u.older[id]; ok {
		return old, id
	}
	if now, ok := u.newer[id]; ok {
		return id, now
	}
	return id, id
}

// upgraded reports whether err says that the group has a new id, and notes that.
func (b *Bot) upgraded(to bridge.Address, err error) bool {
	now := refused(err).MigrateToChatID
	if now != 0 {
		b.upgrades.add(to.Chat, decimal(now))
		b.saveUpgrades()
	}
	return now != 0
}

// saveUpgrades stores what sends have learned. What it cannot is stored before the next updates are.
func (b *Bot) saveUpgrades() {
	if in := b.inbox.Load(); in != nil {
		if err := b.upgrades.save(*in); err != nil {
			b.log.Warn("cannot store a group's new id", "error", err)
		}
	}
}

// messageID names a message for the hub. A supergroup numbers its messages
// anew, so the name includes the chat where that is not the address's.
func messageID(at bridge.Address, chat string, id int64) string {
	if chat == at.Chat {
		return decimal(id)
	}
	return decimal(id) + "@" + chat
}

// locate turns a messageID back into parameters.
func locate(at bridge.Address, id string) params {
	id, chat, moved := strings.Cut(id, "@")
	if !moved {
		chat = at.Chat
	}
	return params{"chat_id": chat, "message_id": id}
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
