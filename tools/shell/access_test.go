//go:build linux && (amd64 || arm64)

package shell

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

func plant(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700))
		if err != nil {
			t.Fatal(err)
		}
	}
}

// runAs runs a command as the gate would have let it.
func runAs(t *testing.T, r *Runner, env tools.Env, a access, command string) string {
	t.Helper()
	env.Task = a == underTask
	p := propose(t, r, env, commandArgs{Command: command})
	if a == underTask {
		return executeWithin(t, p, approval.Gate{Policy: approval.ReadOnly, Task: true}.Judge(p.Request).Reach)
	}
	return execute(t, p, a == approved)
}

func storedIn(dir string) func() string { return func() string { return dir } }

func TestWhatEachAccessMayTouch(t *testing.T) {
	root := t.TempDir()
	plant(t, root, map[string]string{
		"data/workspaces/a/f": "", "data/workspaces/b/f": "", "data/db": "",
		"logs/f": "", "logs/sayso.env": "", "opened/f": "", "other/f": "",
	})
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	r := confined(t, Config{
		Paths:   []string{root + "/opened"},
		Hidden:  []string{root + "/data", root + "/logs/sayso.env"},
		DataDir: storedIn(root + "/data"),
	})
	env := tools.Env{Workspace: root + "/data/workspaces/a", ReadPaths: []string{root + "/logs"}}
	cache := runAs(t, r, env, unasked, "echo $XDG_CACHE_HOME")
	otherHome := runAs(t, r, tools.Env{Workspace: root + "/data/workspaces/b"}, approved, "echo ~")

	// Each row says whether the command works unasked, under a task and approved, and what a failure advises.
	for _, c := range []struct{ command, works, advice string }{
		{"cat f ~/.gitconfig " + root + "/logs/f; touch $TMPDIR/f", "yyy", ""},
		{"touch f", "-yy", `"ask": true`},
		{"touch ~/f", "--y", `home folder. If that is why it failed, call again with "ask": true`},
		{"touch " + cache + "/f", "yy-", ""},
		{"ls " + cache, "yy-", ""},
		{"cat " + root + "/opened/f", "--y", `"ask": true`},
		{"cat /proc/self/mounts", "--y", `"ask": true`},
		{"bash -c 'exec 3<>/dev/tcp/" + strings.Replace(server.Listener.Addr().String(), ":", "/", 1) + "' 2>/dev/null",
			"--y", `network. Without approval`},
		{"touch " + root + "/logs/f", "---", "read but not changed"},
		{"cat " + root + "/other/f", "---", ""},
		{"cat " + root + "/logs/sayso.env", "---", "Sayso's own"},
		{"cat ../b/f", "---", "Sayso's own"},
		{"cat " + otherHome + "/.gitconfig", "---", "Sayso's own"},
		{fmt.Sprintf("cat /proc/%d/environ", os.Getpid()), "---", ""},
		{fmt.Sprintf("head -c0 /proc/%d/mem", os.Getpid()), "---", ""},
		{fmt.Sprintf("cat /proc/%d/root%s/data/db", os.Getpid(), root), "---", ""},
		{"cat /proc/$PPID/environ", "---", ""},
	} {
		for a := range approved + 1 {
			got := runAs(t, r, env, a, c.command)
			failed := strings.Contains(got, "[exit status")
			if failed == (c.works[a] == 'y') || failed && !strings.Contains(got, c.advice) {
				t.Errorf("%s, with access %d: %s", c.command, a, got)
			}
		}
	}
}

func TestWhatATaskCovers(t *testing.T) {
	r := confined(t, Config{Secrets: map[string]string{"TOKEN": token}})
	env := tools.Env{
		Workspace: t.TempDir(), Task: true, Background: func(tools.Job) (string, error) { return "1", nil },
	}
	for args, want := range map[commandArgs]bool{
		{Command: "go test ./..."}: true, {Command: "rm -r x"}: true,
		{Command: "git commit -m x"}: true, {Command: "echo $TOKENS"}: true,
		{Command: "make", Ask: true}: false, {Command: "make", Background: true}: false,
		{Command: "echo ${TOKEN}"}:    false,
		{Command: "make && git push"}: false, {Command: "curl example.test"}: false,
	} {
		p := propose(t, r, env, args)
		unrecorded := p.Tier != approval.ReadOnly && !p.Changes.Anything && !args.Background
		if (p.Reach.Changes == approval.Workspace) != want || unrecorded ||
			strings.Contains(p.Note, "network") == want {
			t.Errorf("%+v: %+v", args, p)
		}
	}
	if propose(t, New(Config{Off: true}), env, commandArgs{Command: "make"}).Reach.Changes == approval.Workspace {
		t.Error("an allowance covers a command that is not confined")
	}
}

