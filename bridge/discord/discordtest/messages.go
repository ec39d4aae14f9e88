package discordtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Message flags.
const (
	flagNoEmbeds  = 1 << 2
	flagEphemeral = 1 << 6
	flagSilent    = 1 << 12
	flagVoice     = 1 << 13
)

const (
	maxUpload = 10 << 20
	nonceLife = 3 * time.Minute

	codeFiltered = 200000
)

// A Message is a message as a reader sees it now.
type Message struct {
	ID, Text  string
	Buttons   []Button // a select menu's options too
	Files     []File
	Ephemeral bool
	Silent    bool // it notified nobody
	Thinking  bool // it is a deferred response, still empty
	Previews  bool // links would show embeds
	Pings     bool // a mention in it could have notified someone who is not in Mentions, at some time
	// Mentions are the users whom it names and was allowed to notify.
	Mentions []string
	ReplyTo  string // the id of the message that it answers

	author  string
	nonce   string
	created time.Time
	extra   object // further fields of a user's message
}

// A Button is a button or an option of a select menu.
type Button struct {
	Label, Data string
	Style       int    // 2 grey, 3 green, 4 red
	Menu        string // the custom id of its select menu, if it is in one
}

// A File is an attachment.
type File struct {
	Name, Type string // Type is the media type
	Data       []byte

	id string
}

// Button returns the first button whose label contains label, in any case.
func (m Message) Button(label string) (Button, bool) {
	for _, b := range m.Buttons {
		if strings.Contains(strings.ToLower(b.Label), strings.ToLower(label)) {
			return b, true
		}
	}
	return Button{}, false
}

// wire returns m as the REST API shows it.
func (s *Server) wire(ch *channel, m *Message) object {
	o := object{"id": m.ID, "channel_id": ch.id, "type": 0, "author": wireUser(m.author), "content": m.Text,
		"attachments": s.wireFiles(m.Files)}
	if m.Ephemeral {
		o["flags"] = flagEphemeral
	}
	maps.Copy(o, m.extra)
	if thread := s.channel(m.ID); thread != nil {
		o["thread"] = thread.wire()
	}
	if s.settings.NoContentIntent && ch.kind != dmChannel && m.author != BotID &&
		!strings.Contains(m.Text, "<@"+BotID+">") {
		o["content"], o["attachments"] = "", []object{}
	}
	return o
}

func (s *Server) wireFiles(files []File) []object {
	all := []object{}
	for _, f := range files {
		link := fmt.Sprintf("%s/attachments/%s?ex=%d", s.URL, f.id, time.Now().Add(linkLife).Unix())
		all = append(all,
			object{"id": f.id, "filename": f.Name, "content_type": f.Type, "size": len(f.Data), "url": link})
	}
	return all
}

func (s *Server) store(files []File) []File {
	files = slices.Clone(files)
	for i := range files {
		files[i].id = s.newID()
		s.files[files[i].id] = files[i].Data
	}
	return files
}

// publish adds m to a channel and tells the bot, as Discord does of the bot's own messages too.
func (s *Server) publish(ch *channel, m *Message) {
	m.ID, m.created = s.newID(), time.Now()
	ch.messages = append(ch.messages, m)
	s.announce("MESSAGE_CREATE", ch, m)
}

// announce sends an event about m, if the bot's intents cover it.
func (s *Server) announce(kind string, ch *channel, m *Message) {
	event, intent := s.wire(ch, m), intentDirectMessages
	if ch.kind != dmChannel {
		event["guild_id"], intent = GuildID, intentGuildMessages
	}
	if s.session != nil && s.session.intents&intent != 0 {
		s.dispatch(kind, event)
	}
}

type payload struct {
	Content    *string
	Components *[]struct{ Components []component }
	Flags      *int
	Mentions   *struct {
		Parse, Users, Roles []string
		Replied             bool `json:"replied_user"`
	} `json:"allowed_mentions"`
	Reference *struct {
		ID       string `json:"message_id"`
		Required *bool  `json:"fail_if_not_exists"`
	} `json:"message_reference"`
	Nonce   string
	Enforce bool `json:"enforce_nonce"`

	files []File
}

type component struct {
	Type, Style int
	Label       string
	ID          string `json:"custom_id"`
	Options     []struct{ Label, Value string }
}

func parse(body []byte, files []File) (payload, *refusal) {
	p := payload{files: files}
	switch err := json.Unmarshal(body, &p); {
	case err != nil:
		return p, invalid("%v", err)
	case p.Content != nil && !within(*p.Content, 0, 2000):
		return p, invalid("content must be 2000 or fewer in length")
	case !within(p.Nonce, 0, 25):
		return p, invalid("nonce must be 25 or fewer in length")
	case slices.ContainsFunc(files, func(f File) bool { return len(f.Data) > maxUpload }):
		return p, &refusal{http.StatusRequestEntityTooLarge, 40005, "Request entity too large"}
	}
	return p, nil
}

