package tools

import (
	"context"
	"time"

	"github.com/sayso/sayso/approval"
)

// Clock is get_time. The prompt holds no clock, which would spoil its cache.
func Clock() Tool {
	spec := Spec{Name: "get_time", Description: "Get the user's current date, time and zone.", Tier: approval.ReadOnly, Audience: Everyone}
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
