package telegram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/digest"
)

// pasteUnits is the least that a piece of a long paste holds, unless it is the
// last: Telegram Desktop cuts at the best break in the second half of 4,096.
const pasteUnits = 2000

// ask is a command whose argument is an ordinary message. It reaches the bot in
// a group even under privacy mode, where a mention does not.
const ask = "ask"

// event turns an update into an event, if the inbox wants it. Its ID is not
// the update's, which Telegram may use again after a quiet week.
func (b *Bot) event(u update, me *user, in bridge.Inbox) (e bridge.Event, ok bool) {
	if u.Tap != nil {
		return b.tapEvent(u.Tap, me), true
	}
	m := cmp.Or(u.Message, u.Edited)
	if m == nil || m.From.ID == 0 {
		return e, false
	}
	e = b.eventAt(m, m.From)
	e.ID = fmt.Sprintf("%d:%d:%d", me.ID, m.Chat.ID, m.ID)
	e.Message = messageID(e.At, decimal(m.Chat.ID), m.ID)
	// For a channel or an anonymous admin, From is a placeholder that all of them share.
	anonymous := m.SenderChat.ID != 0
	if anonymous {
		e.From = bridge.User{Name: m.SenderChat.Title}
	}
	if m.adds(me) {
		e.Joined = true
		return e, true
	}
	said, addressed, ok := m.content(e, me, in)
	switch {
	case !ok, m.From.IsBot && !anonymous:
		return e, false
	case anonymous && addressed && u.Message != nil && !m.FromLinkedChannel:
		b.anonymous.Do(func() {
			b.log.Info("ignored an anonymous admin or a channel, since no person can be identified", "chat", e.At.Chat)
		})
		e.Anonymous = true
		return e, true
	case anonymous:
		return e, false
	case u.Message == nil:
		// A live location is edited all the time, and a reaction can bring an update without a date.
		if m.Location != nil || m.EditDate == 0 {
			return e, false
		}
		said.ID += fmt.Sprintf(":edit:%d:%.8s", m.EditDate, digest.Of(m.words())) // two edits can share a second
		said.Edited, said.Partial = true, false
	case !e.At.Private && said.Command == "":
		addressed = b.bursts.admit(m, addressed, said.Partial)
	}
	if addressed {
		return said, true
	}
	said.Overheard, said.Partial = true, false
	return said, in.Listens(e.At)
}

// adds reports whether m is the notice that me was added to a group.
func (m *message) adds(me *user) bool {
	return m.GroupCreated || slices.ContainsFunc(m.NewMembers, func(u user) bool { return u.ID == me.ID })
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

// content returns e with what m says, and whether that is addressed to me. It
// is not ok for a service message or another bot's command.
func (m *message) content(e bridge.Event, me *user, in bridge.Inbox) (_ bridge.Event, addressed, ok bool) {
	e.Files, e.Unsupported = m.attachments(), m.unsupported()
	e.Partial = m.Album != "" || m.Origin != nil || units(m.Text) >= pasteUnits
	if m.Origin != nil { // a forward holds another's words, in which a command or a mention is only text
		e.Quote = &bridge.Quote{Author: m.Origin.name(), Text: m.words(), Forwarded: true}
		return e, e.At.Private, true
	}
	var mentioned bool
	e.Text, mentioned = m.wordsTo(me)
	if e.Text == "" && e.Files == nil && e.Unsupported == "" && !mentioned {
		return e, false, false
	}
	replied := m.repliedTo()
	addressed = e.At.Private || mentioned || replied != nil && replied.From.ID == me.ID
	switch c := m.command(e.Text); {
	case c.bot != "" && !strings.EqualFold(c.bot, me.Username):
		return e, false, false
	case c.name == ask:
		e.Text, addressed = c.argument, true
	case c.name != "" && m.Text != "" && (c.bot != "" || known(in, c.name) || addressed && c.argument == ""):
		// Anything else is a caption, another bot's command, or a sentence such as "/tmp is full".
		e.Command, e.Text = c.name, c.argument
		return e, true, true
	}
	m.addReply(&e)
	if e.Text == "" && e.Quote == nil && e.Files == nil && e.Unsupported == "" {
		e.Text = "@" + me.Username // a bare mention or /ask is a greeting, whose answer can be replied to
	}
	return e, addressed, true
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func known(in bridge.Inbox, name string) bool {
	// Telegram sends /start by itself, whatever the menu lists.
	return name == "start" || slices.ContainsFunc(in.Commands(), func(c bridge.Command) bool { return c.Name == name })
}

type command struct{ name, bot, argument string }

// command reads the command that text, the words of m, starts with.
func (m *message) command(text string) command {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789_"
	word, argument := clip.FirstWord(text)
	name, slashed := strings.CutPrefix(strings.ToLower(word), "/")
	name, bot, _ := strings.Cut(name, "@")
	marksWord := func(e entity) bool { return e.Type == "bot_command" && e.Length == len(word) }
	marked := slices.ContainsFunc(slices.Concat(m.Entities, m.CaptionEntities), marksWord)
	if !slashed || !marked || name == "" || strings.Trim(name+bot, nameCharacters) != "" {
		return command{}
	}
	return command{name, bot, argument}
}

// repliedTo is the message that the user chose to answer. In a topic, all
// others come as replies to the topic's creation.
func (m *message) repliedTo() *message {
	if r := m.ReplyTo; r != nil && r.TopicCreated == nil &&
		(!m.InTopic || r.ID != m.Thread || m.Chat.Type == "private") {
		return r
	}
	return nil
}

// addReply quotes what m replies to, and brings along its voice note, picture or file.
func (m *message) addReply(e *bridge.Event) {
	var (
		quote bridge.Quote
		files []bridge.Attachment
	)
	if r := m.repliedTo(); r != nil {
		quote = bridge.Quote{Author: cmp.Or(r.SenderChat.Title, r.From.name()), Text: r.words(),
			Message: messageID(e.At, decimal(m.Chat.ID), r.ID)}
		if r.Origin != nil {
			quote.Author = r.Origin.name()
		}
		files = r.attachments()
	} else if m.External != nil {
		quote.Author = m.External.Origin.name()
	}
	if m.Quote != nil {
		quote.Text = m.Quote.Text
	}
	for _, f := range files {
		f.Quoted = true
		e.Files = append(e.Files, f)
	}
	if quote.Text != "" || files != nil {
		e.Quote = &quote
	}
}
