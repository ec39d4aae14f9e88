package conversation

import (
	"context"
	"strings"

	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

func help(_ context.Context, c command.Call) (command.Reply, error) {
	lines := []string{"Tell me what you need. Anything risky comes as a card, and waits for a tap."}
	if c.Role == record.Guest {
		lines = []string{"Ask me anything. I can read the web for you."}
	}
	var group command.Group
	for _, cmd := range c.Offered() {
		if cmd.Name == "start" {
			continue
		}
		if cmd.Group != group {
			group, lines = cmd.Group, append(lines, "", "**"+string(cmd.Group)+"**")
		}
		lines = append(lines, "/"+cmd.Name+" – "+cmd.Description)
	}
	return command.Say("%s", strings.Join(lines, "\n")), nil
}

func welcome(_ context.Context, c command.Call) (command.Reply, error) {
	const rest = "\n/tz sets your time zone, and /help lists the rest."
	switch c.Role {
	case record.Owner:
		return command.Say("Hello! You are an owner of this bot.\n\n" +
			"I can read and change files, run commands, read the web and set reminders. " +
			"Anything risky waits for your tap.\n\nTry: _write a shopping list to list.txt_" + rest), nil
	case record.Member:
		return command.Say("Hello! You are a member here, with files and notes of your own.\n\n" +
			"I can read documents and pictures, draw charts, " +
			"read the web and set reminders.\n\nTry: _remind me tomorrow at 9 to water the plants_" + rest), nil
	}
	return command.Say("Hello! Ask me anything; I can read the web for you. /help lists the commands."), nil
}
