package approval

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/approval/place"
)

// command is the request for a command in a sandbox, as the shell tool would make it.
func command(text string, conditions ...string) Request {
	parsed := ParseCommand(text)
	parsed.Exact = Exact(text, conditions...)
	return Request{Tool: "execute_command", Tier: HighRisk, Command: &parsed,
		Reach: Reach{Changes: Workspace, Places: parsed.Hosts, Sandboxed: true}}
}

func TestGate(t *testing.T) {
	skill := Request{Tier: ReadOnly, Reach: Reach{Changes: Instructions}}
	page := Request{Tier: HighRisk,
		Reach: Reach{Changes: Nothing, Places: []place.Place{{Kind: place.URL, Name: "https://example.test/"}}}}
	tool := Request{Tool: "echo", Tier: HighRisk, Reach: Reach{Changes: Service, Server: "echo"}}
	granted := Gate{Policy: LowRisk, Standing: []string{"edit_file", "git pull", "example.test"},
		Grants: []Grant{{Scope: CommandScope, Name: "echo"}, {Scope: CommandScope, Name: "mkdir"}}}
	// A reader's key holds only where there is no sandbox, since a reader asks nowhere else.
	unconfined := func(text string) Request {
		r := command(text)
		r.Reach.Sandboxed = false
		return r
	}
	for name, c := range map[string]struct {
		gate    Gate
		request Request
		by      string
	}{
		"read-only always runs":      {Gate{Policy: ReadOnly}, Request{Tier: ReadOnly}, "policy read-only"},
		"low-risk above the policy":  {Gate{Policy: ReadOnly}, Request{Tier: LowRisk}, ""},
		"low-risk within the policy": {Gate{Policy: LowRisk}, Request{Tier: LowRisk}, "policy low-risk"},
		"an unknown tier is high":    {Gate{Policy: LowRisk}, Request{Tier: "mild"}, ""},
		"the top policy":             {Gate{Policy: HighRisk}, Request{Tier: HighRisk}, "policy high-risk"},
		"instructions always ask":    {Gate{Policy: HighRisk}, skill, ""},
		"a standing tool": {granted, Request{Tool: "edit_file", Tier: HighRisk},
			"SAYSO_AUTO_APPROVE edit_file"},
		"standing names no host":     {granted, page, ""},
		"a grant keeps to its scope": {granted, tool, ""},
		"a granted command":          {granted, unconfined("echo hi"), "grant echo"},
		"both kinds together": {granted, command("git pull && mkdir a"),
			"SAYSO_AUTO_APPROVE git pull, grant mkdir"},
		"a second command":  {granted, unconfined("echo hi && touch marker"), ""},
		"after a semicolon": {granted, unconfined("echo hi; touch marker"), ""},
		"on the next line":  {granted, unconfined("echo hi\ntouch marker"), ""},
		"in a substitution": {granted, unconfined("echo $(touch marker)"), ""},
		"a redirection":     {granted, unconfined("echo hi > marker"), ""},
	} {
		if got := c.gate.Judge(c.request); got.By != c.by || (got.Rule != NoRule) != (c.by != "") {
			t.Errorf("%s: got %+v, want %q", name, got, c.by)
		}
	}
}

func TestTierNames(t *testing.T) {
	var tier Tier
	for _, want := range Tiers() {
		if err := tier.UnmarshalText([]byte(want)); err != nil || tier != want {
			t.Errorf("%s: got %s, %v", want, tier, err)
		}
	}
	if tier.UnmarshalText([]byte("sometimes")) == nil {
		t.Error("accepted an unknown name")
	}
}

func TestTaskAllowanceComesLast(t *testing.T) {
	gate := Gate{Policy: LowRisk, Task: true, Grants: []Grant{{Scope: CommandScope, Name: "make"}}}
	for name, c := range map[string]struct {
		request Request
		want    Rule
	}{
		"contained":     {Request{Tier: HighRisk, Reach: Reach{Changes: Workspace}}, ByAllowance},
		"not contained": {Request{Tier: HighRisk, Reach: Reach{Changes: Machine}}, NoRule},
		"instructions":  {Request{Tier: HighRisk, Reach: Reach{Changes: Instructions}}, NoRule},
		"by policy":     {Request{Tier: ReadOnly, Reach: Reach{Changes: Workspace}}, ByPolicy},
		"by a grant":    {command("make"), ByGrant},
	} {
		if got := gate.Judge(c.request); got.Rule != c.want {
			t.Errorf("%s: got %+v, want rule %d", name, got, c.want)
		}
	}
}

func TestGrantsKeepToWhatTheyName(t *testing.T) {
	long := strings.Repeat("a", 2*longestPreview)
	edit := Request{Tool: "edit_file", Tier: HighRisk, Reach: Reach{Changes: Workspace}}
	for name, c := range map[string]struct {
		held    Grant
		request Request
		want    bool
	}{
		"all file tools":       {AllFiles(), edit, true},
		"this file tool":       {Grant{Scope: FilesScope, Name: "edit_file"}, edit, true},
		"another file tool":    {Grant{Scope: FilesScope, Name: "write_file"}, edit, false},
		"the same command":     {Exact("sh x"), command("sh x"), true},
		"other spacing":        {Exact("echo a b"), command("echo a\nb"), false},
		"a late difference":    {Exact(long + "x"), command(long + "y"), false},
		"a secret added since": {Exact("echo $A"), command("echo $A", "A"), false},
	} {
		if ok := (Gate{Grants: []Grant{c.held}}).Judge(c.request).Rule != NoRule; ok != c.want {
			t.Errorf("%s: got %v", name, ok)
		}
	}
}

func TestGrantWording(t *testing.T) {
	host := strings.Repeat("a", 70) + ".example.test"
	for grant, want := range map[Grant][2]string{
		AllFiles():                              {"file changes until /new", "file changes until /new"},
		Exact("sh  x"):                          {"this exact command", "exactly: sh x"},
		{Scope: CommandScope, Name: "git pull"}: {"git pull", "git pull"},
		{Scope: HostScope, Name: host}:          {"…" + host[len(host)-59:], host},
	} {
		if got := [2]string{grant.Label(), grant.Describe()}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
