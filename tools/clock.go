package tools

import (
	"context"
	"time"

	"github.com/sayso/sayso/approval"
)

// Clock is get_time, for runs that go on long after their message was sent.
func Clock() Tool {
	spec := Spec{
		Plain: true, Name: "get_time",
		Description: "Get the time, if much has passed since the message was sent.",
		Tier:        approval.ReadOnly, Audience: Everyone,
	}
	return Simple(spec, "Check the time", nil, func(_ context.Context, env Env, _ struct{}) (Result, error) {
		now := time.Now().In(Location(env.Zone))
		return Result{Text: now.Format("Monday 2006-01-02 15:04:05 MST (-07:00) ") + env.Zone}, nil
	})
}

// Location resolves an Env.Zone. An empty or unknown one is the host's.
func Location(zone string) *time.Location {
	if location, err := time.LoadLocation(zone); zone != "" && err == nil {
		return location
	}
	return time.Local
}
