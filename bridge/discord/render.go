package discord

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	menuID      = "sayso:choices"
	maxLabel    = 80
	maxFileName = 200
	maxContent  = 2000

	// replyHint is needed because outside its own threads the bot answers only mentions and replies.
	replyHint = "\n-# To type an answer, reply to this message."
)

// A payload is a message as it is created or edited.
type payload struct {
	Content string `json:"content"`
	// Components is never null, which would leave old buttons in place.
	Components   []discordgo.ActionsRow `json:"components"`
	Attachments  []uploaded             `json:"attachments,omitempty"`
	Flags        discordgo.MessageFlags `json:"flags"`
	Mentions     mentions               `json:"allowed_mentions"`
	Reference    *reference             `json:"message_reference,omitempty"`
	Nonce        string                 `json:"nonce,omitempty"`
	EnforceNonce bool                   `json:"enforce_nonce,omitempty"`

	file *tools.File
}

type uploaded struct {
	ID   string `json:"id"`
	Name string `json:"filename"`
}

type reference struct {
	Message  string `json:"message_id"`
	Required bool   `json:"fail_if_not_exists"`
}

// mentions is the value of allowed_mentions. It lets a payload ping one user at most, and by default nobody.
type mentions struct{ user string }

func (m mentions) MarshalJSON() ([]byte, error) {
	allowed := struct {
		Parse []string `json:"parse"`
		Users []string `json:"users,omitempty"`
	}{Parse: []string{}}
	if m.user != "" {
		allowed.Users = []string{m.user}
	}
	return json.Marshal(allowed)
}

// render returns m as an edit. A new message adds flags that cannot change later.
func render(to bridge.Address, m bridge.Message) payload {
	p := payload{Content: Render(markup.Parse(m.Text)), Components: components(m),
		Flags: discordgo.MessageFlagsSuppressEmbeds}
	if !to.Private {
		p.address(m)
	}
	if m.File != nil {
		p.file = &tools.File{Name: cmp.Or(clip.Line(m.File.Name, maxFileName), "file"), Data: m.File.Data,
			Path: m.File.Path}
		p.Attachments = []uploaded{{ID: "0", Name: p.file.Name}}
	}
	return p
}

// address adds the mention and the hint that m needs in a server, if the message has room for them.
func (p *payload) address(m bridge.Message) {
	content := p.Content
	if m.Notify.ID != "" {
		content = "<@" + m.Notify.ID + ">\n" + content
	}
	if m.Question {
		content += replyHint
	}
	if markup.Units(content) <= maxContent {
		p.Content, p.Mentions.user = content, m.Notify.ID
	}
}

// renderNew returns m as a new message, for its user's eyes only if ephemeral.
func renderNew(to bridge.Address, m bridge.Message, ephemeral bool) payload {
	p := render(to, m)
	if !m.Ring {
		p.Flags |= discordgo.MessageFlagsSuppressNotifications
	}
	if ephemeral {
		p.Flags |= discordgo.MessageFlagsEphemeral
	}
	return p
}

func (p payload) request(method, path string) request {
	return request{method: method, path: path, body: p, file: p.file}
}

func components(m bridge.Message) []discordgo.ActionsRow {
	rows := []discordgo.ActionsRow{}
	if len(m.Choices) > 0 {
		menu := discordgo.SelectMenu{CustomID: menuID, Placeholder: "Choose…"}
		for _, c := range m.Choices {
			menu.Options = append(menu.Options, discordgo.SelectMenuOption{Label: label(c), Value: c.Data})
		}
		rows = append(rows, discordgo.ActionsRow{Components: []discordgo.MessageComponent{menu}})
	}
	for _, buttons := range m.Buttons {
		var row discordgo.ActionsRow
		for _, b := range buttons {
			row.Components = append(row.Components,
				discordgo.Button{Label: label(b), CustomID: b.Data, Style: colour(b.Style)})
		}
		rows = append(rows, row)
	}
	return slices.DeleteFunc(rows, func(row discordgo.ActionsRow) bool { return len(row.Components) == 0 })
}

// label is never blank, for which Discord would refuse the whole message.
func label(b bridge.Button) string { return cmp.Or(clip.Line(b.Label, maxLabel), "…") }

func colour(s bridge.Style) discordgo.ButtonStyle {
	switch s {
	case bridge.Positive:
		return discordgo.SuccessButton
	case bridge.Negative:
		return discordgo.DangerButton
	}
	return discordgo.SecondaryButton
}