// afterAlways is the gate of a chat that has tapped Always on the card of one request.
func afterAlways(request approval.Request) approval.Gate {
	return approval.Gate{Grants: approval.Gate{}.Always(request)}
}

func TestNamedSecret(t *testing.T) {
	r := confined(t, Config{Secrets: map[string]string{"TOKEN": token, "OTHER": "other-secret"}})
	env := tools.Env{Workspace: t.TempDir(), Secrets: secret.NewSet(token)}
	p := propose(t, r, env, commandArgs{Command: `echo "<$TOKEN>"; printenv OTHER || true`})
	if p.Action != "Run (with the secret TOKEN)" || execute(t, p, true) != "<[secret]>" ||
		execute(t, p, false) != "<>" {
		t.Errorf("%s: %q", p.Action, execute(t, p, true))
	}
	gate := approval.Gate{Policy: approval.LowRisk, Task: true, Standing: []string{commandTool, "echo", "deploy now"}}
	for _, command := range []string{"echo $TOKEN", `deploy now '$TOKEN'`} {
		request := propose(t, r, env, commandArgs{Command: command}).Request
		if ruling := gate.Judge(request); ruling.Rule != approval.NoRule {
			t.Errorf("%s is allowed by %s", command, ruling.By)
		}
		if afterAlways(request).Judge(request).Rule != approval.ByGrant {
			t.Errorf("%s is not allowed by its own grant", command)
		}
	}
}

func TestAScriptThatMissesASecretIsToldHowToAsk(t *testing.T) {
	r := confined(t, Config{Secrets: map[string]string{"TOKEN": token}})
	env := tools.Env{Workspace: t.TempDir(), Secrets: secret.NewSet(token)}
	plant(t, env.Workspace, map[string]string{"deploy": `echo "${TOKEN:?is not set}"`})
	const ask = "export TOKEN=$TOKEN;"
	if got := runAs(t, r, env, approved, "sh deploy"); !strings.Contains(got, ask) {
		t.Errorf("got %q", got)
	}
	if got := runAs(t, r, env, approved, ask+" sh deploy"); got != secret.Mark {
		t.Errorf("with that advice followed: %q", got)
	}
}

func TestACommandCannotWriteTheMarkOverAKey(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir(), Secrets: secret.NewSet(token), Task: true}
	_, err := r.propose(t.Context(), env, commandArgs{Command: "cat > .env <<END\nKEY=[secret]\nPORT=81\nEND"})
	if !errors.Is(err, errMark) {
		t.Errorf("got %v", err)
	}
	got := runAs(t, r, env, underTask, "echo '[sec''ret]' > f") + runAs(t, r, env, unasked, "grep -cF '[secret]' f")
	if got != "(no output)1" {
		t.Errorf("the word itself: %q", got)
	}
}

func TestHomeLastsAndKnowsTheOperator(t *testing.T) {
	operator, data := t.TempDir(), t.TempDir()
	plant(t, operator, map[string]string{
		".gitconfig": "[user]\nname = \"Zoë \\\"Z\\\" #1\"\n[alias]\nown = version\n",
		".ssh/key":   "KEY",
	})
	env := tools.Env{Workspace: t.TempDir()}
	restart := func(paths ...string) *Runner {
		environ := []string{"HOME=" + operator, "XDG_CONFIG_HOME=", "GIT_AUTHOR_NAME=", "GIT_AUTHOR_EMAIL="}
		return confined(t, Config{Paths: paths, DataDir: storedIn(data), Environ: environ})
	}
	const commit = "git commit -q --allow-empty -m x && git log -1 --format='%an <%ae>'"
	const author = `Zoë "Z" #1 <sayso@localhost>`
	check := func(r *Runner, a access, command, want string) {
		t.Helper()
		if got := runAs(t, r, env, a, command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	r := restart()
	check(r, underTask, "git init -q && "+commit, author)
	check(r, approved, "echo kept > ~/note; git config alias.own; ls ~/.ssh 2>/dev/null; true", "(no output)")

	r = restart(operator+"/.gitconfig", operator+"/.ssh")
	check(r, approved, "cat ~/note ~/.ssh/key; git config alias.own", "kept\nKEYversion")
	check(r, underTask, commit+"; cat ~/.ssh/key 2>/dev/null; true", author)

	check(restart(), approved, commit+"; ls ~/.ssh 2>/dev/null; true", author)
}

func TestGoUsesApprovedDownloadsAndAWarmCache(t *testing.T) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	goroot := strings.TrimSpace(string(out))
	var module bytes.Buffer
	archive := zip.NewWriter(&module)
	source, _ := archive.Create("example.test/dep@v1.0.0/dep.go")
	fmt.Fprint(source, "package dep; const N = 1")
	_ = archive.Close()
	env := tools.Env{Workspace: t.TempDir(), ReadPaths: []string{goroot}}
	plant(t, env.Workspace, map[string]string{
		"proxy/example.test/dep/@v/v1.0.0.zip": module.String(),
		"proxy/example.test/dep/@v/v1.0.0.mod": "module example.test/dep\n",
		"go.mod":                               "module m\ngo 1.21\nrequire example.test/dep v1.0.0\n",
		"m.go":                                 `package m; import "example.test/dep"; const N = dep.N`,
	})
	r := confined(t, Config{Environ: []string{"PATH=" + goroot + "/bin:/usr/bin:/bin"}})
	for _, step := range []struct {
		access        access
		command, want string
	}{
		{underTask, "go mod tidy 2>&1 | tail -n 1", `"ask": true.]`},
		{approved, "GOPROXY=file://$PWD/proxy GONOSUMDB=example.test go mod tidy 2>/dev/null", "(no output)"},
		{underTask, "go list -export -v . >/dev/null", "example.test/dep\nm"},
		{unasked, "go list -export -v . >/dev/null", "(no output)"},
	} {
		if got := runAs(t, r, env, step.access, step.command); !strings.HasSuffix(got, step.want) {
			t.Errorf("%s: %s", step.command, got)
		}
	}
}

func TestHomeWithoutADataFolder(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}
	note := runAs(t, r, env, approved, "echo kept > ~/note; echo ~/note")
	if got := runAs(t, r, env, unasked, "cat ~/note"); got != "kept" {
		t.Errorf("got %q", got)
	}
	r.Close()
	if _, err := os.Stat(note); err == nil {
		t.Error("the temporary home was not removed")
	}
}

