// Package conversation is what every chat has: the commands that start, stop and show
// its work, its persona and profile, and the tools that belong to talking itself.
package conversation

import (
	"context"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/chart"
)

type feature struct{ *hub.Core }

// Feature returns the feature.
func Feature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		f := feature{core}
		all := append([]tools.Tool{tools.Clock(), chart.Tool()}, agent.Tools()...)
		if core.HasChats() {
			all = append(all, askTool())
		}
		return hub.Parts{Tools: all, Commands: f.commands(), Doctor: f.doctor}
	}}
}

func (f feature) commands() []command.Command {
	return []command.Command{
		{Name: "new", Description: "Start a new conversation",
			Group: command.Talking, Users: command.Everyone, Control: newConversation},
		{Name: command.Stop, Description: "Stop the current run",
			Group: command.Talking, Users: command.Everyone, Control: stopRun},
		{Name: "status", Description: "Show what is going on",
			Group: command.Talking, Users: command.Everyone, Personal: true, Run: f.showStatus},
		{Name: "compact", Description: "Summarise the conversation to free room",
			Group: command.Talking, Control: compact},
		{Name: "export", Description: "Send the conversation as a file",
			Group: command.Talking, Users: command.PrivateMembers, Personal: true, Run: f.export},
		{Name: "agent", Argument: "name", Description: "Choose an agent profile",
			Group: command.Settings, Run: f.chooseAgent},
		{Name: "persona", Argument: "instructions", Description: "Set standing instructions",
			Group: command.Settings, Users: command.PrivateMembers, Run: choosePersona},
		{Name: "help", Description: "List the commands",
			Group: command.Bot, Users: command.Everyone, Personal: true, Run: help},
		{Name: "start", Argument: "code", Description: "Get started, or join with a code",
			Group: command.Bot, Users: command.Everyone, Personal: true, Run: welcome},
		{Name: command.Retry, Users: command.Everyone, Control: retry},
		{Name: command.ShowCard, Users: command.Members, Control: showCards},
	}
}

func (f feature) doctor(_ context.Context, r *doctor.Report) {
	_, broken := f.Agent.Profiles()
	for _, problem := range broken {
		r.Warn("SAYSO_AGENTS_DIR", problem.Error())
	}
}
