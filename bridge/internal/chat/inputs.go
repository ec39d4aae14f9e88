package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/record"
)

func (h *host) Receive(ctx context.Context) (inputs []agent.Input) {
	switch {
	case h.run.End != nil:
		for _, text := range h.run.End.Unread {
			inputs = append(inputs, agent.Input{Text: text, Authors: journal.Authors{Said: text}})
		}
		return inputs
	case h.run.Scheduled != nil:
		return h.taskInputs()
	}
	var chat *record.Chat
	var messages []intake.Message
	h.failure = h.routine.call(func() error {
		chat, messages = h.loop.chat, h.loop.replies().messagesFor(h.run.By)
		return nil
	})
	for _, m := range messages {
		reading, err := messageReader{h.ctx, h.loop, h.routine, chat, h.run}.read(ctx, m)
		h.failure = errors.Join(h.failure, err)
		if record.ForGuests(chat.Key) {
			reading.Authors.Sender = h.run.By.ID
		}
		if err == nil && reading.Usable {
			inputs = append(inputs, reading.Input)
		}
	}
	if len(inputs) > 0 {
		h.addContext(&inputs[0], chat, messages[0][0].Event)
	}
	return inputs
}

// addContext puts before a request what has happened, and what the group has said, since the last one.
func (h *host) addContext(in *agent.Input, chat *record.Chat, e bridge.Event) {
	var lines []string
	h.news = chat.News
	for _, news := range chat.News {
		if news.Outside {
			news.Text, in.Outside = window.Outside(news.Text), true
		}
		lines = append(lines, news.Text)
	}
	if len(lines) > 0 {
		lines = slices.Insert(lines, 0, "[Since the last message:]")
	}
	places := []bridge.Address{chat.At}
	if len(e.Within) > 0 && !chat.Written { // a new thread goes on from the talk in its channel
		places = append(places, bridge.Address{Platform: chat.At.Platform, Chat: e.Within[0]})
	}
	var talk string
	var err error
	if talk, h.talkRead, err = h.cfg.Talk.Since(chat.TalkRead, places...); err != nil {
		h.cfg.Log.Warn("a group's talk could not be read", "chat", chat.Key, "error", err)
	}
	if talk != "" {
		lines, in.Outside = append(lines, "[People here said, not to you:]", window.Outside(talk)), true
		in.Authors.Links += "\n" + place.Links(talk)
	}
	if len(lines) > 0 {
		in.Text = strings.Join(lines, "\n") + "\n\n" + in.Text
	}
}

// taskInputs returns the one message that a scheduled run gets, until a step has taken it.
func (h *host) taskInputs() []agent.Input {
	var begun bool
	h.failure = h.routine.call(func() error { begun = findRun(h.loop.chat, h.run.ID).Begun; return nil })
	if begun || h.failure != nil {
		return nil
	}
	return []agent.Input{h.cfg.Schedules.Request(h.chat, *h.run.Scheduled)}
}
