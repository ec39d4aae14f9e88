package discord

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
)

const hiddenContent = "a message that Discord hides from me (mention me, or switch on the Message Content intent)"

var errStopped = errors.New("stopped before it was stored")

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
	c, err := l.placeOf(ctx, m)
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

// deliver hands m to the inbox if it is meant for the bot, or if the inbox listens there.
func (l *listener) deliver(ctx context.Context, c channel, m message) error {
	e, wanted, err := l.read(ctx, c, m)
	switch {
	case err != nil || !wanted:
		return err
	case !e.Overheard:
		return l.converse(ctx, c, e, m.ID)
	case time.Since(parseSnowflake(m.ID).time()) > bridge.KeepTalk: // a backfill reaches further back than talk is kept
	case !l.accept(ctx, e):
		return errStopped
	}
	return nil
}

// edited hands over a new version of a message. Discord also reports a link
// preview or a new thread as an update, but gives those no new time of editing.
func (l *listener) edited(ctx context.Context, m message) {
	if !m.byPerson() || m.EditedAt == "" {
		return
	}
	l.catchUp(ctx, m.Channel, math.MaxUint64) // The original must be handed over before its edit.
	var (
		e      bridge.Event
		wanted bool
	)
	c, err := l.placeOf(ctx, m)
	if err == nil {
		e, wanted, err = l.read(ctx, c, m)
	}
	if err != nil {
		l.log.Warn("cannot handle an edit from Discord", "chat", m.Channel, "error", err)
	}
	if !wanted {
		return
	}
	if thread := cmp.Or(m.Thread, l.places.channels[m.ID]); thread.isThread() && !e.Overheard {
		e = thread.locate(e) // The edit must go to the thread that the original went to.
	}
	e.ID = m.ID + ":edit:" + m.EditedAt
	e.Edited = true
	e.Partial = false
	l.accept(ctx, e)
}

// placeOf returns the channel of a message from the gateway.
func (l *listener) placeOf(ctx context.Context, m message) (channel, error) {
	if m.Guild == "" {
		return channel{ID: m.Channel, Type: discordgo.ChannelTypeDM}, nil
	}
	return l.places.channel(ctx, m.Channel)
}

// read turns m into an event in c, and reports whether the inbox wants that.
func (l *listener) read(ctx context.Context, c channel, m message) (e bridge.Event, wanted bool, err error) {
	self := l.places.self
	addressed := c.isPrivate() || c.isThread() && c.Owner == self.ID ||
		m.RepliesTo != nil && m.RepliesTo.Author.ID == self.ID ||
		slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == self.ID })
	var ownRole string
	if len(m.MentionRoles) > 0 && c.Guild != "" {
		if ownRole, err = l.places.role(ctx, c.Guild); err != nil && !addressed {
			return e, false, err
		}
	}
	e = c.locate(m.event(self, ownRole))
	if !addressed && !slices.Contains(m.MentionRoles, ownRole) {
		e.Overheard, e.Partial = true, false
		return e, e.Unsupported != hiddenContent && l.in.Listens(e.At), nil
	}
	if c.isPrivate() && len(e.Files) == 0 {
		e.Command, e.Text = typedCommand(e.Text, l.in.Commands())
	}
	return e, true, nil
}

// converse hands e, which happened in c, to the inbox. In a server's channel
// it first moves it to a thread on the message starter, if there is one.
func (l *listener) converse(ctx context.Context, c channel, e bridge.Event, starter string) error {
	if c.takesThreads() && starter != "" && l.in.Admits(e) {
		thread, err := l.places.openThread(ctx, c, starter, e.Text)
		if err == nil {
			e = thread.locate(e)
		} else {
			l.log.Warn("cannot open a Discord thread, so answering in the channel; "+
				"check that the bot may Create Public Threads",
				"chat", c.ID, "error", err)
		}
	}
	if !l.accept(ctx, e) {
		return errStopped
	}
	if l.in.Admits(withoutContent(e)) {
		id := parseSnowflake(e.ID)
		l.cursors.follow(e.At.Chat, id)
		l.cursors.follow(c.ID, id)
	}
	return nil
}

// withoutContent keeps only who wrote and where.
// If the inbox were shown a wrong code again, that would count as another guess.
func withoutContent(e bridge.Event) bridge.Event {
	return bridge.Event{ID: e.ID, At: e.At, From: e.From, Within: e.Within}
}
