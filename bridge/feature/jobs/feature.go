package jobs

import (
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
)

// Feature returns the feature. Without chats, no job can be started.
func Feature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		if !core.HasChats() {
			return hub.Parts{}
		}
		js := &jobs{store: core.Store, secrets: core.Secrets}
		return hub.Parts{
			Tools: js.tools(),
			Commands: []command.Command{
				{Name: "jobs", Description: "List or stop background jobs", Group: command.Working, Run: js.listJobs},
				{Name: "kill", Run: js.stopJob},
				{Name: command.GoOn, Control: goOn},
			},
			Chats:   func(c *chat.Config) { c.Jobs = js },
			Removed: js.stopAllOf, // Nobody else can reach the jobs in their private chat.
			Wait:    js.running.Wait,
		}
	}}
}
