package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

const (
	// suggestTimeout leaves time to respond within the three seconds that Discord allows.
	suggestTimeout = 2 * time.Second
	maxSuggestions = 25
	maxSuggestion  = 100 // characters
	// maxEcho is how many characters of a prompt /ask shows. Escaped, they still fit a message.
	maxEcho = 900

	strangerNote = "You are not allowed to use this bot here."
	unpairedNote = "This bot has no owner yet. If it is yours, use /start with the code in its log."
)

// A response acknowledges an interaction.
type response struct {
	Type discordgo.InteractionResponseType `json:"type"`
	Data any                               `json:"data,omitempty"`
}

type deferral struct {
	Flags    discordgo.MessageFlags `json:"flags"`
	Mentions mentions               `json:"allowed_mentions"`
}

type suggestions struct {
	Choices []discordgo.ApplicationCommandOptionChoice `json:"choices"`
}

// interacted starts to acknowledge i, and returns the step, if any, that hands
// it to the inbox. It runs on the gateway's goroutine and waits for nothing.
func (l *listener) interacted(ctx context.Context, i interaction) step {
	c, e := i.place(), i.event()
	switch {
	case i.Type == discordgo.InteractionMessageComponent:
		return l.tapped(ctx, i, e)
	case i.Type == discordgo.InteractionApplicationCommandAutocomplete:
		l.crew.start(func() { l.suggest(ctx, i, e) })
		return nil
	case i.Type != discordgo.InteractionApplicationCommand:
		return nil
	case !l.in.Admits(e):
		return l.refuse(ctx, i, e)
	case e.Command == "":
		return l.asked(ctx, i, e)
	}
	command, _ := findCommand(l.in.Commands(), e.Command)
	t, data := newToken(i), deferral{}
	t.thinking, t.ephemeral = true, command.Personal
	if t.ephemeral {
		data.Flags = discordgo.MessageFlagsEphemeral
	}
	l.tokens.add(t)
	l.acknowledge(ctx, i, t, response{discordgo.InteractionResponseDeferredChannelMessageWithSource, data})
	return func(ctx context.Context) {
		l.catchUp(ctx, c.ID, parseSnowflake(i.ID))
		_ = l.converse(ctx, c, e, "") // It fails only when the bot is stopping.
	}
}

// refuse answers a stranger's command. Its step lets the inbox note who tried, for the log and for /people.
func (l *listener) refuse(ctx context.Context, i interaction, e bridge.Event) step {
	note := strangerNote
	if l.in.PairingCode() != "" {
		note = unpairedNote
	}
	l.acknowledge(ctx, i, newToken(i), saying(note, true))
	return func(ctx context.Context) { l.accept(ctx, withoutContent(e)) }
}

func (l *listener) tapped(ctx context.Context, i interaction, e bridge.Event) step {
	t := newToken(i)
	t.record(i.Message.ID, "",
		handle{path: t.original(), ephemeral: i.Message.Flags&discordgo.MessageFlagsEphemeral != 0})
	l.tokens.add(t)
	l.acknowledge(ctx, i, t, response{Type: discordgo.InteractionResponseDeferredMessageUpdate})
	return func(ctx context.Context) {
		l.catchUp(ctx, e.At.Chat, parseSnowflake(i.ID))
		l.accept(ctx, e)
	}
}

// asked handles /ask. Discord shows nobody the prompt, so the acknowledgement
// repeats it, and a thread can start from that.
func (l *listener) asked(ctx context.Context, i interaction, e bridge.Event) step {
	t, c := newToken(i), i.place()
	l.acknowledge(ctx, i, t, saying("> "+markup.Escape(clip.Line(cmp.Or(e.Text, "…"), maxEcho)), false))
	return func(ctx context.Context) {
		l.catchUp(ctx, c.ID, parseSnowflake(i.ID))
		var echo message
		if c.takesThreads() && t.usable(ctx) {
			if err := l.api.doWithRetries(ctx, request{method: http.MethodGet, path: t.original()}, &echo); err != nil {
				l.log.Warn("cannot open a Discord thread for /ask, so answering in the channel", "chat", c.ID,
					"error", err)
			}
		}
		_ = l.converse(ctx, c, e, echo.ID) // It fails only when the bot is stopping.
		if l.places.channels[echo.ID].isThread() {
			l.addMember(ctx, echo.ID, e.From.ID)
		}
	}
}

// addMember puts a user in a thread. One that starts from the bot's own message would otherwise not be listed for them.
func (l *listener) addMember(ctx context.Context, thread, user string) {
	add := request{method: http.MethodPut, path: "/channels/" + thread + "/thread-members/" + user}
	if err := l.api.doWithRetries(ctx, add, nil); err != nil {
		l.log.Warn("cannot add the asker to a Discord thread", "chat", thread, "error", err)
	}
}

func saying(markdown string, ephemeral bool) response {
	return response{discordgo.InteractionResponseChannelMessageWithSource,
		renderNew(bridge.Address{}, bridge.Message{Text: markdown}, ephemeral)}
}

func (l *listener) suggest(ctx context.Context, i interaction, e bridge.Event) {
	found := make(chan []string, 1)
	limited, cancel := context.WithTimeout(ctx, suggestTimeout)
	defer cancel()
	if l.in.Admits(e) {
		l.crew.start(func() { found <- l.in.Suggest(limited, e) })
	} else {
		found <- nil
	}
	var values []string
	select {
	case values = <-found:
	case <-limited.Done():
	}
	data := suggestions{Choices: []discordgo.ApplicationCommandOptionChoice{}}
	for _, v := range values {
		if v != "" && utf8.RuneCountInString(v) <= maxSuggestion && len(data.Choices) < maxSuggestions {
			data.Choices = append(data.Choices, discordgo.ApplicationCommandOptionChoice{Name: v, Value: v})
		}
	}
	l.acknowledge(ctx, i, newToken(i), response{discordgo.InteractionApplicationCommandAutocompleteResult, data})
}

// acknowledge sends r in the background, and then settles t.
func (l *listener) acknowledge(ctx context.Context, i interaction, t *token, r response) {
	l.crew.start(func() {
		defer close(t.settled)
		path := "/interactions/" + i.ID + "/" + i.Token + "/callback"
		err := l.api.doWithRetries(ctx, request{method: http.MethodPost, path: path, body: r}, nil)
		if err != nil && !hasCode(err, discordgo.ErrCodeInteractionHasAlreadyBeenAcknowledged) {
			t.spentBy(err)
			l.log.Warn("cannot acknowledge a Discord interaction", "chat", i.ChannelID, "error", err)
		}
	})
}

func (i interaction) place() channel {
	c := i.Channel
	if c.ID == "" && i.Guild == "" {
		c.Type = discordgo.ChannelTypeDM
	}
	c.ID, c.Guild = i.ChannelID, i.Guild
	return c
}

func (i interaction) event() bridge.Event {
	e := i.place().locate(bridge.Event{ID: i.ID, From: cmp.Or(i.Member.User, i.User).sender()})
	if i.Type == discordgo.InteractionMessageComponent {
		e.Tap = &bridge.Tap{Data: i.Data.CustomID, Message: i.Message.ID}
		if len(i.Data.Values) > 0 {
			e.Tap.Data = i.Data.Values[0]
		}
		return e
	}
	if i.Data.Name != ask {
		e.Command = i.Data.Name
	}
	if len(i.Data.Options) > 0 {
		_ = json.Unmarshal(i.Data.Options[0].Value, &e.Text) // Our only option is a string, so any other is ignored.
		e.Text = strings.TrimSpace(e.Text)
	}
	return e
}
