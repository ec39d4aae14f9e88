// Package people lets owners invite and remove people, set what they may spend, and have the bot follow a group.
package people

import (
	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/internal/setting"
)

type feature struct {
	*hub.Core
	allowances allowances
}

// Feature returns the feature.
func Feature() hub.Feature {
	f := new(feature)
	return hub.Feature{Open: f.open, Settings: []setting.Setting{
		setting.Of("SAYSO_MEMBER_DAILY_USD", &f.allowances.member, setting.Dollars()).Or("2"),
		setting.Of("SAYSO_GUESTS_DAILY_USD", &f.allowances.guests, setting.Dollars()).Or("1"),
	}}
}

func (f *feature) open(core *hub.Core) hub.Parts {
	f.Core = core
	return hub.Parts{
		Commands: []command.Command{
			{Name: "listen", Argument: "switch", Description: "Let me follow this group's talk: on or off",
				Group: command.Settings, Run: f.listen},
			{Name: "invite", Argument: "role", Description: "Invite someone",
				Group: command.Bot, Personal: true, Run: invite},
			{Name: "people", Argument: "allowance", Description: "List or remove people, or set an allowance",
				Group: command.Bot, Personal: true, Run: f.listPeople},
			{Name: "remove", Run: f.removePerson},
		},
		Agent: func(c *agent.Config) { c.Allowance = f.allowanceFor },
	}
}
