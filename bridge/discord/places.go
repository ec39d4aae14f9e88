package discord

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/internal/clip"
)

const (
	maxChannels   = 10_000
	maxThreadName = 50 // characters; Discord takes 100, counting some as two
)

// places knows the bot's channels, threads and roles. What the gateway has not told it, it asks for.
type places struct {
	api      *api
	self     user
	channels map[string]channel
	roles    map[string]string // the bot's own role by server, "" if it has none
}

func newPlaces(a *api) places {
	return places{api: a, channels: map[string]channel{}, roles: map[string]string{}}
}

func (p *places) add(c channel) {
	if len(p.channels) >= maxChannels {
		clear(p.channels)
	}
	p.channels[c.ID] = c
}

func (p *places) addGuild(g guild) {
	for _, c := range slices.Concat(g.Channels, g.Threads) {
		c.Guild = g.ID
		p.add(c)
	}
	for _, r := range g.Roles {
		p.addRole(g.ID, r)
	}
}

func (p *places) addRole(guild string, r role) {
	if r.Tags.Bot == p.self.ID {
		p.roles[guild] = r.ID
	}
}

func (p *places) channel(ctx context.Context, id string) (channel, error) {
	c, known := p.channels[id]
	if known {
		return c, nil
	}
	if err := p.api.doWithRetries(ctx, request{method: http.MethodGet, path: "/channels/" + id}, &c); err != nil {
		return c, err
	}
	p.add(c)
	return c, nil
}

// role returns the role that Discord made for the bot in a server. It has the
// bot's name, so people often mention it by mistake.
func (p *places) role(ctx context.Context, guild string) (string, error) {
	if id, known := p.roles[guild]; known {
		return id, nil
	}
	var all []role
	get := request{method: http.MethodGet, path: "/guilds/" + guild + "/roles"}
	if err := p.api.doWithRetries(ctx, get, &all); err != nil && !permanent(err) {
		return "", err
	}
	p.roles[guild] = ""
	for _, r := range all {
		p.addRole(guild, r)
	}
	return p.roles[guild], nil
}

// openThread returns the thread on a message in parent, which it opens if
// there is none. A thread has its message's id, so this is safe to repeat.
func (p *places) openThread(ctx context.Context, parent channel, messageID, topic string) (channel, error) {
	if thread := p.channels[messageID]; thread.isThread() {
		return thread, nil
	}
	thread := channel{ID: messageID, Type: discordgo.ChannelTypeGuildPublicThread, Guild: parent.Guild,
		Parent: parent.ID}
	body := struct {
		Name string `json:"name"`
	}{cmp.Or(clip.Line(topic, maxThreadName), "Conversation")}
	path := "/channels/" + parent.ID + "/messages/" + messageID + "/threads"
	err := p.api.doWithRetries(ctx, request{method: http.MethodPost, path: path, body: body}, &thread)
	switch {
	case err == nil:
		p.add(thread)
	case !hasCode(err, discordgo.ErrCodeThreadAlreadyCreatedForThisMessage):
		return channel{}, err
	}
	return thread, nil
}
