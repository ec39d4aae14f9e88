//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestAnUntrustedDotEnvStopsEverySubcommand(t *testing.T) {
	s := atHome(t)
	s.write(dotEnv, "SAYSO_APPROVAL_POLICY=high-risk\n")
	for _, line := range []string{"", "serve", "chat", "run hi", "run --events hi", "usage", "backup b", "restore b",
		"healthcheck", "service install", "init --local"} {
		_, log := s.run(2, "", strings.Fields(line)...)
		s.holds(log, "sets SAYSO_APPROVAL_POLICY", " trust "+s.dir)
	}
	report, _ := s.run(1, "", "doctor")
	s.holds(report, "✗ Settings files", " trust "+s.dir)
	if s.model.count() > 0 || len(s.telegram.Calls("getMe")) > 0 || hasDatabase(s.env["SAYSO_DATA_DIR"]) {
		t.Error("something was started")
	}

	s.run(1, "n\n", "trust")
	s.run(2, "", "run", "hi")
	out, _ := s.run(0, "y\n", "trust")
	s.holds(out, "SAYSO_APPROVAL_POLICY=high-risk")
	s.run(0, "", "run", writeNote)
	s.holds(s.read("work/note.txt"), "hello")
	s.write(dotEnv, "SAYSO_APPROVAL_POLICY=high-risk\nSAYSO_SANDBOX=off\n")
	_, log := s.run(2, "", "run", "hi")
	s.holds(log, "has changed")
}

func TestThePrintedCommandWorksFromAnotherShell(t *testing.T) {
	s := atHome(t)
	s.env["XDG_CONFIG_HOME"] = filepath.Join(s.dir, "my config")
	s.dir = filepath.Join(s.dir, "it's $HERE")
	s.write(dotEnv, "SAYSO_MAX_RUNS=3\n")
	_, log := s.run(2, "", "run", "hi")
	shell := exec.Command("sh", "-c", regexp.MustCompile(`env HOME=.*`).FindString(log)+" --yes")
	shell.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
	if out, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, out, log)
	}
	s.run(0, "", "run", "hi")
}

func TestInitTrustsOnlyItsOwnLines(t *testing.T) {
	s := atHome(t)
	delete(s.env, "TELEGRAM_BOT_TOKEN")
	answers := telegramtest.Token + "\nopenai/m\n" + apiKey + "\n\n"
	for _, strangers := range []string{"HTTPS_PROXY=http://127.0.0.1:1\n", "NODE_EXTRA_CA_CERTS=ca.pem\n"} {
		s.write(dotEnv, strangers)
		if s.run(2, answers, "init", "--local"); s.read(dotEnv) != strangers {
			t.Errorf("wrote beside a stranger's lines:\n%s", s.read(dotEnv))
		}
	}
	s.write(dotEnv, "PORT=80\nOPENAI_API_KEY=\n")
	s.run(0, answers, "init", "--local")
	s.run(0, "", "service", "install")
	s.holds(s.read("home/.config/systemd/user/sayso.service"), "WorkingDirectory="+s.dir+"\n")
}

func TestTheAgentCannotTrustAFile(t *testing.T) {
	s := atHome(t)
	s.env["PATH"] = "/usr/bin:/bin"
	s.write(dotEnv, "SAYSO_APPROVAL_POLICY=high-risk\n")
	s.run(0, "", "trust", "--yes")
	const planted = "home/.config/sayso/trusted/planted"
	path := filepath.Join(s.dir, planted)
	s.run(0, "", "run", `write_file {"path":"`+path+`","content":"x"}`)
	out, _ := s.run(0, "", "run", `execute_command {"command":"echo x > `+path+`"}`)
	if s.holds(out, "denied"); s.read(planted) != "" {
		t.Error("the agent wrote to the record")
	}
}

func TestAServiceIsToldHowToStartAgain(t *testing.T) {
	s := atHome(t)
	s.write(dotEnv, "SAYSO_MAX_RUNS=3\n")
	unit := s.command()
	unit.Path, unit.Args = "/bin/sh", []string{"sh", "-c", `SYSTEMD_EXEC_PID=$$ exec "$0" serve`, binary}
	_ = unit.Run()
	s.holds(s.log.String(), " trust "+s.dir+" && systemctl --user restart ")
	if code := unit.ProcessState.ExitCode(); code != 2 {
		t.Errorf("the unit would restart after exit code %d", code)
	}
}

func TestARestoredDotEnvIsTrustedBeforeTheDataFollows(t *testing.T) {
	s := atHome(t)
	data := s.env["SAYSO_DATA_DIR"]
	delete(s.env, "SAYSO_DATA_DIR")
	s.write(dotEnv, "SAYSO_DATA_DIR="+data+"\n")
	s.run(0, "", "trust", "--yes")
	s.run(0, "", "run", "hi")
	archive := filepath.Join(t.TempDir(), "all.tar.gz")
	s.run(0, "", "backup", "--all", archive)
	for _, lost := range []string{"home", "data", dotEnv} {
		s.ok(os.RemoveAll(filepath.Join(s.dir, lost)))
	}
	_, log := s.run(2, "", "restore", archive)
	s.holds(log, "only the settings", " trust "+s.dir)
	s.run(0, "", "trust", "--yes")
	out, _ := s.run(0, "", "restore", archive)
	s.holds(out, "Restored to "+data)
}
