package command

import (
	"context"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
)

// A command has either run, which may take a while, or control, which acts on the chat's runs at once.
type command struct {
	bridge.Command
	// group is the command's heading in /help. Without one, it is only for buttons.
	group   string
	users   users
	run     func(ctx context.Context, c call) (Reply, error)
	control func(runs Runs, c call) (Reply, error)
	suggest func(ctx context.Context, cfg *Config, typed string) []string
	// timeLimit replaces the usual limit, if it is longer.
	timeLimit time.Duration
}

func (c command) onlyForButtons() bool { return c.group == "" && c.Name != SignIn }

// users says who may use a command, beside owners.
type users int

const (
	ownersOnly users = iota
	privateMembers
	members
	everyone
)

func (c call) may(cmd command) bool {
	switch c.Role {
	case record.Owner:
		return true
	case record.Member:
		return cmd.users >= members || cmd.users == privateMembers && c.Chat.At.Private
	}
	return cmd.users == everyone
}

// The groups of /help.
const (
	talking  = "Conversation"
	working  = "Work"
	later    = "Reminders and notes"
	settings = "Settings"
	running  = "The bot"
)

// SignIn is the command that takes a message with the address that a sign-in ended on. It is in no menu.
const SignIn = "signin"

func table() []command {
	public := func(name, argument, description string) bridge.Command {
		return bridge.Command{Name: name, Argument: argument, Description: description}
	}
	personal := func(name, argument, description string) bridge.Command {
		return bridge.Command{Name: name, Argument: argument, Description: description, Personal: true}
	}
	button := func(name string) bridge.Command { return bridge.Command{Name: name} }
	model := public("model", "name", "Choose the model")
	model.Suggests = true
	return []command{
		{Command: public("new", "", "Start a new conversation"), group: talking, users: everyone, control: newConversation},
		{Command: public("stop", "", "Stop the current run"), group: talking, users: everyone, control: stopRun},
		{Command: personal("status", "", "Show what is going on"), group: talking, users: everyone, run: showStatus},
		{Command: public("compact", "", "Summarise the conversation to free room"), group: talking, control: compact},
		{Command: personal("export", "", "Send the conversation as a file"), group: talking, users: privateMembers, run: export},

		{Command: public("undo", "", "Take back the last task's changes"), group: working, users: members, run: undoTask, timeLimit: undoTime},
		{Command: public("redo", "", "Reverse the last /undo"), group: working, users: members, run: redoTask, timeLimit: undoTime},
		{Command: public("cd", "folder", "Work in a folder"), group: working, run: chooseFolder},
		{Command: public("jobs", "", "List or stop background jobs"), group: working, run: listJobs},
		{Command: public("skills", "name", "List, run or remove skills"), group: working, run: useSkills},
		{Command: personal("audit", "", "List recent actions, and who allowed them"), group: working, users: privateMembers, run: showAudit},

		{Command: public("remind", "reminder", "Set a reminder, such as: 18:00 call Sam"), group: later, users: members, run: remind},
		{Command: public("reminders", "", "List or cancel reminders, tasks and triggers"), group: later, users: members, run: listReminders},
		{Command: public("tz", "zone", "Set your time zone"), group: later, users: members, run: chooseZone},
		{Command: personal("memory", "", "List or delete notes about you"), group: later, users: privateMembers, run: showMemory},

		{Command: model, group: settings, run: chooseModel, suggest: suggestModels},
		{Command: public("reasoning", "level", "Set how hard the model thinks"), group: settings, run: chooseReasoning},
		{Command: public("policy", "tier", "Set what runs without a tap"), group: settings, run: choosePolicy},
		{Command: public("agent", "name", "Choose an agent profile"), group: settings, run: chooseAgent},
		{Command: public("persona", "instructions", "Set standing instructions"), group: settings, users: privateMembers, run: choosePersona},
		{Command: public("listen", "switch", "Let me follow this group's talk: on or off"), group: settings, run: listen},

		{Command: personal("invite", "role", "Invite someone"), group: running, run: invite},
		{Command: personal("people", "allowance", "List or remove people, or set an allowance"), group: running, run: listPeople},
		{Command: personal("mcp", "action", "List, add or sign in to MCP servers"), group: running, run: manageServers, timeLimit: serverTime},
		{Command: personal("usage", "", "Show tokens and cost"), group: running, run: showUsage},
		{Command: personal("help", "", "List the commands"), group: running, users: everyone, run: help},
		{Command: personal("start", "code", "Get started, or join with a code"), group: running, users: everyone, run: welcome},

		{Command: button("retry"), users: everyone, control: retry},
		{Command: button("retrytask"), control: retryTask},
		{Command: button("goon"), control: goOn},
		{Command: button("address"), run: sendAddress},
		{Command: button("card"), users: members, control: showCards},
		{Command: button("diff"), users: members, run: showDiff},
		{Command: button("revoke"), run: revoke},
		{Command: button("kill"), run: stopJob},
		{Command: button("cancel"), users: members, run: cancelReminder},
		{Command: button("snooze"), users: members, run: snooze},
		{Command: button("forget"), users: privateMembers, run: forgetNote},
		{Command: button("remove"), run: removePerson},
		{Command: button(SignIn), run: finishSignIn, timeLimit: serverTime},
	}
}
