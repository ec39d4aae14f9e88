package command

import (
	"context"
	"slices"

	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
)

// sendAddress gives a trigger a new address, for an owner whom the first did not reach.
func sendAddress(_ context.Context, c call) (Reply, error) {
	alarms, err := c.cfg.Scheduler.List(c.Chat.Key)
	i := slices.IndexFunc(alarms, func(a record.Alarm) bool { return a.ID == c.arg && a.Trigger != "" })
	if i < 0 {
		return Reply{Note: "That trigger has been cancelled."}, err
	}
	r := say("🔗 I am sending you the address of “%s” privately.", card.Prose(alarms[i].Trigger))
	r.Change = c.cfg.Scheduler.Readdress(alarms[i], c.Event.From)
	return r, nil
}
