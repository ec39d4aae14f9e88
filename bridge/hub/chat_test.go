package hub_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// A message is one of the bot's, as a reader on either platform sees it.
type message struct {
	text              string
	labels            []string
	rings             bool
	fileName, content string

	tg telegramtest.Message
	dc discordtest.Message
}

func (m message) String() string { return fmt.Sprintf("\n%.300q %q %s", m.text, m.labels, m.fileName) }

// A chat is a conversation in one user's hands. Each act takes a moment, and its direct effects are there on return.
type chat struct {
	w  *world
	tg telegramtest.Chat
	dc discordtest.Chat
}

func (w *world) private(user int64) chat         { return chat{w: w, tg: w.tg.Private(user)} }
func (w *world) discord(c discordtest.Chat) chat { return chat{w: w, dc: c} }

func (w *world) group(topic, user int64) chat { return chat{w: w, tg: w.tg.Group(club, topic, user)} }

func (c chat) act(onTelegram, onDiscord func()) {
	c.w.Helper()
	pass(time.Millisecond)
	if c.w.tg != nil {
		onTelegram()
	} else {
		onDiscord()
	}
	pass(time.Millisecond)
}

// say types a message for the bot, or a command.
func (c chat) say(text string) {
	c.w.Helper()
	command, isCommand := strings.CutPrefix(text, "/")
	c.act(func() {
		if c.tg.ID < 0 && !isCommand {
			text = "@" + telegramtest.BotName + " " + text
		}
		c.tg.Say(text)
	}, func() {
		if name, argument, _ := strings.Cut(command, " "); isCommand {
			c.dc.Command(name, argument)
		} else {
			c.dc.Say(text)
		}
	})
}

// ask says text, and waits for a new message that holds want.
func (c chat) ask(text, want string) message {
	c.w.Helper()
	before := c.count(want)
	c.say(text)
	c.until(fmt.Sprintf("%q in answer to %q", want, text), func() bool { return c.count(want) > before })
	return c.sees(want)
}

// send sends a "photo", a "document" or a "voice" note.
func (c chat) send(kind, name, content, caption string) {
	mediaType := map[string]string{"photo": "image/png", "voice": "audio/ogg"}[kind]
	c.act(func() { c.tg.SendFile(kind, name, content, caption) }, func() {
		c.dc.Post(discordtest.Post{Text: caption, Voice: kind == "voice", Files: []discordtest.File{{Name: name, Type: mediaType, Data: []byte(content)}}})
	})
}

func (c chat) reply(to message, text string) {
	c.act(func() { c.tg.Post(telegramtest.Fields{"text": text, "reply_to_message": to.tg.Fields()}) },
		func() { c.dc.Post(discordtest.Post{Text: text, ReplyTo: to.dc.ID}) })
}

func forwarded(fields telegramtest.Fields) telegramtest.Fields {
	fields["forward_origin"] = telegramtest.Fields{"type": "hidden_user", "date": 1, "sender_user_name": "Kim"}
	return fields
}

func (c chat) forward(text string) {
	c.act(func() { c.tg.Post(forwarded(telegramtest.Fields{"text": text})) }, func() { c.dc.Post(discordtest.Post{Text: text, Forward: true}) })
}

// tap presses a button that m had when it was seen, and returns the note for the user who tapped.
func (c chat) tap(m message, label string) (note string) {
	c.w.Helper()
	c.act(func() { note = c.tg.Tap(m.tg, label) }, func() {
		before := len(c.dc.Messages())
		c.dc.Tap(m.dc, label)
		pass(time.Millisecond)
		for i, m := range c.dc.Messages() {
			if i >= before && m.Ephemeral {
				note = m.Text
			}
		}
	})
	return note
}

func (c chat) messages() (all []message) {
	if c.w.tg != nil {
		for _, m := range c.tg.Messages() {
			seen := message{text: m.Text, rings: !m.Silent, tg: m}
			for _, b := range m.Buttons {
				seen.labels = append(seen.labels, b.Label)
			}
			if m.File != nil {
				seen.fileName, seen.content = m.File.Name, m.File.Content
			}
			all = append(all, seen)
		}
		return all
	}
	for _, m := range c.dc.Messages() {
		seen := message{text: strings.NewReplacer(`\`, "", "**", "", "`", "").Replace(m.Text), rings: !m.Silent, dc: m}
		for _, b := range m.Buttons {
			seen.labels = append(seen.labels, b.Label)
		}
		for _, f := range m.Files {
			seen.fileName, seen.content = f.Name, string(f.Data)
		}
		all = append(all, seen)
	}
	return all
}

// text is all that the chat shows.
func (c chat) text() string {
	var text strings.Builder
	for _, m := range c.messages() {
		text.WriteString(m.text + "\n")
	}
	return text.String()
}

func (c chat) count(text string) int { return strings.Count(c.text(), text) }

func (c chat) until(what string, ok func() bool) {
	c.w.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ok(); pass(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.w.Fatalf("never saw %s; the chat shows: %v", what, c.messages())
		}
	}
}

// find returns the newest message that matches.
func (c chat) find(match func(message) bool) (message, bool) {
	for _, m := range slices.Backward(c.messages()) {
		if match(m) {
			return m, true
		}
	}
	return message{}, false
}

func (c chat) await(what string, match func(message) bool) (found message) {
	c.w.Helper()
	c.until(what, func() (ok bool) {
		found, ok = c.find(match)
		return ok
	})
	return found
}

func (c chat) sees(text string) message {
	c.w.Helper()
	return c.await(fmt.Sprintf("%q", text), func(m message) bool { return strings.Contains(m.text, text) })
}

func offering(label string) func(message) bool {
	return func(m message) bool {
		return slices.ContainsFunc(m.labels, func(l string) bool { return strings.Contains(l, label) })
	}
}

func (c chat) offered(label string) message {
	c.w.Helper()
	return c.await("the button "+label, offering(label))
}

// card says text, and waits for the card that follows.
func (c chat) card(text string) message {
	c.w.Helper()
	c.say(text)
	return c.offered("Approve")
}

func (c chat) receives(fileName string) message {
	c.w.Helper()
	return c.await("the file "+fileName, func(m message) bool { return strings.Contains(m.fileName, fileName) })
}

// rests waits a while, and fails if a progress message or an open card is left.
func (c chat) rests() {
	c.w.Helper()
	pass(time.Minute)
	for _, label := range []string{"Stop", "Approve"} {
		if m, ok := c.find(offering(label)); ok {
			c.w.Errorf("left behind: %v", m)
		}
	}
}
