package discordtest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Chat is one user's view of a channel, a thread or a private chat.
type Chat struct {
	ID, User string

	s *Server
}

// DM returns a user's private chat with the bot. A user is a number.
func (s *Server) DM(user string) Chat {
	c := Chat{ID: "9" + user, User: user, s: s}
	s.with(func() {
		if s.channel(c.ID) == nil {
			s.channels = append(s.channels, &channel{id: c.ID, kind: dmChannel})
		}
	})
	return c
}

// Channel returns the server's text channel.
func (s *Server) Channel(user string) Chat { return Chat{ID: ChannelID, User: user, s: s} }

// As returns the same place in another user's hands.
func (c Chat) As(user string) Chat { c.User = user; return c }

// Thread waits for the thread on a message of this channel.
func (c Chat) Thread(messageID string) Chat {
	c.s.t.Helper()
	c.s.untilLocked("a thread is opened", func() bool { return c.s.channel(messageID) != nil })
	c.ID = messageID
	return c
}

// StartThread opens a thread of the user's own.
func (c Chat) StartThread() Chat {
	id := c.Say("a topic")
	c.s.with(func() { c.s.addThread(c.s.channel(c.ID), id, c.User, "a topic") })
	return c.Thread(id)
}

// A Post is a user's message.
type Post struct {
	// Text mentions users as <@ID> and roles as <@&ID>.
	Text  string
	Files []File
	// ReplyTo is the id of a message in the same chat.
	ReplyTo string
	// Forward makes Text and Files those of a forwarded message.
	Forward bool
	// Voice makes the one file a voice message.
	Voice bool
	// Fields are set in the message's JSON as they are.
	Fields map[string]any
}

// Say posts text as typed and returns the message's id.
func (c Chat) Say(text string, files ...File) string { return c.Post(Post{Text: text, Files: files}) }

// Mention is Say with a mention of the bot in front.
func (c Chat) Mention(text string, files ...File) string {
	return c.Say("<@"+BotID+"> "+text, files...)
}

// Post posts p and returns its id.
func (c Chat) Post(p Post) string {
	s := c.s
	s.mu.Lock()
	defer s.mu.Unlock()
	ch := s.channel(c.ID)
	m := &Message{author: c.User, Text: p.Text, Files: s.store(p.Files), extra: object{}}
	if p.Forward {
		m.extra["message_snapshots"] = []object{{"message": object{"content": m.Text,
			"attachments": s.wireFiles(m.Files)}}}
		m.Text, m.Files = "", nil
	}
	m.findMentions()
	if quoted := ch.message(p.ReplyTo); quoted != nil {
		m.extra["type"], m.extra["referenced_message"] = 19, s.wire(ch, quoted)
	}
	if p.Voice {
		m.extra["flags"] = flagVoice
	}
	maps.Copy(m.extra, p.Fields)
	s.publish(ch, m)
	return m.ID
}

func (m *Message) findMentions() {
	users, roles := []object{}, []string{}
	for _, mention := range regexp.MustCompile(`<@([!&]?)(\d+)>`).FindAllStringSubmatch(m.Text, -1) {
		if mention[1] == "&" {
			roles = append(roles, mention[2])
		} else {
			users = append(users, wireUser(mention[2]))
		}
	}
	m.extra["mentions"], m.extra["mention_roles"] = users, roles
}

// Edit changes the text of a user's message.
func (c Chat) Edit(id, text string) {
	c.s.with(func() {
		ch := c.s.channel(c.ID)
		m := ch.message(id)
		m.Text, m.extra["edited_timestamp"] = text, time.Now().UTC().Format(time.RFC3339Nano)
		m.findMentions()
		c.s.announce("MESSAGE_UPDATE", ch, m)
	})
}

// Members lists the users whom the bot added to this thread.
func (c Chat) Members() (users []string) {
	c.s.with(func() { users = slices.Clone(c.s.channel(c.ID).members) })
	return users
}

// Command runs a slash command, once it is registered, and waits for the
// acknowledgement. It returns the interaction's id.
func (c Chat) Command(name, argument string) string {
	c.s.t.Helper()
	return c.interact(slashCommand, c.commandData(name, argument), nil).id
}

// Suggest types the start of a command's argument and returns the bot's completions.
func (c Chat) Suggest(name, typed string) []string {
	c.s.t.Helper()
	return c.interact(autocomplete, c.commandData(name, typed), nil).choices
}

func (c Chat) commandData(name, argument string) object {
	c.s.t.Helper()
	var command SlashCommand
	c.s.Until("/"+name+" is registered", func() bool {
		for _, command = range c.s.Commands() {
			if command.Name == name {
				return true
			}
		}
		return false
	})
	data := object{"name": name, "type": 1}
	if argument != "" {
		if len(command.Options) == 0 {
			c.s.t.Fatalf("/%s takes no argument", name)
		}
		data["options"] = []object{{"name": command.Options[0].Name, "type": 3, "value": argument}}
	}
	return data
}

// Tap presses a button or picks an option of m, as m looked when it was
// returned, and waits for the acknowledgement. It returns the interaction's id.
func (c Chat) Tap(m Message, label string) string {
	c.s.t.Helper()
	b, ok := m.Button(label)
	if !ok {
		c.s.t.Fatalf("no %q among %v", label, m.Buttons)
	}
	data := object{"component_type": 2, "custom_id": b.Data}
	if b.Menu != "" {
		data = object{"component_type": 3, "custom_id": b.Menu, "values": []string{b.Data}}
	}
	return c.interact(componentTap, data, &m).id
}

// Messages lists the bot's messages here, everyone's ephemeral ones included, oldest first.
func (c Chat) Messages() (all []Message) {
	c.s.with(func() {
		for _, m := range c.s.channel(c.ID).messages {
			if m.author == BotID {
				all = append(all, *m)
			}
		}
	})
	return all
}

// Sees waits for a message of the bot's that contains text, and returns the newest.
func (c Chat) Sees(text string) Message {
	c.s.t.Helper()
	return c.Shows(fmt.Sprintf("%q", text), func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Offered waits for a message with a button whose label contains label, and returns the newest.
func (c Chat) Offered(label string) Message {
	c.s.t.Helper()
	return c.Shows(fmt.Sprintf("a button %q", label), func(m Message) bool { _, ok := m.Button(label); return ok })
}

// Shows waits for a message of the bot's that matches, and returns the newest.
func (c Chat) Shows(what string, match func(Message) bool) (found Message) {
	c.s.t.Helper()
	c.s.Until("chat "+c.ID+" shows "+what, func() bool {
		for _, found = range slices.Backward(c.Messages()) {
			if match(found) {
				return true
			}
		}
		return false
	})
	return found
}
