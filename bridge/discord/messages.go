package discord

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
)

// heard handles a message from the gateway.
func (l *listener) heard(ctx context.Context, m message) {
	if !m.byPerson() {
		return
	}
	id := parseSnowflake(m.ID)
	l.catchUp(ctx, m.Channel, id)
	if l.cursors.fetched(m.Channel, id) {
		return
	}
	c, err := channel{ID: m.Channel, Type: discordgo.ChannelTypeDM}, error(nil)
	if m.Guild != "" {
		c, err = l.places.channel(ctx, m.Channel)
	}
	if err != nil && (permanent(err) || !l.cursors.has(m.Channel)) {
		// No backfill will bring this message again, so take its place for a plain channel.
		c, err = channel{ID: m.Channel, Type: discordgo.ChannelTypeGuildText, Guild: m.Guild}, nil
	}
	if err == nil {
		err = l.deliver(ctx, c, m)
	}
	if err != nil {
		l.log.Warn("cannot handle a message from Discord yet", "chat", m.Channel, "error", err)
		l.cursors.missed(m.Channel, id)
		return
	}
	l.cursors.passed(m.Channel, id)
}

// byPerson leaves out bots, webhooks and notices such as "pinned a message".
func (m message) byPerson() bool {
	return m.Author.ID != "" && !m.Author.Bot && m.Webhook == "" &&
		(m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply)
}

// deliver hands m to the inbox if it is meant for the bot.
func (l *listener) deliver(ctx context.Context, c channel, m message) error {
	self := l.places.self
	addressed := c.isPrivate() || c.isThread() && c.Owner == self.ID ||
		m.RepliesTo != nil && m.RepliesTo.Author.ID == self.ID ||
		slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == self.ID })
	var ownRole string
	if len(m.MentionRoles) > 0 && c.Guild != "" {
		var err error
		if ownRole, err = l.places.role(ctx, c.Guild); err != nil && !addressed {
			return err
		}
	}
	if !addressed && !slices.Contains(m.MentionRoles, ownRole) {
		return nil
	}
	e := c.locate(m.event(self, ownRole))
	if c.isPrivate() && len(e.Files) == 0 {
		e.Command, e.Text = typedCommand(e.Text, l.in.Commands())
	}
	return l.converse(ctx, c, e, m.ID)
}

// converse hands e, which happened in c, to the inbox. In a server's channel
// it first moves it to a thread on the message starter, if there is one.
func (l *listener) converse(ctx context.Context, c channel, e bridge.Event, starter string) error {
	if c.takesThreads() && starter != "" && l.in.Admits(e) {
		thread, err := l.places.openThread(ctx, c, starter, e.Text)
		if err == nil {
			e = thread.locate(e)
		} else {
			l.log.Warn("cannot open a Discord thread, so answering in the channel; check that the bot may Create Public Threads",
				"chat", c.ID, "error", err)
		}
	}
	if !l.accept(ctx, e) {
		return errors.New("stopped before it was stored")
	}
	// Asked of the sender alone, so that a wrong pairing code does not count twice.
	if l.in.Admits(bridge.Event{At: e.At, From: e.From, Within: e.Within}) {
		id := parseSnowflake(e.ID)
		l.cursors.follow(e.At.Chat, id)
		l.cursors.follow(c.ID, id)
	}
	return nil
}

// event returns what m says, without the mentions of self and its role.
func (m message) event(self user, ownRole string) bridge.Event {
	unmention := strings.NewReplacer("<@"+self.ID+">", "", "<@!"+self.ID+">", "", "<@&"+ownRole+">", "")
	e := bridge.Event{
		ID: m.ID, From: m.Author.sender(),
		Text:  strings.TrimSpace(m.named(unmention.Replace(m.Content))),
		Files: m.files(m, true),
	}
	content := m.shown()
	switch quoted := m.RepliesTo; {
	case len(m.Forwards) > 0:
		e.Quote = &bridge.Quote{Text: content.named(content.Content), Forwarded: true}
		e.Files = append(e.Files, content.files(m, false)...)
		e.Partial = true // a comment on a forward is a message of its own
	case quoted != nil:
		said := quoted.shown()
		e.Quote = &bridge.Quote{Author: quoted.Author.name(), Text: said.named(said.Content)}
		if len(quoted.Forwards) > 0 { // Discord does not say whose words they are
			e.Quote.Author, e.Quote.Forwarded = "", true
		}
		if quoted.Author.ID != self.ID {
			e.Files = append(e.Files, said.files(*quoted, false)...)
		}
	}
	if e.Quote != nil && e.Quote.Text == "" {
		e.Quote = nil
	}
	switch {
	case content.Poll != nil:
		e.Unsupported = "a poll"
	case len(content.Stickers) > 0:
		e.Unsupported = "a sticker"
	case m.Content == "" && len(m.Attachments) == 0 && len(m.Forwards) == 0:
		e.Unsupported = "a message that Discord hides from me (mention me, or switch on the Message Content intent)"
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