func TestCommandStartsInTheChatsFolder(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir(), Folder: "site"}
	plant(t, env.Workspace, map[string]string{"site/f": "here"})
	p := propose(t, r, env, commandArgs{Command: "cat f"})
	if p.Action != "Run (in site)" || execute(t, p, false) != "here" {
		t.Errorf("%s: %s", p.Action, execute(t, p, false))
	}
	inSite := propose(t, r, env, commandArgs{Command: "sh x"}).Request
	atTop := propose(t, r, tools.Env{Workspace: env.Workspace}, commandArgs{Command: "sh x"}).Request
	if afterAlways(inSite).Judge(atTop).Rule != approval.NoRule {
		t.Error("an exact grant holds in another folder")
	}
	env.Folder = "gone"
	if _, err := r.DescribeCheck(env, "ls"); err == nil || !strings.Contains(err.Error(), "/cd") {
		t.Errorf("got %v", err)
	}
}

func TestAdviceFitsTheFailure(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}
	for output, want := range map[string]string{
		"find: '/': Permission denied":                             "Name a folder",
		"--- FAIL: TestSum":                                        "",
		"/bin/bash: line 1: ./run.sh: Permission denied":           "",
		"/bin/bash: line 1: /tmp/x.log: Permission denied":         "Use $TMPDIR",
		"cat: /srv/site/index.html: Permission denied":             "SAYSO_READ_PATHS to be read",
		"Error, do this: mount -t proc proc /proc":                 `"ask": true`,
		"bash: /tmp/sayso-command-1/tmp/run.sh: Permission denied": "",
		"EACCES: permission denied, uv_resident_set_memory":        "/proc",
		"listen EPERM: operation not permitted /tmp/a.pipe":        `Unix one. If that is why it failed, "ask": true`,
		"_multiprocessing.SemLock(\n[Errno 13] Permission denied":  "/dev/shm",
	} {
		end := ending{}
		end.Status = 1
		got := strings.Join(r.advise(env, launch{access: underTask, toApprove: `"ask": true`}, end, output), "")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: %s", output, got)
		}
	}
}

func TestProgramOutOfReachIsExplained(t *testing.T) {
	bin := t.TempDir()
	plant(t, bin, map[string]string{"mytool": "#!/bin/sh\necho ran"})
	r := confined(t, Config{Environ: []string{"PATH=" + bin + ":/usr/bin:/bin"}})
	env := tools.Env{Workspace: t.TempDir()}
	got := runAs(t, r, env, approved, "mytool")
	if !strings.Contains(got, "is in "+bin) || !strings.Contains(got, "SAYSO_READ_PATHS") {
		t.Errorf("got %q", got)
	}
	opened := confined(t, Config{Paths: []string{bin}, Environ: r.config.Environ})
	got = runAs(t, opened, env, underTask, "mytool")
	if !strings.Contains(got, `"ask": true`) || runAs(t, opened, env, approved, "mytool") != "ran" {
		t.Errorf("in a path for approved commands: %q", got)
	}
	env.ReadPaths = []string{bin}
	if got := runAs(t, r, env, unasked, "mytool"); got != "ran" {
		t.Errorf("with that advice followed: %q", got)
	}
}