func (p payload) has(flag int) bool { return p.Flags != nil && *p.Flags&flag != 0 }

// write changes the fields of m that p carries, or none if Discord would refuse it.
func (s *Server) write(m *Message, p payload) *refusal {
	next := *m
	if p.Content != nil {
		if s.settings.Filter != "" && strings.Contains(*p.Content, s.settings.Filter) {
			return &refusal{http.StatusBadRequest, codeFiltered, "Message was blocked by automatic moderation"}
		}
		next.Text, next.Mentions = cleaned(*p.Content), nil
		open := p.Mentions == nil || len(p.Mentions.Parse)+len(p.Mentions.Roles) > 0
		next.Pings = next.Pings || open && strings.Contains(next.Text, "@")
		if p.Mentions != nil {
			next.Mentions = slices.DeleteFunc(p.Mentions.Users,
				func(id string) bool { return !strings.Contains(next.Text, "<@"+id+">") })
		}
	}
	if p.Flags != nil {
		next.Previews = !p.has(flagNoEmbeds)
	}
	if p.Components != nil {
		var refused *refusal
		if next.Buttons, refused = p.buttons(); refused != nil {
			return refused
		}
	}
	next.Files, next.Thinking = slices.Concat(next.Files, s.store(p.files)), false
	if strings.TrimSpace(next.Text) == "" && len(next.Buttons)+len(next.Files) == 0 {
		return &refusal{http.StatusBadRequest, 50006, "Cannot send an empty message"}
	}
	*m = next
	return nil
}

func (p payload) buttons() (all []Button, refused *refusal) {
	const button, menu = 2, 3
	seen := map[string]bool{}
	unique := func(key string) bool { defer func() { seen[key] = true }(); return !seen[key] }
	for i, row := range *p.Components {
		ok := i < 5 && len(row.Components) >= 1 && len(row.Components) <= 5
		for _, c := range row.Components {
			ok = ok && within(c.ID, 1, 100) && unique("id "+c.ID)
			if c.Type == button {
				ok = ok && within(c.Label, 1, 80) && c.Style >= 1 && c.Style <= 4
				all = append(all, Button{Label: c.Label, Data: c.ID, Style: c.Style})
				continue
			}
			ok = ok && c.Type == menu && len(row.Components) == 1 && len(c.Options) >= 1 && len(c.Options) <= 25
			for _, o := range c.Options {
				ok = ok && within(o.Label, 1, 100) && within(o.Value, 1, 100) && unique("value "+o.Value)
				all = append(all, Button{Label: o.Label, Data: o.Value, Menu: c.ID})
			}
		}
		if !ok {
			return nil, invalid("components, row %d", i)
		}
	}
	return all, nil
}

// post publishes a new message of the bot's.
func (s *Server) post(ch *channel, p payload, ephemeral bool) (*Message, *refusal) {
	m := &Message{author: BotID, nonce: p.Nonce, Ephemeral: ephemeral, Silent: p.has(flagSilent), Previews: true}
	switch r := p.Reference; {
	case r == nil:
	case ch.message(r.ID) != nil:
		m.ReplyTo, m.Pings = r.ID, p.Mentions == nil || p.Mentions.Replied
	case r.Required == nil || *r.Required:
		return nil, invalid("message_reference: Unknown message")
	}
	if refused := s.write(m, p); refused != nil {
		return nil, refused
	}
	s.publish(ch, m)
	return m, nil
}

func (s *Server) create(c call, ch *channel) (any, *refusal) {
	p, refused := parse(c.body, c.files)
	if refused != nil {
		return nil, refused
	}
	m := first(ch.messages, func(m *Message) bool {
		return p.Enforce && p.Nonce != "" && m.nonce == p.Nonce && time.Since(m.created) < nonceLife
	})
	if m == nil {
		// A channel ignores the ephemeral flag.
		if m, refused = s.post(ch, p, false); refused != nil {
			return nil, refused
		}
	}
	return s.wire(ch, m), nil
}

func (s *Server) channelMessage(c call, ch *channel) (any, *refusal) {
	m := ch.message(c.PathValue("message"))
	if m != nil && m.Ephemeral {
		m = nil
	}
	return s.onMessage(c, ch, m)
}

// onMessage reads, edits or deletes m, which may be nil.
func (s *Server) onMessage(c call, ch *channel, m *Message) (any, *refusal) {
	switch {
	case m == nil:
		return nil, unknown(10008, "Message")
	case c.Method == http.MethodGet:
		return s.wire(ch, m), nil
	case m.author != BotID:
		return nil, &refusal{http.StatusForbidden, 50005, "Cannot edit a message authored by another user"}
	case c.Method == http.MethodDelete:
		ch.messages = slices.DeleteFunc(ch.messages, func(other *Message) bool { return other == m })
		return nil, nil
	}
	p, refused := parse(c.body, c.files)
	if refused == nil {
		refused = s.write(m, p)
	}
	return s.wire(ch, m), refused
}
