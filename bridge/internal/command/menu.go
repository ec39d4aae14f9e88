package command

import (
	"fmt"
	"strconv"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/digest"
)

// What one message can offer.
const (
	MaxChoices   = 20
	ItemsPerPage = 5
)

// Button returns a button that gives a command in the caller's chat.
func (c Call) Button(label, command, arg string) bridge.Button {
	return card.CommandButton(c.Chat.Key, markup.Printable(label), command, arg)
}

// ShowCardButton is the button that moves a chat's open cards to its end.
func ShowCardButton(chat string) bridge.Button {
	return card.CommandButton(chat, "Show the card", ShowCard, "")
}

// ShortID stands for a name on a button, which has no room for a long one.
func ShortID(name string) string { return "#" + digest.Of(name)[:20] }

// Options makes a row of buttons for a setting, with the current value ticked.
func Options[T ~string](c Call, command string, values []T, current T) (row []bridge.Button) {
	for _, v := range values {
		label := string(v)
		if v == current {
			label = "✓ " + label
		}
		row = append(row, c.Button(label, command, string(v)))
	}
	return row
}

// An Item is a line of Markdown, with the button that acts on it, if it has one.
type Item struct {
	Text   string
	Button bridge.Button
}

// Listing shows one page of numbered items. The call's argument is the page's
// number, and the button for the next page sends its number to command.
func (c Call) Listing(title, verb string, items []Item, command string) Reply {
	page, _ := strconv.Atoi(c.Arg)
	pages := (len(items) + ItemsPerPage - 1) / ItemsPerPage
	page = max(min(page, pages-1), 0)
	r := Say("%s", title)
	for i := page * ItemsPerPage; i < min((page+1)*ItemsPerPage, len(items)); i++ {
		r.Text += fmt.Sprintf("\n\n%d · %s", i+1, items[i].Text)
		if button := items[i].Button; button.Data != "" {
			button.Label = clip.Line(fmt.Sprintf("%s %d: %s", verb, i+1, button.Label), 40)
			r.Choices = append(r.Choices, button)
		}
	}
	if pages > 1 {
		label := fmt.Sprintf("Page %d of %d ›", page+1, pages)
		r.Buttons = [][]bridge.Button{{c.Button(label, command, strconv.Itoa((page+1)%pages))}}
	}
	return r
}
