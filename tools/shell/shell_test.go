//go:build linux && (amd64 || arm64)

package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

func confined(t *testing.T, config Config) *Runner {
	config.Environ = slices.Concat(os.Environ(), []string{"OPENAI_API_KEY=sk-planted"}, config.Environ)
	r := New(config)
	t.Cleanup(r.Close)
	if err := r.Confinement(); err != nil {
		t.Fatal("this test needs a kernel that can confine:", err)
	}
	return r
}

func propose(t *testing.T, r *Runner, env tools.Env, args commandArgs) tools.Proposal {
	t.Helper()
	raw, _ := json.Marshal(args)
	p, err := r.Tool().Propose(t.Context(), env, raw)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func execute(t *testing.T, p tools.Proposal, approved bool) string {
	t.Helper()
	if approved {
		return executeWithin(t, p, p.Approved())
	}
	return executeWithin(t, p, approval.Reach{})
}

func executeWithin(t *testing.T, p tools.Proposal, allowed approval.Reach) string {
	t.Helper()
	result, err := p.Execute(t.Context(), allowed)
	if err != nil {
		t.Fatal(err)
	}
	return result.Text
}

func TestDefinitionIsSmall(t *testing.T) {
	tool := New(Config{}).Tool()
	if size := len(tool.Name) + len(tool.Description) + len(tool.Schema) + 80; size > 750 {
		t.Errorf("%d bytes", size)
	}
}

func TestTiers(t *testing.T) {
	for _, c := range []struct {
		args       commandArgs
		off        bool
		standing   string
		want       approval.Tier
		classified bool
	}{
		{args: commandArgs{Command: "git log | head"}, want: approval.ReadOnly},
		{args: commandArgs{Command: "git log", Ask: true}, want: approval.HighRisk},
		{args: commandArgs{Command: "git log"}, off: true, want: approval.HighRisk},
		{args: commandArgs{Command: "rm x"}, want: approval.HighRisk},
		{args: commandArgs{Command: "make test"}, want: approval.LowRisk, classified: true},
		{args: commandArgs{Command: "make test"}, standing: "make test", want: approval.HighRisk},
		{args: commandArgs{Command: "make test"}, standing: "execute_command", want: approval.HighRisk},
		{args: commandArgs{Command: "make test"}, off: true, want: approval.HighRisk},
	} {
		r := New(Config{Off: true})
		if !c.off {
			r = confined(t, Config{})
		}
		classified := false
		p := propose(t, r, tools.Env{
			Workspace: t.TempDir(),
			Allowed: func(request approval.Request) bool {
				gate := approval.Gate{Policy: approval.LowRisk, Standing: []string{c.standing}}
				return gate.Judge(request).Rule != approval.NoRule
			},
			Classify: func(context.Context, string, string) (string, error) {
				classified = true
				return "low-risk", nil
			},
		}, c.args)
		if p.Tier != c.want || classified != c.classified || p.Detail != c.args.Command ||
			(p.Action == "Run (not confined)") != c.off {
			t.Errorf("%+v: got %+v, classified %v", c, p.Request, classified)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"command":" "}`: "empty", `{"command":"a\u0000"}`: "NUL", `{"command":"ls","timeout":60000}`: "in seconds",
		`{"command":"` + strings.Repeat("a", longestCommand+1) + `"}`: "100 KB",
	} {
		_, err := New(Config{}).Tool().Propose(t.Context(), tools.Env{}, []byte(arguments))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v", arguments, err)
		}
	}
}

func TestResults(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}
	for command, want := range map[string]string{
		"true":                         "(no output)",
		"echo a; echo b >&2; exit 3":   "a\nb\n[exit status 3]",
		"kill -9 $$":                   "(no output)\n[exit status 137]",
		`printf 'a\377\0b'`:            "a??b",
		"cat; echo ${OPENAI_API_KEY}.": ".",
	} {
		if got := execute(t, propose(t, r, env, commandArgs{Command: command}), true); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	got := execute(t, propose(t, r, env, commandArgs{Command: "cat missing"}), false)
	if !strings.HasSuffix(got, "[exit status 1]") {
		t.Errorf("a missing file is blamed on the confinement: %q", got)
	}
	long := execute(t, propose(t, r, env, commandArgs{Command: "seq 1000000"}), false)
	if len(long) > 31<<10 || !strings.HasPrefix(long, "1\n2\n") || !strings.HasSuffix(long, "\n999999\n1000000") ||
		!strings.Contains(long, "6.5 MB left out") {
		t.Errorf("%d bytes: %.50q", len(long), long)
	}
}

func TestUnaskedCommandCanBeProposedAgain(t *testing.T) {
	env := tools.Env{Workspace: t.TempDir()}
	p := propose(t, confined(t, Config{}), env, commandArgs{Command: "echo x | split - marker"})
	for _, approved := range []bool{false, true} {
		text := execute(t, p, approved)
		_, err := os.Stat(filepath.Join(env.Workspace, "markeraa"))
		if (err == nil) != approved || strings.Contains(text, `"ask": true`) == approved {
			t.Errorf("approved %v: %q, %v", approved, text, err)
		}
	}
}

func TestUnconfinedCommandRunsOnlyWithApproval(t *testing.T) {
	p := propose(t, New(Config{Off: true}), tools.Env{Workspace: t.TempDir()}, commandArgs{Command: "echo ran"})
	if _, err := p.Execute(t.Context(), approval.Reach{}); err == nil {
		t.Error("ran unasked and unconfined")
	}
	if got := execute(t, p, true); got != "ran" {
		t.Errorf("got %q", got)
	}
}

func TestKeyOfAReaderHoldsWhereNothingIsConfined(t *testing.T) {
	gate := approval.Gate{
		Standing: []string{"echo"},
		Grants:   []approval.Grant{{Scope: approval.CommandScope, Name: "ls"}},
	}
	for command, want := range map[string]bool{
		"echo hi": true, "ls /var": true, "cat x": false, "echo hi; touch x": false,
	} {
		p := propose(t, New(Config{Off: true}), tools.Env{Workspace: t.TempDir()}, commandArgs{Command: command})
		if ok := gate.Judge(p.Request).Rule != approval.NoRule; ok != want {
			t.Errorf("%s: allowed is %v", command, ok)
		}
	}
}

func TestStop(t *testing.T) {
	env := tools.Env{Workspace: t.TempDir()}
	pipe := filepath.Join(env.Workspace, "pipe")
	if err := exec.Command("mkfifo", pipe).Run(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = os.ReadFile(pipe)
		cancel()
	}()
	p := propose(t, confined(t, Config{}), env, commandArgs{Command: "echo > pipe; sleep 60"})
	if _, err := p.Execute(ctx, p.Approved()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTimeoutKeepsTheOutput(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}
	for seconds := 1; seconds < 60; seconds *= 2 { // a busy machine may need longer to get as far as echo
		got := execute(t, propose(t, r, env, commandArgs{Command: "echo early; sleep 600", Timeout: seconds}), true)
		if strings.HasPrefix(got, fmt.Sprintf("early\n[killed at its timeout of %d s]", seconds)) {
			return
		} else if !strings.HasPrefix(got, "(no output)\n[killed") {
			t.Fatalf("got %q", got)
		}
	}
	t.Error("the output was lost")
}

func TestHeadlineNamesTheCommand(t *testing.T) {
	args := commandArgs{Command: "rm x", Timeout: 600}
	p := propose(t, New(Config{Off: true}), tools.Env{Workspace: t.TempDir()}, args)
	if got := p.Headline(); got != "Run (not confined, for up to 600 s) rm x" {
		t.Errorf("got %q", got)
	}
}

func TestNoWorkspaceMeansNoCard(t *testing.T) {
	for _, workspace := range []string{"", ".", filepath.Join(t.TempDir(), "missing")} {
		env := tools.Env{Workspace: workspace}
		_, err := New(Config{}).Tool().Propose(t.Context(), env, []byte(`{"command":"touch x"}`))
		if err == nil || !strings.Contains(err.Error(), "SAYSO_WORKSPACE") {
			t.Errorf("%q: %v", workspace, err)
		}
	}
}

// TestDefaultLayout has the workspace and the skills inside the hidden data folder.
func TestDefaultLayout(t *testing.T) {
	data, elsewhere := t.TempDir(), t.TempDir()
	for _, file := range []string{
		data + "/db", data + "/workspaces/a/f", data + "/workspaces/b/f", data + "/skills/own/f",
		elsewhere + "/skill/f", elsewhere + "/f",
	} {
		err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte("content"), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(elsewhere+"/skill", data+"/skills/linked"); err != nil {
		t.Fatal(err)
	}
	r := confined(t, Config{Readable: []string{data + "/skills"}, Hidden: []string{data}})
	for command, works := range map[string]bool{
		"cp f g": true, "cat ../../skills/own/f": true, "cat ../../skills/linked/f": true,
		"cat ../../db": false, "cat ../b/f": false, "cat ../../skills/linked/../f": false,
		"cp f ../../skills/own/f": false, "cp f ../../skills/linked/f": false,
	} {
		env := tools.Env{Workspace: data + "/workspaces/a"}
		got := execute(t, propose(t, r, env, commandArgs{Command: command}), true)
		if strings.Contains(got, "[exit status") == works || strings.HasSuffix(got, ".]") == works {
			t.Errorf("%s: %s", command, got)
		}
	}
}

func TestOrdinaryWork(t *testing.T) {
	out, _ := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	paths := strings.Split(strings.TrimSpace(string(out)), "\n")
	for program, script := range map[string]string{
		"git": `git init -q a; cd a; echo x > f; git add f
			git -c user.name=a -c user.email=a@example.test commit -qm WORKED
			git clone -q . ../b; git -C ../b log --format=%s`,
		"go": `printf 'module m\n' > go.mod; echo 'package main; func main() { println("WORKED") }' > m.go
			GOCACHE='` + paths[len(paths)-1] + `' go build -buildvcs=false; ./m`,
		"python3": `python3 -c 'import asyncio, shutil, subprocess, tempfile
asyncio.run(asyncio.sleep(0)); f = tempfile.NamedTemporaryFile()
shutil.copy2(f.name, "copy"); subprocess.run(["echo", "WORKED"])'`,
		"java": `command -v javac >/dev/null || exit 77
			echo 'class A { public static void main(String[] a) throws Exception {
				java.io.File.createTempFile("abc", "");
				new java.io.File(System.getProperty("user.home"), "WORKED").createNewFile(); } }' > A.java
			java -XX:TieredStopAtLevel=1 A.java 2>/dev/null; ls ~`,
		"npm": `mkdir dep; printf '#!/usr/bin/env node\nconsole.log("WORKED")' > dep/cli.js
			echo '{"name":"dep","version":"1.0.0","bin":"cli.js"}' > dep/package.json
			echo '{}' > package.json
			npm install --offline --no-audit --no-update-notifier --install-links ./dep >/dev/null
			node_modules/.bin/dep`,
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			r, env := confined(t, Config{Paths: paths}), tools.Env{Workspace: t.TempDir()}
			command := "set -e; command -v " + program + " >/dev/null || exit 77\n" + script
			got := execute(t, propose(t, r, env, commandArgs{Command: command}), true)
			if strings.HasSuffix(got, "77]") {
				t.Skip(program, "is not installed in a system folder")
			}
			if got != "WORKED" {
				t.Error(got)
			}
		})
	}
}

func FuzzOutput(f *testing.F) {
	f.Add([]byte("héllo\n"), uint16(9000))
	f.Fuzz(func(t *testing.T, piece []byte, times uint16) {
		var pieces, whole output
		piece = piece[:min(len(piece), 40)]
		for range times {
			_, _ = pieces.Write(piece)
		}
		_, _ = whole.Write([]byte(strings.Repeat(string(piece), int(times))))
		if got := pieces.String(); got != whole.String() || len(got) > 2*kept+100 {
			t.Errorf("%d bytes in pieces, %d at once", len(got), len(whole.String()))
		}
	})
}
