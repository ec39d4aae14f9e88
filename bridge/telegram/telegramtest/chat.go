package telegramtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Message is something that the bot sent, as a reader sees it now.
type Message struct {
	ID, Chat, Topic int64
	Text            string // without markup
	Buttons         []Button
	Silent          bool
	File            *Upload
	ReplyTo         int64    // the id of the message that it answers
	Mentions        []int64  // the users whom it mentions by id
	Pings           []string // each @name outside code, which would notify its owner
	ForceReply      bool     // it opens a reply in the reader's client
}

// A Button is an inline button.
type Button struct {
	Label string `json:"text"`
	Data  string `json:"callback_data"`
	Style string `json:"style"`
	Row   int    `json:"-"`
}

// Button finds the first button whose label contains label.
func (m Message) Button(label string) (Button, bool) {
	for _, b := range m.Buttons {
		if strings.Contains(b.Label, label) {
			return b, true
		}
	}
	return Button{}, false
}

// Fields is m as the Bot API gives it, for instance as a reply_to_message.
func (m Message) Fields() Fields {
	fields := envelope(m.Chat, m.Topic, m.ID, botUser())
	fields["text"] = m.Text
	return fields
}

func botUser() Fields {
	return Fields{"id": BotID, "is_bot": true, "first_name": "Sayso", "username": BotName}
}

func person(id int64) Fields {
	return Fields{"id": id, "is_bot": false, "first_name": fmt.Sprint("User", id)}
}

func envelope(chat, topic, id int64, from Fields) Fields {
	place := Fields{"id": chat, "type": "private"}
	if chat < 0 {
		place["type"] = "supergroup"
	}
	fields := Fields{"message_id": id, "date": time.Now().Unix(), "from": from, "chat": place}
	if topic != 0 {
		fields["message_thread_id"], fields["is_topic_message"], place["is_forum"] = topic, true, chat < 0
	}
	return fields
}

// A Chat is one conversation in one user's hands.
type Chat struct {
	ID, Topic, User int64
	server          *Server
}

// Private is a user's own chat with the bot.
func (s *Server) Private(user int64) Chat { return Chat{ID: user, User: user, server: s} }

// Group is a group, whose id is negative, or one topic of it unless that is 0.
func (s *Server) Group(id, topic, user int64) Chat { return Chat{id, topic, user, s} }

// As is the same conversation in another user's hands.
func (c Chat) As(user int64) Chat {
	c.User = user
	return c
}

// Upgrade turns a group into the supergroup id, without a service message, and returns that.
func (c Chat) Upgrade(id int64) Chat {
	defer c.server.change()()
	c.server.upgraded[c.ID] = id
	c.ID = id
	return c
}

// Say types a message or a /command. To reach the bot in a group, a message must name "@"+BotName.
// Like Post, it returns the message's id.
func (c Chat) Say(text string) int64 { return c.Post(typed(text)) }

func typed(text string) Fields { return Fields{"text": text, "entities": findEntities(text)} }

// Reply types text in reply to a message of a user or of the bot.
func (c Chat) Reply(to int64, text string) int64 {
	fields := typed(text)
	fields["reply_to_message"] = c.find(to)
	return c.Post(fields)
}

// SayAnonymously types text as an admin who hides behind the group's name.
func (c Chat) SayAnonymously(text string) int64 {
	fields := typed(text)
	fields["from"] = Fields{"id": 1087968824, "is_bot": true, "first_name": "Group", "username": "GroupAnonymousBot"}
	fields["sender_chat"] = Fields{"id": c.ID, "type": "supergroup", "title": "Team"}
	return c.Post(fields)
}

// AddBot adds the bot to the group.
func (c Chat) AddBot() { c.Post(Fields{"new_chat_members": []Fields{botUser()}}) }

// Edit changes the text of a user's message. The bot is told only if it asked for edits.
func (c Chat) Edit(id int64, text string) {
	message := c.find(id)
	maps.Copy(message, typed(text))
	message["edit_date"] = time.Now().Unix()
	c.deliver("edited_message", id, message)
}

