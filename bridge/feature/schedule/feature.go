package schedule

import (
	"net/http"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/chat"
	"github.com/sayso/sayso/bridge/internal/command"
)

// Feature returns the feature. Without chats, nothing can fall due.
func Feature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		if !core.HasChats() {
			return hub.Parts{}
		}
		s := newScheduler(core)
		return hub.Parts{
			Tools:     s.tools(),
			Commands:  s.commands(),
			Routes:    map[string]http.Handler{"POST /hooks/{token}": s},
			Run:       s.run,
			Committed: s.committed,
			Chats:     func(c *chat.Config) { c.Schedules = s },
		}
	}}
}

func (s *scheduler) commands() []command.Command {
	return []command.Command{
		{Name: "remind", Argument: "reminder", Description: "Set a reminder, such as: 18:00 call Sam",
			Group: command.Later, Users: command.Members, Run: s.remind},
		{Name: "reminders", Description: "List or cancel reminders, tasks and triggers",
			Group: command.Later, Users: command.Members, Run: s.listReminders},
		{Name: "tz", Argument: "zone", Description: "Set your time zone",
			Group: command.Later, Users: command.Members, Run: s.chooseZone},
		{Name: "cancel", Users: command.Members, Run: s.cancelReminder},
		{Name: "snooze", Users: command.Members, Run: s.snooze},
		{Name: "address", Run: s.sendAddress},
		{Name: command.RetryTask, Control: s.retryTask},
	}
}
