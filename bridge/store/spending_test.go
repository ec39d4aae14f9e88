package store

import (
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
)

func TestCallsThatAWrongClockDatedAheadDoNotCountToday(t *testing.T) {
	s, now := open(t, t.TempDir()), time.Now()
	check(t, s.SaveUsage(agent.Usage{Time: now.AddDate(1, 0, 0), Cost: new(5.0)}))
	check(t, s.SaveUsage(agent.Usage{Time: now, Cost: new(1.0)}))
	if spent := must(s.Spending(now.Add(-time.Hour), 0)).ByPayer[""]; spent != 1 {
		t.Errorf("today's calls cost $%v", spent)
	}
}
