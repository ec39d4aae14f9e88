// Package card words the messages that ask something of a person, and says
// what every button carries. It changes nothing.
package card

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// MaxLabel is the most characters on a button.
const MaxLabel = 80

// What a card's buttons add to its id. A question's add the option's index.
const (
	Approve  = "y"
	Deny     = "n"
	Always   = "a"
	Task     = "t"
	OneByOne = "o"
)

// A button's data is "/command argument", or a card's id and a choice. In the
// guests' chat of a place it is marked, so that a tap finds its way back there.
const (
	guestCommand = "g/"
	guestCard    = "g:"
)

// A Tap is a button's data, taken apart. It has either a Card or a Command.
type Tap struct {
	ForGuests         bool
	Card, Choice      string
	Command, Argument string
}

// ReadTap takes a button's data apart.
func ReadTap(data string) Tap {
	t := Tap{ForGuests: strings.HasPrefix(data, guestCommand) || strings.HasPrefix(data, guestCard)}
	if _, line, isCommand := strings.Cut(data, "/"); isCommand {
		t.Command, t.Argument, _ = strings.Cut(line, " ")
		return t
	}
	data = strings.TrimPrefix(data, guestCard)
	t.Card, t.Choice = data[:min(len(data), record.IDLength)], data[min(len(data), record.IDLength):]
	return t
}

// CommandButton returns a button that runs a chat command. Menus made of these
// hold no state, so they work after a restart.
func CommandButton(chat, label, command, argument string) bridge.Button {
	prefix := "/"
	if record.ForGuests(chat) {
		prefix = guestCommand
	}
	return bridge.Button{Label: clip.Line(label, MaxLabel), Data: prefix + command + " " + argument}
}

func (r Request) button(label, choice string, style bridge.Style) bridge.Button {
	data := r.ID + choice
	if record.ForGuests(r.Chat) {
		data = guestCard + data
	}
	return bridge.Button{Label: label, Data: data, Style: style}
}

// Prose returns Markdown that shows plain text as it is, with nothing in it that a reader cannot see.
func Prose(text string) string { return markup.Escape(printable(text)) }

// brief is Prose for one line of at most n characters, counting those that are spelt out at their full length.
func brief(text string, n int) string { return markup.Escape(clip.Line(printable(text), n)) }

// printable is markup.Printable, but for the joiners that emoji and scripts such as Persian are written with.
func printable(text string) string {
	var out strings.Builder
	var previous rune
	from := 0
	for i, r := range text {
		if unicode.Is(unicode.Join_Control, r) && previous > unicode.MaxASCII && unicode.IsGraphic(previous) {
			out.WriteString(markup.Printable(text[from:i]) + string(r))
			from = i + utf8.RuneLen(r)
		}
		previous = r
	}
	return out.String() + markup.Printable(text[from:])
}
