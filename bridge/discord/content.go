package discord

import (
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
)

// event returns what m says, without the mentions of self and its role.
func (m message) event(self user, ownRole string) bridge.Event {
	unmention := strings.NewReplacer("<@"+self.ID+">", "", "<@!"+self.ID+">", "", "<@&"+ownRole+">", "")
	e := bridge.Event{
		ID: m.ID, Message: m.ID, From: m.Author.sender(),
		Text:  strings.TrimSpace(m.named(unmention.Replace(m.Content))),
		Files: m.files(m, true),
	}
	content := m.shown()
	switch quoted := m.RepliesTo; {
	case len(m.Forwards) > 0:
		e.Quote = &bridge.Quote{Text: content.quotation(), Forwarded: true}
		e.Files = append(e.Files, content.files(m, false)...)
		e.Partial = true // a comment on a forward is a message of its own
	case quoted != nil:
		said := quoted.shown()
		e.Quote = &bridge.Quote{Author: quoted.Author.name(), Text: said.quotation(), Message: quoted.ID}
		if len(quoted.Forwards) > 0 { // Discord does not say whose words they are
			e.Quote.Author, e.Quote.Forwarded = "", true
		}
		for _, f := range said.files(*quoted, false) {
			f.Quoted = true
			e.Files = append(e.Files, f)
		}
	}
	isQuoted := func(f bridge.Attachment) bool { return f.Quoted }
	if e.Quote != nil && e.Quote.Text == "" &&
		!slices.ContainsFunc(e.Files, isQuoted) {
		e.Quote = nil
	}
	switch {
	case content.Poll != nil:
		e.Unsupported = "a poll"
	case len(content.Stickers) > 0:
		e.Unsupported = "a sticker"
	case m.Content == "" && len(m.Attachments) == 0 && len(m.Forwards) == 0:
		e.Unsupported = hiddenContent
	case e.Text != "" || e.Quote != nil || len(e.Files) > 0:
	case len(m.Forwards) > 0:
		e.Unsupported = "a forwarded message without text"
	default:
		e.Text = "@" + self.name() // a bare mention is a greeting
	}
	return e
}

// shown is what a reader sees of m: the message that it forwards, or else itself.
func (m message) shown() message {
	if len(m.Forwards) > 0 {
		return m.Forwards[0].Message
	}
	return m
}

// named spells out the users whom m mentions in text.
func (m message) named(text string) string {
	var pairs []string
	for _, u := range m.Mentions {
		pairs = append(pairs, "<@"+u.ID+">", "@"+u.name(), "<@!"+u.ID+">", "@"+u.name())
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// quotation is all the text that m shows. An alert from a bot or a webhook
// often has no content, only embeds or components.
func (m message) quotation() string {
	lines := []string{m.Content}
	for _, e := range m.Embeds {
		lines = append(lines, e.Author.Name, e.Title, e.URL, e.Description)
		for _, f := range e.Fields {
			lines = append(lines, f.Name+": "+f.Value)
		}
		lines = append(lines, e.Footer.Text)
	}
	for _, c := range m.Components {
		lines = append(lines, c.lines()...)
	}
	return m.named(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
}

// lines lists the texts and links in c. Other buttons say nothing without their action, and are left out.
func (c component) lines() []string {
	lines := []string{c.Content}
	if c.URL != "" {
		lines = append(lines, c.Label+" ("+c.URL+")")
	}
	for _, child := range c.Children {
		lines = append(lines, child.lines()...)
	}
	if c.Accessory != nil {
		lines = append(lines, c.Accessory.lines()...)
	}
	return lines
}
