package hubtest

import (
	"fmt"
	"image"
	"image/png"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// A Chat is a conversation in one user's hands. Each act takes a moment, and its direct effects are there on return.
type Chat struct {
	World    *World
	Telegram telegramtest.Chat
	Discord  discordtest.Chat
}

// Act does whichever of two acts suits the world's platform.
func (c Chat) Act(onTelegram, onDiscord func()) {
	c.World.Helper()
	c.World.Pass(time.Millisecond)
	if c.World.Telegram != nil {
		onTelegram()
	} else {
		onDiscord()
	}
	c.World.Pass(time.Millisecond)
}

// Say types a message for the bot, or a command.
func (c Chat) Say(text string) {
	c.World.Helper()
	command, isCommand := strings.CutPrefix(text, "/")
	c.Act(func() {
		if c.Telegram.ID < 0 && !isCommand {
			text = "@" + telegramtest.BotName + " " + text
		}
		c.Telegram.Say(text)
	}, func() {
		if name, argument, _ := strings.Cut(command, " "); isCommand {
			c.Discord.Command(name, argument)
		} else {
			c.Discord.Say(text)
		}
	})
}

// Ask says text, and waits for a new message that holds want.
func (c Chat) Ask(text, want string) Message {
	c.World.Helper()
	before := c.Count(want)
	c.Say(text)
	c.Until(fmt.Sprintf("%q in answer to %q", want, text), func() bool { return c.Count(want) > before })
	return c.Sees(want)
}

// Card says text, and waits for the card that follows.
func (c Chat) Card(text string) Message {
	c.World.Helper()
	c.Say(text)
	return c.Offered("Approve")
}

// Post writes text as it is, with no mention of the bot, and returns the message's id.
func (c Chat) Post(text string) (id string) {
	c.Act(func() { id = fmt.Sprint(c.Telegram.Say(text)) }, func() { id = c.Discord.Say(text) })
	return id
}

// Mention addresses the bot, and returns the message's id.
func (c Chat) Mention(text string) string {
	if c.World.Telegram != nil {
		return c.Post("@" + telegramtest.BotName + " " + text)
	}
	return c.Post("<@" + discordtest.BotID + "> " + text)
}

// Edit changes a message that Post or Mention wrote.
func (c Chat) Edit(id, text string) {
	number, _ := strconv.ParseInt(id, 10, 64)
	c.Act(func() { c.Telegram.Edit(number, text) }, func() { c.Discord.Edit(id, text) })
}

// Send sends a "photo", a "document" or a "voice" note.
func (c Chat) Send(kind, name, content, caption string) {
	mediaType := map[string]string{"photo": "image/png", "voice": "audio/ogg"}[kind]
	c.Act(func() { c.Telegram.SendFile(kind, name, content, caption) }, func() {
		c.Discord.Post(discordtest.Post{Text: caption, Voice: kind == "voice",
			Files: []discordtest.File{{Name: name, Type: mediaType, Data: []byte(content)}}})
	})
}

// Picture is a small PNG file.
func Picture() string {
	var file strings.Builder
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8)))
	return file.String()
}

// Reply writes a reply to one of the bot's messages.
func (c Chat) Reply(to Message, text string) {
	c.Act(func() { c.Telegram.Post(telegramtest.Fields{"text": text, "reply_to_message": to.Telegram.Fields()}) },
		func() { c.Discord.Post(discordtest.Post{Text: text, ReplyTo: to.Discord.ID}) })
}

// Forwarded marks a Telegram message as forwarded from Kim.
func Forwarded(fields telegramtest.Fields) telegramtest.Fields {
	fields["forward_origin"] = telegramtest.Fields{"type": "hidden_user", "date": 1, "sender_user_name": "Kim"}
	return fields
}

// Forward passes on a message that somebody else wrote.
func (c Chat) Forward(text string) {
	c.Act(func() { c.Telegram.Post(Forwarded(telegramtest.Fields{"text": text})) },
		func() { c.Discord.Post(discordtest.Post{Text: text, Forward: true}) })
}

// Tap presses a button that m had when it was seen, and returns the note for the user who tapped.
func (c Chat) Tap(m Message, label string) (note string) {
	c.World.Helper()
	c.Act(func() { note = c.Telegram.Tap(m.Telegram, label) }, func() {
		before := len(c.Discord.Messages())
		c.Discord.Tap(m.Discord, label)
		c.World.Pass(time.Millisecond)
		for i, m := range c.Discord.Messages() {
			if i >= before && m.Ephemeral {
				note = m.Text
			}
		}
	})
	return note
}

// Press taps a button that m never had, as a changed client can.
func (c Chat) Press(m Message, data string) (note string) {
	c.World.Helper()
	m.Telegram.Buttons = []telegramtest.Button{{Label: "made up", Data: data}}
	m.Discord.Buttons = []discordtest.Button{{Label: "made up", Data: data}}
	return c.Tap(m, "made up")
}
