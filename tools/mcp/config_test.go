package mcp

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"pgregory.net/rapid"
)

func TestMissingFileIsNoServers(t *testing.T) {
	s, err := Open(Config{Path: filepath.Join(t.TempDir(), "none.json")})
	if err != nil || len(s.Groups()) != 0 {
		t.Errorf("got %v, %v", s.Groups(), err)
	}
	s.Close()
}

func TestOtherClientsFiles(t *testing.T) {
	s, err := open(t, "", "\uFEFF"+`{"inputs": [], "servers": { // mine
		"My DB": {"command": "x", "args": ["--port", 5432, "$1", "${env:MY_TOKEN}"], "autoApprove": ["all"],
			"env": {"DEBUG": true, "REGION": "${NONE:-eu-central-1}", "DB": "postgres://me:db-password@db.test/x", "KEY_FILE": "${SELF}"}},
		"web": {"type": "streamableHttp", "serverUrl": "https://x.test/?apiKey=in-the-url", "headers": {"Authorization": "Bearer\u00a0literal\n"}},
		"off": {"command": "${NONE}", "disabled": true},
	}}`)
	if err != nil || len(s.Groups()) != 2 || s.Groups()[0].Prefix != "mcp_My_DB_" {
		t.Fatalf("got %v, %v", s.Groups(), err)
	}
	if e := s.all[0].entry; !slices.Equal(e.Args, []scalar{"--port", "5432", "$1", secretValue}) || e.Env["DEBUG"] != "true" || e.Env["REGION"] != "eu-central-1" {
		t.Errorf("got %+v", e)
	}
	if got := s.Secrets(); !slices.Equal(got, []string{secretValue, "db-password", "in-the-url", "literal"}) {
		t.Errorf("secrets %q", got)
	}
}

func TestFaultyEntryIsNamedAndSparesTheRest(t *testing.T) {
	for fields, want := range map[string]string{
		``:                                            `either a "command" or a "url"`,
		`"command":"${NONE}"`:                         "set NONE",
		`"url":"x.test/${MY_TOKEN}"`:                  "https://",
		`"url":"http://x.test","type":"ws"`:           `"type" is`,
		`"command":"x","type":"http"`:                 `"type" is`,
		`"command":"x","timeout":60000`:               "seconds",
		`"url":"http://x.test","headers":{"A: b":""}`: `"headers"`,
		`"command":"x"`:                               "rename one",
	} {
		s, err := open(t, "", `{"mcpServers":{"a b":{"command":"x"},"a.b":{`+fields+`}}}`)
		if err == nil || !strings.Contains(err.Error(), `"a.b": `) || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), secretValue) || len(s.Groups()) != 1 {
			t.Errorf("%s gave %v", fields, err)
		}
	}
	for text, want := range map[string]string{
		`{"a":{"command":"x"}}`:                        "inside",
		"{\"mcpServers\":{\"a\":{\n\"args\":\"-y\"}}}": "line 2",
		`{"mcpServers":{"a":{"tier":"safe"}}}`:         "read-only, low-risk",
	} {
		if _, err := open(t, "", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	s, _ := open(t, "", `{"mcpServers":{"a":{"command":"x"},"a_b":{"command":"x"}}}`)
	valid := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	name := rapid.StringMatching(`(b_)?(x{60})?[b_./é]{1,2}`)
	rapid.Check(t, func(t *rapid.T) {
		var known []remoteTool
		for _, n := range rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "names") {
			known = append(known, remoteTool{Name: n})
		}
		seen := map[string]bool{}
		for _, tool := range slices.Concat(s.all[0].offer(known), s.all[1].offer(known)) {
			if seen[tool.Name] || !valid.MatchString(tool.Name) {
				t.Fatalf("%q is taken or not valid", tool.Name)
			}
			seen[tool.Name] = true
		}
	})
}

func TestRender(t *testing.T) {
	for raw, want := range map[string]string{
		`{"content":[]}`: "(no output)",
		`{"content":[{"type":"text","text":"[1] no JSON"}],"structuredContent":{"a":1},"isError":true}`:            "Error: [1] no JSON",
		`{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"}]}`:                                      "[image/png, 3 B, not shown]",
		`{"content":[{"type":"resource","resource":{"uri":"x:y","text":"hi"}}]}`:                                   "<x:y>\nhi",
		`{"content":[],"structuredContent":{"z":[{"id":"7","n":1.50},{}],"a":{"b":null,"c":[],"d":"two\nlines"}}}`: "z:\n  - id: \"7\"\n    n: 1.50\n  - {}\na:\n  b: null\n  c: []\n  d: \"two\\nlines\"",
	} {
		var result protocol.CallToolResult
		if err := json.Unmarshal([]byte(raw), &result); err != nil || render(&result) != want {
			t.Errorf("%s gave %q, %v", raw, render(&result), err)
		}
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(`{"a":[1,{"b":[[],"x"]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := outline(text); !json.Valid([]byte(text)) && got != text || got == "" && text != "" {
			t.Errorf("%q became %q", text, got)
		}
	})
}
