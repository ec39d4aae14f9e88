package approval

import (
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval/place"
)

func TestHostsThatACommandNames(t *testing.T) {
	for command, want := range map[string]string{
		"git pull":                                   "",
		"git push origin main:main fix.py":           "",
		"git commit -m 'See https://a.test/7'":       "",
		"go test ./... && npm install left-pad":      "",
		"pip install -r requirements.in":             "",
		"git pull https://a.test/r":                  "a.test",
		"git pull 'ht''tp://a.test:81/r'":            "a.test:81",
		"git fetch --depth 1 git@a.test:r":           "a.test",
		"git push -o x evil.sh:r":                    "evil.sh",
		"pip install --proxy evil.ai x":              "evil.ai",
		"npm install github:eve/r":                   "github",
		"git push nas:r main":                        "nas",
		"git push --repo=nas:r":                      "nas",
		"git remote add backup me@a.test:r":          "a.test",
		"go get a.test/module@latest":                "a.test",
		"pip install --index-url=https://a.test/s x": "a.test",
		"npm install git+ssh://git@a.test/r":         "a.test",
		"scp notes.txt me@nas:":                      "nas",
		"ssh nas uptime":                             "nas",
		"curl -o out.txt a.test 10.0.0.1:8":          "a.test 10.0.0.1:8",
		"U=https://a.test/x; curl $U":                "a.test",
	} {
		var hosts []string
		for _, p := range ParseCommand(command).Hosts {
			hosts = append(hosts, p.Host())
		}
		if got := strings.Join(slices.Compact(hosts), " "); got != want {
			t.Errorf("%s names %q, want %q", command, got, want)
		}
	}
}

func TestAlwaysOnACommandCoversTheSameReachAndNoMore(t *testing.T) {
	request := func(text string) Request {
		c := ParseCommand(text)
		c.Exact = Exact(text)
		return Request{Tool: "execute_command", Tier: HighRisk, Command: &c,
			Reach: Reach{Changes: Machine, Places: c.Hosts, Sandboxed: true}}
	}
	for _, c := range []struct {
		granted, later string
		covered        bool
	}{
		{"git pull", "git pull --rebase origin main", true},
		{"git pull", "git pull https://a.test/r", false},
		{"git pull https://a.test/r", "git pull https://a.test/other", true},
		{"git pull https://a.test/r", "git pull https://a.test.b.test/r", false},
		{"git pull https://a.test/r", `git pull 'https://a.test"@b.test/r'`, false},
		{"docker compose up", "docker compose down -v", false},
		{"gh pr view", "gh pr close 3 --delete-branch", false},
		{"git push", "git push -u origin fix", true},
		{"git push", "git push -uf origin fix", false},
		{"git push", "git push origin +main", false},
		{"git push", "git push origin :main", false},
		{"git push", "git push --mirror", false},
		{"git push --force", "git push --force", true},
		{"git push --force", "git push --force origin main", false},
		{"gh repo view", "gh repo delete x --yes", false},
		{"aws s3api list-buckets", "aws s3api delete-bucket --bucket x", false},
	} {
		for _, exposed := range []bool{false, true} {
			g := Gate{Policy: LowRisk, Exposed: exposed}
			g.Grants = g.Always(request(c.granted))
			if got := g.Judge(request(c.later)).Rule == ByGrant; got != c.covered {
				t.Errorf("Always on %q covers %q: %v", c.granted, c.later, got)
			}
		}
	}
}

func TestARefusalNamesTheSettingThatWouldAllowIt(t *testing.T) {
	at := []place.Place{{Kind: place.URL, Name: "https://a.test/x"}}
	named := []place.Place{{Kind: place.Recipient, Name: "sam@a.test", Origin: place.Named}}
	for want, r := range map[string]Request{
		"SAYSO_WEB_ALLOWED_HOSTS=a.test": {Tier: ReadOnly, Reach: Reach{Changes: Nothing, Places: at}},
		"SAYSO_AUTO_APPROVE=mail":        {Tool: "mail", Reach: Reach{Changes: Service, Places: named}},
		"SAYSO_AUTO_APPROVE=post with SAYSO_WEB_ALLOWED_HOSTS=a.test": {
			Tool: "post", Reach: Reach{Changes: Service, Places: at}},
		"SAYSO_APPROVAL_POLICY=high-risk": {Tool: "wipe", Reach: Reach{Changes: Service}},
		"":                                {Tool: "save_skill", Reach: Reach{Changes: Instructions}},
	} {
		if got := (Gate{Policy: LowRisk, Exposed: true}).Mend(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
