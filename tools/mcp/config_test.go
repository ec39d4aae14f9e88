package mcp

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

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
			"env": {"DEBUG": true, "REGION": "${NONE:-eu-central-1}", "DB": "postgres://me:db-password@db.test/x",
				"KEY_FILE": "${SELF}"}},
		"web": {"type": "streamableHttp", "serverUrl": "https://x.test/?apiKey=in-the-url",
			"headers": {"Authorization": "Bearer\u00a0literal\n"}},
		"off": {"command": "${NONE}", "disabled": true},
	}}`)
	if err != nil || len(s.Groups()) != 2 || s.Groups()[0].Prefix != "mcp_My_DB_" {
		t.Fatalf("got %v, %v", s.Groups(), err)
	}
	if e := s.all[0].entry; !slices.Equal(e.Args, []scalar{"--port", "5432", "$1", secretValue}) ||
		e.Env["DEBUG"] != "true" || e.Env["REGION"] != "eu-central-1" {
		t.Errorf("got %+v", e)
	}
	if got := secretsOf(s); !slices.Equal(got, []string{secretValue, "db-password", "in-the-url", "literal"}) {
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
		`"command":"x","timeout":"soon"`:              "seconds",
		`"command":"x","args":"-y"`:                   `"args" has a JSON string`,
		`"command":"x","tier":"safe"`:                 "read-only, low-risk",
		`"command":"x","envFile":"none"`:              `"envFile"`,
		`"command":"${input:api-key}"`:                "set MCP_API_KEY",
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
		"{\"mcpServers\":{\"a\":{\n\"args\" []}}}": "line 2",
		`{"mcpServers":[]}`:                        "must be an object",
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
		s.all[0].known.Tools, s.all[1].known.Tools = known, known
		seen := map[string]bool{}
		for _, tool := range slices.Concat(s.all[0].tools(), s.all[1].tools()) {
			if seen[tool.Name] || !valid.MatchString(tool.Name) {
				t.Fatalf("%q is taken or not valid", tool.Name)
			}
			seen[tool.Name] = true
		}
	})
}

func TestOneServerInEveryClientsSpelling(t *testing.T) {
	const fields = `"command":"run","args":["-y"],"env":{"KEY":"${MY_TOKEN}"},"timeout":90`
	for _, text := range []string{
		`{"$schema":"x","s":{` + fields + `}}`,
		`{"mcpServers":{"_comment":"mine","s":{` + fields + `,"cwd":"${CLAUDE_PLUGIN_ROOT}"}},"theme":{}}`,
		`{"mcpServers":{"s":{"command":"run -y","env":{"KEY":"${env:MY_TOKEN}"},"timeout":90}}}`,
		`{"mcp":{"servers":{"s":{` + fields + `}}}}`,
		`{"context_servers":{"s":{"source":"custom",` + fields + `}}}`,
		`{"mcp":{"s":{"type":"local","command":["run","-y"],"environment":{"KEY":"{env:MY_TOKEN}"},"timeout":90000}}}`,
		`{"mcpServers":{"s":{"command":"run","args":["-y"],"env":{"KEY":"$MY_TOKEN"},"timeout":"90000","trust":true}}}`,
	} {
		s, err := open(t, "", text)
		if err != nil || len(s.all) != 1 {
			t.Fatalf("%s gave %v", text, err)
		}
		if e := s.all[0].entry; s.all[0].name != "s" || e.program != "run" || !slices.Equal(e.Args, []scalar{"-y"}) ||
			e.Env["KEY"] != secretValue || e.timeout != 90*time.Second || e.Cwd != filepath.Dir(s.config.Path) {
			t.Errorf("%s gave %+v", text, e)
		}
	}
}

// secretsOf lists what the entries of the servers hand over to be hidden.
func secretsOf(s *Servers) (secrets []string) {
	for _, one := range s.servers() {
		secrets = append(secrets, one.entry.secrets...)
	}
	return secrets
}

func TestEnvFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "env")
	if err := os.WriteFile(file, []byte("API_KEY=from-the-file\r\nREGION=a\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := open(t, "", `{"s":{"command":"x","env":{"REGION":"b"},"envFile":"`+filepath.ToSlash(file)+`"}}`)
	if err != nil || s.all[0].entry.Env["REGION"] != "b" || !slices.Equal(secretsOf(s), []string{"from-the-file"}) {
		t.Errorf("got %v, %v", secretsOf(s), err)
	}
}

func TestAnEnvFileKeepsTheDollarsOfAPassword(t *testing.T) {
	file := filepath.Join(t.TempDir(), "env")
	if err := os.WriteFile(file, []byte("PASSWORD=pa$WORD$1\nAGAIN=${PASSWORD}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := open(t, "", `{"s":{"command":"x","envFile":"`+filepath.ToSlash(file)+`"}}`)
	if err != nil {
		t.Fatal(err)
	}
	if env := s.all[0].entry.Env; env["PASSWORD"] != "pa$WORD$1" || env["AGAIN"] != "pa$WORD$1" {
		t.Errorf("got %q", env)
	}
}

func TestHiddenToolsAreNotOffered(t *testing.T) {
	all, err := one(t, "", standIn("good")+`,"includeTools":["env","hang"],"disabledTools":["hang"]`).Load(t.Context())
	if err != nil || len(all) != 1 || all[0].Name != "mcp_s_env" {
		t.Errorf("got %v, %v", all, err)
	}
}
