//go:build linux && (amd64 || arm64)

package shell

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/tools"
)

func TestAProbeOfTheNetworkIsNotBlamed(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}
	const probe = "(exec 3<>/dev/tcp/127.0.0.1/0) 2>/dev/null; " // The socket is refused, so nothing is sent.
	for output, blamed := range map[string]bool{
		`A.java:1: error: ';' expected\nint a\n     ^\n1 error`:                          false,
		`Exception in thread main\nSocketException: Operation not permitted\nat A\nat B`: true,
		`Error: Could not find or load main class B\nCaused by: ClassNotFoundException`:  false,
		`Could not get the data.`: true,
	} {
		got := runAs(t, r, env, underTask, probe+`printf "`+output+`"; exit 1`)
		if strings.Contains(got, "tried to use the network") != blamed {
			t.Errorf("got %s", got)
		}
	}
}

func TestErrorsInALogAreNotTheReaders(t *testing.T) {
	r, env, closed := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}, t.TempDir()
	const line = `2026/01/02 [error] open() "/srv/site/index.html" failed (13: Permission denied)`
	plant(t, env.Workspace, map[string]string{"error.log": line})
	plant(t, closed, map[string]string{"f": ""})
	if got := runAs(t, r, env, unasked, "tail error.log"); got != line {
		t.Errorf("got %s", got)
	}
	if got := runAs(t, r, env, unasked, "cat "+closed+"/f|head"); !strings.Contains(got, "SAYSO_READ_PATHS") {
		t.Errorf("its own error gets no advice: %s", got)
	}
}

func TestAClosedPythonIsNamed(t *testing.T) {
	root := t.TempDir()
	plant(t, root, map[string]string{".pyenv/shims/python3": ""})
	r := confined(t, Config{Environ: []string{"PATH=" + root + "/.pyenv/shims:/usr/bin:/bin"}})
	env := tools.Env{Workspace: t.TempDir()}
	const command = "echo /usr/bin/python3: No module named pytest; exit 1"
	if got := runAs(t, r, env, underTask, command); !strings.Contains(got, "add "+root+"/.pyenv to SAYSO_READ_PATHS") {
		t.Errorf("got %s", got)
	}
	env.ReadPaths = []string{root + "/.pyenv"}
	if got := runAs(t, r, env, underTask, command); strings.Contains(got, "SAYSO") {
		t.Errorf("with that advice followed: %s", got)
	}
}

func TestMavenIsToldThatItNeedsTheHome(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}
	got := runAs(t, r, env, underTask,
		`echo "[ERROR] Could not create local repository at $HOME/.m2/repository -> [Help 1]"; exit 1`)
	if !strings.Contains(got, `home folder. If that is why it failed, call again with "ask": true`) {
		t.Errorf("got %s", got)
	}
}

func TestATimeoutSaysHowToGetLonger(t *testing.T) {
	timed := launch{access: approved, timeout: defaultTimeout}
	notes := confined(t, Config{}).advise(tools.Env{}, timed, ending{timedOut: true}, "")
	if len(notes) != 1 || !strings.Contains(notes[0], `longer "timeout"`) {
		t.Errorf("got %q", notes)
	}
}

func TestJavaDoesNotAnnounceItsOptions(t *testing.T) {
	r, env := confined(t, Config{}), tools.Env{Workspace: t.TempDir()}
	got := runAs(t, r, env, unasked, `echo a; echo "Picked up JAVA_TOOL_OPTIONS: $JAVA_TOOL_OPTIONS" >&2; echo b`)
	if got != "a\nb" {
		t.Errorf("got %q", got)
	}
}

func TestCommandsUseUTF8UnlessALocaleIsSet(t *testing.T) {
	for locale, want := range map[string]string{"": "1", "LANG=C": "2", "LC_ALL=C": "2"} {
		r := New(Config{Environ: []string{"PATH=/usr/bin:/bin", locale}})
		t.Cleanup(r.Close)
		if got := runAs(t, r, tools.Env{Workspace: t.TempDir()}, unasked, "printf é | wc -m"); got != want {
			t.Errorf("with %q, é is %s characters", locale, got)
		}
	}
}
