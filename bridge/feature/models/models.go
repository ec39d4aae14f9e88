// Package models holds the operator's choice of models, lets a chat make its own, and shows what they cost.
package models

import (
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
)

type feature struct{ *hub.Core }

// Feature returns the commands. The settings are in Choice, since sayso init needs them before there is a hub.
func Feature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		f := feature{core}
		return hub.Parts{Commands: []command.Command{
			{Name: "model", Argument: "name", Description: "Choose the model",
				Group: command.Settings, Run: f.chooseModel, Suggest: f.suggestModels},
			{Name: "reasoning", Argument: "level", Description: "Set how hard the model thinks",
				Group: command.Settings, Run: f.chooseReasoning},
			{Name: "usage", Description: "Show tokens and cost",
				Group: command.Bot, Personal: true, Run: f.showUsage},
		}}
	}}
}
