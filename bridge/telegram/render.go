package telegram

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

const (
	maxName = 32 // characters of a mention
	// replyHint is needed because only a reply reaches the bot under privacy mode.
	replyHint = "\n\n↩️ To type an answer, reply to this message."
)

var atName = regexp.MustCompile(`\B@\b`)

// withText makes a call with m's text as HTML in p, and again with plain text if Telegram cannot parse that.
func withText(p params, to bridge.Address, m bridge.Message, call func() error) error {
	mention, hint := additions(to, m)
	p["text"], p["parse_mode"] = mention+Render(markup.Parse(m.Text))+hint, "HTML"
	if err := call(); !refused(err).badMarkup() {
		return err
	}
	// Plain text has no code to keep an @name from pinging, so an invisible word joiner does.
	p["text"] = atName.ReplaceAllString(markup.Plain(m.Text), "@\u2060") + hint
	delete(p, "parse_mode")
	return call()
}

// additions returns the HTML that goes before and after m's text in a group.
// Both are left out if the message would no longer fit.
func additions(to bridge.Address, m bridge.Message) (mention, hint string) {
	if to.Private || m.Notify.ID == "" && !m.Question {
		return "", ""
	}
	name := clip.Line(markup.Printable(m.Notify.Name), maxName)
	if m.Notify.ID != "" {
		mention = `<a href="tg://user?id=` + html.EscapeString(m.Notify.ID) + `">` +
			html.EscapeString(strings.ReplaceAll(cmp.Or(name, "You"), "@", "")) + "</a>\n"
	}
	if m.Question {
		hint = replyHint
	}
	if len(Split(markup.Code(cmp.Or(name, "You"))+"\n\n"+m.Text+hint)) > 1 {
		return "", ""
	}
	return mention, hint
}

// sendParams gives the parameters that every new message has, with text or a file.
func (b *Bot) sendParams(to bridge.Address, m bridge.Message) params {
	p := params{}
	p.AddBool("disable_notification", !m.Ring)
	// After a group has become a supergroup, an old message's number is another message's.
	_, chat := b.upgrades.ids(to.Chat)
	question := locate(to, m.ReplyTo)
	replies := m.ReplyTo != "" && !to.Private && question["chat_id"] == chat
	if replies {
		p["reply_parameters"] = encode(replyParameters{ID: json.Number(question["message_id"]), Optional: true})
	}
	if k := keyboardOf(m); len(k.Rows) > 0 {
		p["reply_markup"] = encode(k)
	} else if m.Question && !to.Private { // a message can have buttons or this, not both
		p["reply_markup"] = encode(forceReply{Force: true, Selective: replies || m.Notify.ID != ""})
	}
	return p
}

func keyboardOf(m bridge.Message) keyboard {
	k := keyboard{Rows: [][]button{}} // Telegram refuses null
	addRow := func(buttons ...bridge.Button) {
		var row []button
		for _, b := range buttons {
			style := map[bridge.Style]string{bridge.Positive: "success", bridge.Negative: "danger"}[b.Style]
			row = append(row, button{Text: b.Label, Data: b.Data, Style: style})
		}
		if row != nil {
			k.Rows = append(k.Rows, row)
		}
	}
	for _, choice := range m.Choices {
		addRow(choice)
	}
	for _, row := range m.Buttons {
		addRow(row...)
	}
	return k
}
