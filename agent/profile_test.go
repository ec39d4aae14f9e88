package agent_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

func (w *world) profile(name, content string) {
	if w.cfg.Profiles == "" {
		w.cfg.Profiles = w.TempDir()
	}
	w.ok(os.WriteFile(filepath.Join(w.cfg.Profiles, name+".md"), []byte(content), 0o600))
}

func TestProfilesAreReadAsPeopleWriteThem(t *testing.T) {
	each(t, map[string][2]string{
		"a line": {"---\ndescription: Reads: a lot\ntools: look, mcp_*\n---\nRULE",
			"Reads: a lot    [look mcp_*] RULE"},
		"a list":        {"\uFEFF---\r\nname: x\r\ntools:\r\n  - look\r\n  - a*\r\n---\r\nRULE\r\n", "[look a*] RULE"},
		"a star first":  {"---\ntools: *_file, grep\n---", "[*_file grep]"},
		"starred item":  {"---\ntools:\n  - *_file\n  - grep\n---", "[*_file grep]"},
		"all fields":    {"---\nmodel: a/b\nreasoning: low\npolicy: read-only\n---", "a/b low read-only"},
		"misspelt":      {"---\ntool: look\n---", "p.md: tool: it is not one of"},
		"bad policy":    {"---\npolicy: safe\n---", `p.md: policy: "safe" is not one of`},
		"bad model":     {"---\nmodel: sonnet\n---", "provider/model"},
		"bad glob":      {"---\ntools: a[\n---", "not a name or a glob"},
		"other agent's": {"---\ntools: Read, Grep\n---", `p.md: tools: there is no tool named "Read"`},
		"tools twice":   {"---\ntools: a\ntools: b\n---", "already defined"},
		"no fields":     {"RULE", "must start with a line ---"},
		"fields unshut": {"---\ntools: look\nRULE", "must follow the fields"},
	}, func(w *world, c [2]string) {
		w.profile("p", c[0])
		good, broken := w.agent().Profiles()
		w.equal(len(good)+len(broken), 1)
		w.has([]any{good, broken}, c[1])
	})
}

func TestToolsOutsideAProfileDoNotExist(t *testing.T) {
	test(t, func(w *world) {
		for _, prefix := range []string{"mcp_a_", "mcp_b_"} {
			w.groups = append(w.groups, tools.Group{Prefix: prefix, Summary: "get, put",
				Names: []string{prefix + "get", prefix + "put"}, Load: func(context.Context) ([]tools.Tool, error) {
					return []tools.Tool{{Spec: tools.Spec{Name: prefix + "get", Deferred: true}},
						{Spec: tools.Spec{Name: prefix + "put", Deferred: true}}}, nil
				}})
		}
		w.ask("go", use("almanac"))
		w.profile("reader",
			"---\nmodel: test/small\nreasoning: high\npolicy: high-risk\ntools: change mcp_a_get\n---\nREADERRULE")
		w.assignment.Profile = "Reader"
		w.ask("go", use("change", "look", "mcp_a_put", "mcp_b_get", `search_tools {"query":"mcp"}`))
		w.has(w.last().System, "READERRULE", "- mcp_a_*: get\n", "!mcp_b_", "!almanac", "!Agent profiles")
		w.has(w.results(), `no tool named "look"`, `no tool named "mcp_a_put"`, `no tool named "mcp_b_get"`,
			"callable: mcp_a_get]")
		w.equal([]any{w.last().model, w.last().Reasoning, len(w.last().Tools), w.acts},
			"[test/small high 4 [almanac  change +]]")

		w.settings.Strict = true
		w.ask("go", use("change"))
		w.want(w.waiting() != nil, "the profile raised a strict policy")
		w.profile("reader", "---\ntools: []\n---")
		w.decide(true, "")
		w.equal([]int{len(w.last().Tools), len(w.acts)}, "[0 2]")
	})
}

func TestARunWhoseProfileIsGoneFails(t *testing.T) {
	test(t, func(w *world) {
		w.profile("other", "---\n---")
		w.assignment.Profile = "reader"
		w.ask("go")
		w.ended(journal.Failed, `no agent profile "reader"`, "other")
		w.profile("reader", "---\npolicy: none\n---")
		w.ask("go")
		w.ended(journal.Failed, "reader.md: policy")
		w.equal([]int{len(w.requests), len(w.inbox)}, "[0 0]")
	})
}

func TestASubAgentsProfileOnlyNarrows(t *testing.T) {
	cases := map[string][2]string{"raised": {"high-risk", "change"}, "lowered": {"read-only", "note"}}
	each(t, cases, func(w *world, c [2]string) {
		w.profile("lead", "---\ntools: spawn_subagent, note, change, almanac\n---\nLEADRULE")
		w.profile("aide", "---\ndescription: Helps\ntools: note, change, look\npolicy: "+c[0]+"\n---\nAIDERULE")
		w.assignment.Profile, w.settings.Gate.Policy = "lead", approval.LowRisk
		w.ask("go", use(`spawn_subagent {"task":"x","agent":"nobody"}`),
			use(`spawn_subagent {"task":"x","agent":"aide"}`), use("look", "almanac", c[1]))
		w.has(w.requests[1].System+w.requests[1].text(), "- aide: Helps", `no agent profile "nobody"`)
		w.has(w.last().System, "AIDERULE", "!LEADRULE")
		w.want(w.card().Child && len(w.acts) == 0, "want a card and no act, got %v", w.acts)
	})
}
