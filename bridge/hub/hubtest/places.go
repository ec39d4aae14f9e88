package hubtest

import (
	"fmt"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// The people. Owner and Partner are owners, and the others are strangers until a test invites them.
const (
	Owner = iota + 1
	Partner
	Visitor
	Relative
	Friend
)

// Club is the Telegram group where guests may talk.
const Club = -100

// TelegramChat wraps any chat of the Telegram stand-in.
func (w *World) TelegramChat(c telegramtest.Chat) Chat { return Chat{World: w, Telegram: c} }

// Private is a person's private chat on Telegram.
func (w *World) Private(user int64) Chat { return Chat{World: w, Telegram: w.Telegram.Private(user)} }

// Group is a topic of the Club in a person's hands. Topic 0 is General.
func (w *World) Group(topic, user int64) Chat {
	return Chat{World: w, Telegram: w.Telegram.Group(Club, topic, user)}
}

// DiscordChat wraps any chat of the Discord stand-in.
func (w *World) DiscordChat(c discordtest.Chat) Chat { return Chat{World: w, Discord: c} }

// ChatOf is a person's private chat, on either platform.
func (w *World) ChatOf(user int64) Chat {
	if w.Telegram != nil {
		return w.Private(user)
	}
	return w.DiscordChat(w.Discord.DM(fmt.Sprint(user)))
}

// Room is a place where guests may talk, in the owner's hands: a group, or a thread of the bot's.
func (w *World) Room() Chat {
	if w.Telegram != nil {
		return w.Group(0, Owner)
	}
	channel := w.Discord.Channel("1")
	thread := w.DiscordChat(channel.Thread(channel.Mention("hello")))
	thread.Sees("echo: ")
	return thread
}

// As is the same place in another person's hands.
func (c Chat) As(user int64) Chat {
	c.Telegram, c.Discord = c.Telegram.As(user), c.Discord.As(fmt.Sprint(user))
	return c
}

// Lounge is a place where people also talk among themselves: a group, or a server's channel.
func (w *World) Lounge() Chat {
	if w.Telegram != nil {
		return w.Group(0, Owner)
	}
	return w.DiscordChat(w.Discord.Channel("1"))
}
