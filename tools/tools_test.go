package tools_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	_ "time/tzdata"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

func TestDefineDerivesASchemaAndChecksArguments(t *testing.T) {
	type args struct {
		Path string   `json:"path" jsonschema:"where"`
		Tags []string `json:"tags,omitempty"`
	}
	tool := tools.Simple(tools.Spec{Name: "t"}, "Do", func(a args) string { return a.Path }, nil)
	const schema = `{"type":"object","properties":{"path":{"type":"string","description":"where"},` +
		`"tags":{"type":"array","items":{"type":"string"}}},"required":["path"]}`
	if string(tool.Schema) != schema {
		t.Errorf("schema %s", tool.Schema)
	}
	if got := string(tools.Clock().Schema); got != `{"type":"object","properties":{}}` {
		t.Errorf("schema without arguments: %s", got)
	}
	for arguments, want := range map[string]string{
		`{"path":"a"}`:            "Do a",
		`{"path":"a"} {}`:         "not a complete JSON object",
		`["a"]`:                   "not a complete JSON object",
		`null`:                    `"path" is missing`,
		`{"path":null}`:           `"path" is missing`,
		`{"path":1}`:              `"path" must be a string, not number`,
		`{"path":"a","tags":"b"}`: `"tags" must be an array`,
		`{"path":"a","tag":[]}`: `there is no "tag". Call t again, with path (string, required: where), ` +
			`tags (array of string)`,
		`{"glob":"a"}`: `"path" is missing, and there is no "glob"`,
	} {
		p, err := tool.Propose(t.Context(), tools.Env{}, []byte(arguments))
		if got := fmt.Sprint(p.Headline(), " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: %s", arguments, got)
		}
	}
}

func TestAFingerprintCoversAllThatWasShownOrSeen(t *testing.T) {
	var p tools.Proposal
	seen := map[string]bool{p.Fingerprint(): true}
	for i, field := range []*string{&p.Tool, &p.Action, &p.Target, &p.Detail, &p.Seen} {
		if *field = "x"; seen[p.Fingerprint()] {
			t.Errorf("field %d makes no difference of its own", i)
		}
		seen[p.Fingerprint()], *field = true, ""
	}
}

func deferred(name, description string) tools.Tool {
	return tools.Tool{Spec: tools.Spec{Name: name, Description: description, Deferred: true}}
}

// registry notes in loads each group that is asked.
func registry(t *testing.T, loads *[]string, disabled ...string) tools.Registry {
	group := func(name string, err error, served ...tools.Tool) tools.Group {
		return tools.Group{Prefix: "mcp_" + name + "_", Summary: "A server",
			Load: func(context.Context) ([]tools.Tool, error) {
				*loads = append(*loads, name)
				return served, err
			}}
	}
	groups := []tools.Group{
		group("weather", nil, deferred("mcp_weather_now", "Rain or shine"), deferred("mcp_weather_wipe", "")),
		group("db", errors.New("db is down")),
	}
	r, err := tools.NewRegistry(
		[]tools.Tool{
			tools.Clock(),
			deferred("send_file", "Send a file. Any size."),
			deferred("manage_todos", "Keep a list."),
		},
		func() []tools.Group { return groups }, disabled)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSearchAsksOnlyTheGroupsThatItMust(t *testing.T) {
	for query, want := range map[string]string{
		"send a file to me":       "[send_file] [] <nil>",
		"send_file, manage_todos": "[send_file manage_todos] [] <nil>",
		"Weather":                 "[mcp_weather_now mcp_weather_wipe] [weather] <nil>",
		"mcp_weather_now":         "[mcp_weather_now] [weather] <nil>",
		"db":                      "[] [db] db is down",
		"rain":                    "[mcp_weather_now] [weather db] db is down",
		"get_time":                "[] [weather db] db is down",
	} {
		var loads, names []string
		found, err := registry(t, &loads).Search(t.Context(), query)
		for _, tool := range found {
			names = append(names, tool.Name)
		}
		if got := fmt.Sprint(names, loads, err); got != want {
			t.Errorf("%q: %s, want %s", query, got, want)
		}
	}
}

func TestDisabledToolsDoNotExist(t *testing.T) {
	var loads []string
	r := registry(t, &loads, "get_time", "*_wipe", "mcp_db_*", "manage_*")
	if got := r.Index(); got != "- send_file: Send a file\n- mcp_weather_*: A server\n" || loads != nil {
		t.Errorf("index %q, after loading %v", got, loads)
	}
	for name, want := range map[string]bool{
		"send_file": true, "mcp_weather_now": true,
		"get_time": false, "mcp_weather_wipe": false, "mcp_db_x": false,
	} {
		_, err := r.Find(t.Context(), name)
		if (err == nil) != want || err != nil && !strings.Contains(err.Error(), "no tool named") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTwoToolsCannotShareAName(t *testing.T) {
	if _, err := tools.NewRegistry([]tools.Tool{tools.Clock(), tools.Clock()}, nil, nil); err == nil {
		t.Error("no error")
	}
}

func TestTheClockTellsTheChatsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := tools.Clock().Propose(t.Context(), tools.Env{Zone: "Asia/Tokyo"}, []byte("{}"))
		r, _ := p.Execute(t.Context(), approval.Reach{})
		if r.Text != "Saturday 2000-01-01 09:00:00 JST (+09:00) Asia/Tokyo" {
			t.Error(r.Text)
		}
	})
}

func TestGroupsComeAndGoThroughEveryFilter(t *testing.T) {
	var listed []tools.Group
	r, _ := tools.NewRegistry(nil, func() []tools.Group { return listed }, []string{"mcp_new_wipe"})
	r = r.Only([]string{"mcp_n*"})
	for _, prefix := range []string{"mcp_new_", "mcp_other_"} {
		listed = append(listed, tools.Group{Prefix: prefix, Load: func(context.Context) ([]tools.Tool, error) {
			return []tools.Tool{deferred(prefix+"get", ""), deferred(prefix+"wipe", "")}, nil
		}})
	}
	if found, err := r.Search(t.Context(), "mcp"); err != nil || len(found) != 1 || found[0].Name != "mcp_new_get" {
		t.Errorf("found %v, %v", found, err)
	}
	listed = nil
	if _, err := r.Find(t.Context(), "mcp_new_get"); err == nil || r.Index() != "" {
		t.Errorf("the group is still there: %q", r.Index())
	}
}
