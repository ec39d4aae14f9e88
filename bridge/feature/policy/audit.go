package policy

import (
	"context"
	"fmt"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/human"
)

const auditLines = 15

func (f feature) showAudit(_ context.Context, c command.Call) (command.Reply, error) {
	actions, err := f.Store.Audit(c.Chat.Key, auditLines)
	if len(actions) == 0 {
		return command.Say("No action in this chat has needed permission yet."), err
	}
	r := command.Say("**Recent actions**, newest first")
	for _, a := range actions {
		r.Text += fmt.Sprintf("\n\n%s\n%s, %s",
			markup.Code(markup.Visible(a.What)), human.Time(a.Time, c.Zone()), card.Prose(a.Verdict))
	}
	return r, nil
}
