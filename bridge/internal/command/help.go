package command

import (
	"context"
	"strings"

	"github.com/sayso/sayso/bridge/record"
)

func help(_ context.Context, c call) (Reply, error) {
	lines := []string{"Tell me what you need. Anything risky comes as a card, and waits for a tap."}
	if c.Role == record.Guest {
		lines = []string{"Ask me anything. I can read the web for you."}
	}
	var group string
	for _, cmd := range c.list {
		if cmd.group == "" || cmd.Name == "start" || !c.may(cmd) {
			continue
		}
		if cmd.group != group {
			group, lines = cmd.group, append(lines, "", "**"+cmd.group+"**")
		}
		lines = append(lines, "/"+cmd.Name+" – "+cmd.Description)
	}
	return say("%s", strings.Join(lines, "\n")), nil
}

func welcome(_ context.Context, c call) (Reply, error) {
	const rest = "\n/tz sets your time zone, and /help lists the rest."
	switch c.Role {
	case record.Owner:
		return say("Hello! You are an owner of this bot.\n\nI can read and change files, run commands, read the web and set reminders. " +
			"Anything risky waits for your tap.\n\nTry: _write a shopping list to list.txt_" + rest), nil
	case record.Member:
		return say("Hello! You are a member here, with files and notes of your own.\n\nI can read documents and pictures, draw charts, " +
			"read the web and set reminders.\n\nTry: _remind me tomorrow at 9 to water the plants_" + rest), nil
	}
	return say("Hello! Ask me anything; I can read the web for you. /help lists the commands."), nil
}
