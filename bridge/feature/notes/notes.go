// Package notes has the agent remember things about a person, who can list and delete them.
package notes

import (
	"slices"
	"time"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/tools/memory"
)

type feature struct{ *hub.Core }

// Feature returns the feature.
func Feature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		f := feature{core}
		return hub.Parts{
			Tools: memory.Tools(core.Store),
			Commands: []command.Command{
				{Name: "memory", Description: "List or delete notes about you",
					Group: command.Later, Users: command.PrivateMembers, Personal: true, Run: f.showMemory},
				{Name: "forget", Users: command.PrivateMembers, Run: f.forgetNote},
			},
			Chats: func(c *chat.Config) { c.Notes = f.forPrompt },
		}
	}}
}

func (f feature) forPrompt(user string, before time.Time) ([]string, error) {
	notes, err := f.Store.Notes(user)
	return memory.ForPrompt(slices.DeleteFunc(notes, func(n memory.Note) bool { return !n.Saved.Before(before) })), err
}
