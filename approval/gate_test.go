package approval

import "testing"

func TestGate(t *testing.T) {
	command := func(text string) Request {
		return Request{Tool: "execute_command", Tier: HighRisk, Needs: ParseCommand(text).Needs}
	}
	granted := Gate{Policy: LowRisk, Standing: []string{"edit_file", "git pull", "example.test"}, Grants: []Grant{{CommandScope, "echo"}}}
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
		"personal beats everything":  {Gate{Policy: HighRisk}, Request{Tier: ReadOnly, Personal: true}, ""},
		"a standing tool":            {granted, Request{Tool: "edit_file", Tier: HighRisk}, "SAYSO_AUTO_APPROVE edit_file"},
		"standing names no host":     {granted, Request{Tier: HighRisk, Needs: []Grant{{HostScope, "example.test"}}}, ""},
		"a grant keeps to its scope": {granted, Request{Tier: HighRisk, Needs: []Grant{{ToolScope, "echo"}}}, ""},
		"a granted command":          {granted, command("echo hi"), "grant echo"},
		"both kinds together":        {granted, command("git pull && echo ok"), "SAYSO_AUTO_APPROVE git pull, grant echo"},
		"a second command":           {granted, command("echo hi && touch marker"), ""},
		"after a semicolon":          {granted, command("echo hi; touch marker"), ""},
		"on the next line":           {granted, command("echo hi\ntouch marker"), ""},
		"in a substitution":          {granted, command("echo $(touch marker)"), ""},
		"a redirection":              {granted, command("echo hi > marker"), ""},
	} {
		if by, ok := c.gate.Allows(c.request); by != c.by || ok != (c.by != "") {
			t.Errorf("%s: got %q, %v; want %q", name, by, ok, c.by)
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
