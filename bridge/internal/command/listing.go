package command

import (
	"fmt"
	"strconv"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
)

const itemsPerPage = 5

// An item is a line of Markdown, with the button that acts on it, if it has one.
type item struct {
	text   string
	button bridge.Button
}

// listing shows one page of numbered items. The call's argument is the page's
// number, and the button for the next page sends its number to command.
func (c call) listing(title, verb string, items []item, command string) Reply {
	page, _ := strconv.Atoi(c.arg)
	pages := (len(items) + itemsPerPage - 1) / itemsPerPage
	page = max(min(page, pages-1), 0)
	r := say("%s", title)
	for i := page * itemsPerPage; i < min((page+1)*itemsPerPage, len(items)); i++ {
		r.Text += fmt.Sprintf("\n\n%d · %s", i+1, items[i].text)
		if button := items[i].button; button.Data != "" {
			button.Label = clip.Line(fmt.Sprintf("%s %d: %s", verb, i+1, button.Label), 40)
			r.Choices = append(r.Choices, button)
		}
	}
	if pages > 1 {
		r.Buttons = [][]bridge.Button{{c.button(fmt.Sprintf("Page %d of %d ›", page+1, pages), command, strconv.Itoa((page+1)%pages))}}
	}
	return r
}
