package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent"
)

func TestRunWorksThroughItsSubAgents(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	spawn := func(brief string) string { return fmt.Sprintf(`spawn_subagent {"task":%s}`, quote(brief)) }
	prompt := spawn(`write_file {"path":"a","content":"A"}`) + "\n" + spawn("SECOND")
	stdout, stderr := s.run(0, "", "run", "--json", "--events", prompt)
	s.holds(stdout, "Done: Done: SECOND", `"denied":["`)

	var shown []agent.EventType
	for line := range strings.Lines(stderr) {
		var e agent.Event
		if json.Unmarshal([]byte(line), &e) == nil && e.Tool == "spawn_subagent" {
			shown = append(shown, e.Type)
			s.holds(e.Text, "Sub-agent:")
			s.holds(e.Call, e.Conversation+"/")
		}
	}
	if got := fmt.Sprint(shown); got != "[tool_start tool_end tool_start tool_end]" {
		t.Errorf("the sub-agents were shown as %s", got)
	}
}