// find returns a copy of a message as the Bot API gives it.
func (c Chat) find(id int64) Fields {
	c.server.t.Helper()
	for _, m := range c.Messages() {
		if m.ID == id {
			return m.Fields()
		}
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if c.server.posted[id] == nil {
		c.server.t.Fatalf("chat %d has no message %d", c.ID, id)
	}
	return maps.Clone(c.server.posted[id])
}

// SendFile sends a "document", a "photo", a "voice" note or the like.
func (c Chat) SendFile(kind, name, content, caption string) int64 {
	file := c.server.File(content)
	fields := Fields{kind: file, "caption": caption, "caption_entities": findEntities(caption)}
	if kind == "photo" {
		fields[kind] = []Fields{file}
	} else if name != "" {
		file["file_name"] = name
	}
	return c.Post(fields)
}

// File stores content for download and returns the fields that describe it.
func (s *Server) File(content string) Fields {
	defer s.change()()
	id := fmt.Sprint("file-", len(s.files))
	s.files[id] = content
	return Fields{"file_id": id, "file_unique_id": id, "file_size": len(content)}
}

// Post sends a message with these fields, which may also override its sender, chat and id.
func (c Chat) Post(fields Fields) (id int64) {
	id = c.server.nextID()
	message := envelope(c.ID, c.Topic, id, person(c.User))
	maps.Copy(message, fields)
	c.deliver("message", id, message)
	return id
}

// deliver keeps a user's message, and queues it for the bot unless Telegram would hold it back.
func (c Chat) deliver(kind string, id int64, message Fields) {
	s := c.server
	s.mu.Lock()
	s.posted[id] = message
	wanted := s.allowed == "" || strings.Contains(s.allowed, `"`+kind+`"`)
	hidden := s.settings.Privacy == PrivacyOn && c.ID < 0 && !passesPrivacy(message)
	s.mu.Unlock()
	if wanted && !hidden {
		s.Push(kind, message)
	}
}

// passesPrivacy reports whether a message is a command, a reply to the bot or a notice of new members.
func passesPrivacy(message Fields) bool {
	text, _ := message["text"].(string)
	replied, _ := message["reply_to_message"].(Fields)
	author, _ := replied["from"].(Fields)
	return strings.HasPrefix(text, "/") || author["id"] == BotID || message["new_chat_members"] != nil
}

func (s *Server) nextID() int64 {
	defer s.change()()
	s.lastMessage++
	return s.lastMessage
}

// Press presses a button that m had when it was returned, and gives the tap's id.
func (c Chat) Press(m Message, label string) (id string) {
	c.server.t.Helper()
	button, ok := m.Button(label)
	if !ok {
		c.server.t.Fatalf("no button %q among %v", label, m.Buttons)
	}
	id = fmt.Sprint("tap-", c.server.nextID())
	c.server.Push("callback_query",
		Fields{"id": id, "from": person(c.User), "message": m.Fields(), "chat_instance": "1", "data": button.Data})
	return id
}

// Tap presses a button, waits for the acknowledgement and returns its note.
func (c Chat) Tap(m Message, label string) (note string) {
	c.server.t.Helper()
	id := c.Press(m, label)
	c.server.Until("the tap on "+label+" is acknowledged", func() (ok bool) {
		c.server.mu.Lock()
		defer c.server.mu.Unlock()
		note, ok = c.server.notes[id]
		return ok
	})
	return note
}

// Messages lists what the bot has sent here and not deleted, oldest first.
func (c Chat) Messages() []Message {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.server.messages),
		func(m Message) bool { return m.Chat != c.ID || m.Topic != c.Topic })
}

// Await waits for a message that contains text and has a button for each
// label. Of several, it returns the newest.
func (c Chat) Await(text string, labels ...string) (found Message) {
	c.server.t.Helper()
	c.server.Until(fmt.Sprintf("chat %d shows %q with the buttons %q", c.ID, text, labels), func() bool {
		for _, found = range slices.Backward(c.Messages()) {
			missing := func(label string) bool { _, ok := found.Button(label); return !ok }
			if strings.Contains(found.Text, text) && !slices.ContainsFunc(labels, missing) {
				return true
			}
		}
		return false
	})
	return found
}
