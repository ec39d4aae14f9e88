package hubtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// A Message is one of the bot's, as a reader on either platform sees it.
type Message struct {
	Text              string
	Labels            []string
	Rings             bool
	FileName, Content string

	Telegram telegramtest.Message
	Discord  discordtest.Message
}

func (m Message) String() string { return fmt.Sprintf("\n%.300q %q %s", m.Text, m.Labels, m.FileName) }

// Messages returns what the bot has in the chat now, oldest first.
func (c Chat) Messages() (all []Message) {
	if c.World.Telegram != nil {
		for _, m := range c.Telegram.Messages() {
			seen := Message{Text: m.Text, Rings: !m.Silent, Telegram: m}
			for _, b := range m.Buttons {
				seen.Labels = append(seen.Labels, b.Label)
			}
			if m.File != nil {
				seen.FileName, seen.Content = m.File.Name, m.File.Content
			}
			all = append(all, seen)
		}
		return all
	}
	withoutMarkup := strings.NewReplacer(`\`, "", "**", "", "`", "")
	for _, m := range c.Discord.Messages() {
		seen := Message{Text: withoutMarkup.Replace(m.Text), Rings: !m.Silent, Discord: m}
		for _, b := range m.Buttons {
			seen.Labels = append(seen.Labels, b.Label)
		}
		for _, f := range m.Files {
			seen.FileName, seen.Content = f.Name, string(f.Data)
		}
		all = append(all, seen)
	}
	return all
}

// Text is all that the chat shows.
func (c Chat) Text() string {
	var text strings.Builder
	for _, m := range c.Messages() {
		text.WriteString(m.Text + "\n")
	}
	return text.String()
}

// Count says how often the chat shows text.
func (c Chat) Count(text string) int { return strings.Count(c.Text(), text) }

// Until lets time pass until ok, and ends the test if two minutes are not enough.
func (c Chat) Until(what string, ok func() bool) {
	c.World.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ok(); c.World.Pass(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.World.Fatalf("never saw %s; the chat shows: %v", what, c.Messages())
		}
	}
}

// Find returns the newest message that matches.
func (c Chat) Find(match func(Message) bool) (Message, bool) {
	for _, m := range slices.Backward(c.Messages()) {
		if match(m) {
			return m, true
		}
	}
	return Message{}, false
}

// Await waits for a message that matches, and returns the newest.
func (c Chat) Await(what string, match func(Message) bool) (found Message) {
	c.World.Helper()
	c.Until(what, func() (ok bool) {
		found, ok = c.Find(match)
		return ok
	})
	return found
}

// Sees waits for a message that holds text. An earlier one will do; see Ask.
func (c Chat) Sees(text string) Message {
	c.World.Helper()
	return c.Await(fmt.Sprintf("%q", text), func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Offering matches the messages that have a button whose label holds label.
func Offering(label string) func(Message) bool {
	return func(m Message) bool {
		return slices.ContainsFunc(m.Labels, func(l string) bool { return strings.Contains(l, label) })
	}
}

// Offered waits for a message with such a button.
func (c Chat) Offered(label string) Message {
	c.World.Helper()
	return c.Await("the button "+label, Offering(label))
}

// CardWith waits for an open card that holds text.
func (c Chat) CardWith(text string) Message {
	c.World.Helper()
	return c.Await("a card with "+text, func(m Message) bool {
		return Offering("Approve")(m) && strings.Contains(m.Text, text)
	})
}

// Receives waits for a file whose name holds fileName.
func (c Chat) Receives(fileName string) Message {
	c.World.Helper()
	return c.Await("the file "+fileName, func(m Message) bool { return strings.Contains(m.FileName, fileName) })
}

// Rests waits a while, and fails if a progress message or an open card is left.
func (c Chat) Rests() {
	c.World.Helper()
	c.World.Pass(time.Minute)
	for _, label := range []string{"Stop", "Approve"} {
		if m, ok := c.Find(Offering(label)); ok {
			c.World.Errorf("left behind: %v", m)
		}
	}
}

// AllowTask is the button that approves the rest of a task.
const AllowTask = "Allow for this task"
