// Package policy lets a chat choose what runs without a tap, revoke its grants, and see who allowed what.
package policy

import (
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
)

type feature struct{ *hub.Core }

// Feature returns the feature.
func Feature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		return hub.Parts{Commands: []command.Command{
			{Name: "policy", Argument: "tier", Description: "Set what runs without a tap",
				Group: command.Settings, Run: choosePolicy},
			{Name: "audit", Description: "List recent actions, and who allowed them",
				Group: command.Working, Users: command.PrivateMembers, Personal: true, Run: feature{core}.showAudit},
			{Name: "revoke", Run: revoke},
		}}
	}}
}
