//go:build unix

package service

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// standIn makes a script the only service manager on PATH. Calls returns what it has been asked.
func standIn(t *testing.T, goos, script string) (m *Manager, calls func() string) {
	home := t.TempDir()
	t.Setenv("PATH", home)
	for _, program := range []string{"systemctl", "launchctl"} {
		if err := os.WriteFile(filepath.Join(home, program),
			[]byte("#!/bin/sh\necho \"$*\" >>\"$PATH/calls\"\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	m, err := For(goos, home, filepath.Join(home, ".config"))
	if err != nil {
		t.Fatal(err)
	}
	return m, func() string { text, _ := os.ReadFile(filepath.Join(home, "calls")); return string(text) }
}

var odd = Launch{Program: "/opt/a b/100%/sayso", Folder: "/srv/<me> & 5%", Environ: []string{`PATH=/a "b":/c\d`}}

func TestLifeOfAService(t *testing.T) {
	for goos, want := range map[string][]string{"linux": {"enable sayso.service", "restart sayso.service",
		"disable --now"}, "darwin": {"bootstrap gui/", "bootout gui/"}} {
		m, calls := standIn(t, goos, "echo 'active state = running'")
		if err := errors.Join(m.Install(t.Context(), odd), m.Install(t.Context(), odd)); err != nil {
			t.Fatal(err)
		}
		if running, err := m.Running(t.Context()); !running || errors.Join(err, m.Uninstall(t.Context())) != nil {
			t.Errorf("%s: running is %v, %v", goos, running, err)
		}
		if _, err := m.Running(t.Context()); !errors.Is(err, errNotInstalled) {
			t.Errorf("%s: after its removal: %v", goos, err)
		}
		if slices.ContainsFunc(want, func(call string) bool { return !strings.Contains(calls(), call) }) {
			t.Errorf("%s was asked:\n%s", goos, calls())
		}
	}
}

func TestOddPathsStayText(t *testing.T) {
	for _, line := range []string{`ExecStart="/opt/a b/100%%/sayso" serve`, "WorkingDirectory=/srv/<me> & 5%%",
		`Environment="PATH=/a \"b\":/c\\d"`} {
		if unit := systemdUnit(odd); !strings.Contains(unit, "\n"+line+"\n") {
			t.Errorf("no %s in:\n%s", line, unit)
		}
	}
	var agent struct {
		Strings   []string `xml:"dict>string"`
		Variables []string `xml:"dict>dict>string"`
	}
	err := xml.Unmarshal([]byte(launchdAgent(odd, "log")), &agent)
	if err != nil || !slices.Contains(agent.Strings, odd.Folder) ||
		!slices.Equal(agent.Variables, []string{`/a "b":/c\d`}) {
		t.Errorf("got %q, %v", agent, err)
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	m, _ := standIn(t, "linux", "echo 'Failed to connect to bus'; exit 1")
	for want, launch := range map[string]Launch{"connect to bus": odd, "line break": {Folder: "/a\nb"}} {
		err := m.Install(t.Context(), launch)
		if _, written := os.Stat(m.File); err == nil || !strings.Contains(err.Error(), want) || written == nil {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.File), 0o700),
		os.WriteFile(m.File, []byte("mine"), 0o600)); err != nil {
		t.Fatal(err)
	}
	err := errors.Join(m.Install(t.Context(), odd), m.Uninstall(t.Context()))
	if text, _ := os.ReadFile(m.File); string(text) != "mine" || strings.Count(err.Error(), "left alone") != 2 {
		t.Errorf("got %v, and the file is %q", err, text)
	}
}
