package telegram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/sayso/sayso/bridge"
)

// pasteUnits is the least that a piece of a long paste holds, unless it is the
// last: Telegram Desktop cuts at the best break in the second half of 4,096.
const pasteUnits = 2000

// event turns an update into an event, if it is meant for the bot. Its ID is
// not the update's, which Telegram may use again after a quiet week.
func (b *Bot) event(u update, me *user, in bridge.Inbox) (e bridge.Event, ok bool) {
	switch m := u.Message; {
	case u.Tap != nil:
		return b.tapEvent(u.Tap, me), true
	case m == nil || m.From.ID == 0 || m.From.IsBot:
		return e, false
	case m.SenderChat.ID != 0: // a channel or an anonymous admin, for whom From is a placeholder
		return e, false
	default:
		return b.messageEvent(m, me, in)
	}
}

func (b *Bot) tapEvent(tap *callback, me *user) bridge.Event {
	// A tap without its message still needs its acknowledgement.
	m := cmp.Or(tap.Message, &message{Chat: chat{ID: tap.From.ID, Type: "private"}})
	e := b.eventAt(m, tap.From)
	e.ID = fmt.Sprintf("%d:tap:%s", me.ID, tap.ID)
	e.Tap = &bridge.Tap{Data: tap.Data, Ref: tap.ID}
	if m.ID != 0 {
		e.Tap.Message = messageID(e.At, decimal(m.Chat.ID), m.ID)
	}
	return e
}

func (b *Bot) eventAt(m *message, from user) bridge.Event {
	first, current := b.upgrades.ids(decimal(m.Chat.ID))
	e := bridge.Event{
		At:   bridge.Address{Platform: platformName, Chat: first, Private: m.Chat.Type == "private"},
		From: bridge.User{ID: decimal(from.ID), Name: from.name()},
	}
	if current != first {
		e.Within = []string{current}
	}
	if m.InTopic && m.Thread != 0 { // an ordinary chain of replies has a thread too
		e.At.Topic = decimal(m.Thread)
	}
	if m.Chat.IsForum {
		b.forums.Store(first, nil)
	}
	return e
}

func (b *Bot) messageEvent(m *message, me *user, in bridge.Inbox) (e bridge.Event, ok bool) {
	e = b.eventAt(m, m.From)
	e.ID = fmt.Sprintf("%d:%d:%d", me.ID, m.Chat.ID, m.ID)
	e.Files, e.Unsupported = m.attachments(), m.unsupported()
	e.Partial = m.Album != "" || m.Origin != nil || len(utf16.Encode([]rune(m.Text))) >= pasteUnits

	addressed := e.At.Private
	if m.Origin != nil { // another's words, in which a command or a mention is only text
		e.Quote = &bridge.Quote{Author: m.Origin.name(), Text: m.words(), Forwarded: true}
	} else {
		var mentioned bool
		e.Text, mentioned = m.wordsTo(me)
		replied := m.repliedTo()
		addressed = addressed || mentioned || replied != nil && replied.From.ID == me.ID
		if e.Text == "" && e.Files == nil && e.Unsupported == "" && !mentioned {
			return e, false // a service message
		}
		switch c := m.command(e.Text); {
		case c.bot != "" && !strings.EqualFold(c.bot, me.Username):
			return e, false
		case c.name != "" && (c.bot != "" || known(in, c.name) || addressed && c.argument == ""):
			// Anything else is another bot's command, or a sentence such as "/tmp is full".
			e.Command, e.Text = c.name, c.argument
			return e, true
		}
		m.addReply(&e, me)
		if e.Text == "" && e.Quote == nil && e.Files == nil && e.Unsupported == "" {
			e.Text = m.words() // the mention is all there is
		}
	}
	return e, e.At.Private || b.bursts.admit(m, addressed, e.Partial)
}

func known(in bridge.Inbox, name string) bool {
	// Telegram sends /start by itself, whatever the menu lists.
	return name == "start" || slices.ContainsFunc(in.Commands(), func(c bridge.Command) bool { return c.Name == name })
}

type command struct{ name, bot, argument string }

// command reads the command that text, the words of m, starts with.
func (m *message) command(text string) command {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789_"
	word, argument := text, ""
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		word, argument = text[:i], strings.TrimSpace(text[i:])
	}
	name, slashed := strings.CutPrefix(strings.ToLower(word), "/")
	name, bot, _ := strings.Cut(name, "@")
	marked := slices.ContainsFunc(m.Entities, func(e entity) bool { return e.Type == "bot_command" && e.Length == len(word) })
	if !slashed || !marked || name == "" || strings.Trim(name+bot, nameCharacters) != "" {
		return command{}
	}
	return command{name, bot, argument}
}

// repliedTo is the message that the user chose to answer. In a topic, all
// others come as replies to the topic's creation.
func (m *message) repliedTo() *message {
	if r := m.ReplyTo; r != nil && r.TopicCreated == nil && (!m.InTopic || r.ID != m.Thread || m.Chat.Type == "private") {
		return r
	}
	return nil
}

// addReply quotes what m replies to, and brings along its picture or document.
func (m *message) addReply(e *bridge.Event, me *user) {
	var quote bridge.Quote
	if r := m.repliedTo(); r != nil {
		quote = bridge.Quote{Author: cmp.Or(r.SenderChat.Title, r.From.name()), Text: r.words()}
		if r.Origin != nil {
			quote.Author = r.Origin.name()
		}
		for _, a := range r.attachments() {
			if a.Kind != bridge.Voice && r.From.ID != me.ID { // a transcript would pass for the user's own words
				e.Files = append(e.Files, a)
			}
		}
	} else if m.External != nil {
		quote.Author = m.External.Origin.name()
	}
	if m.Quote != nil {
		quote.Text = m.Quote.Text
	}
	if quote.Text != "" {
		e.Quote = &quote
	}
}
