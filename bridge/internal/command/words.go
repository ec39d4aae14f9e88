package command

import (
	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/providers"
)

// StillBusy is the note of a command that cannot be used while a run is at work.
const StillBusy = "I am still on the last request. Let it finish, or /stop it first."

// FromNextRequest is a line which says that a new setting does not move the run that is at work, if there is one.
func (c Call) FromNextRequest() string {
	if c.Chat.Run.ID == "" {
		return ""
	}
	return "\nThis applies from the next request."
}

// Overruled warns that a profile's own setting comes before the chat's.
func Overruled(by agent.Profile) string {
	return "\n⚠️ The agent " + card.Prose(by.Name) + " sets its own, which holds until `/agent none`."
}

// FolderName words a chat's folder.
func FolderName(folder string) string {
	if folder == "" {
		return "the top of the workspace"
	}
	return markup.Code(markup.Printable(folder))
}

// ReasoningOf words the level at which a model will reason.
func ReasoningOf(model providers.Info, level providers.Reasoning) string {
	if !model.Reasons {
		return "not supported"
	}
	return string(level)
}

// HearingLimit says, in Markdown, what a platform keeps from the bot in groups, or "" if nothing.
func HearingLimit(p bridge.Platform) string {
	if limited, ok := p.(bridge.Limited); ok {
		return limited.HearingLimit()
	}
	return ""
}
