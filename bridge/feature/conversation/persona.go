package conversation

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
)

const maxPersona = 1500 // characters

func choosePersona(_ context.Context, c command.Call) (command.Reply, error) {
	set := func(text string) func(*record.Chat) { return func(chat *record.Chat) { chat.Persona = text } }
	switch {
	case utf8.RuneCountInString(c.Arg) > maxPersona:
		return command.Say("That is over %d characters. Please shorten it.", maxPersona), nil
	case strings.EqualFold(c.Arg, "clear"):
		return command.Say("This chat has no standing instructions now.").With(set("")), nil
	case c.Arg != "":
		return command.Say("I will follow that in this chat from now on.").With(set(c.Arg)), nil
	case c.Chat.Persona == "":
		return command.Say("This chat has no standing instructions. Set some like this:\n" +
			"`/persona Answer in French, briefly.`"), nil
	}
	r := command.Say("Standing instructions:\n%s", markup.Escape(c.Chat.Persona))
	r.Buttons = [][]bridge.Button{{c.Button("Clear", "persona", "clear")}}
	return r, nil
}
