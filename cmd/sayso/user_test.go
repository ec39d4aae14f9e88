//go:build linux

package main

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/cmd/sayso/settings"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
)

const userFile = "home/.config/sayso/sayso.env"

// atHome gives the stage a home folder, and a systemctl that only repeats what it is asked.
func atHome(t *testing.T) *stage {
	t.Parallel()
	s := newStage(t)
	s.env["HOME"], s.env["PATH"] = filepath.Join(s.dir, "home"), filepath.Join(s.dir, "bin")
	s.ok(os.MkdirAll(s.env["PATH"], 0o700))
	s.ok(os.Symlink("/bin/echo", filepath.Join(s.env["PATH"], "systemctl")))
	return s
}

// saveSettings moves the stage's settings from the environment to the user's file.
func (s *stage) saveSettings() {
	kept := map[string]string{"HOME": s.env["HOME"], "PATH": s.env["PATH"]}
	delete(s.env, "HOME")
	delete(s.env, "PATH")
	s.ok(settings.Write(filepath.Join(s.dir, userFile), s.env))
	s.env = kept
}

func TestInitWritesForTheUserAndOffersTheService(t *testing.T) {
	s := atHome(t)
	for _, name := range []string{"TELEGRAM_BOT_TOKEN", "OPENAI_API_KEY", "SAYSO_MODEL"} {
		delete(s.env, name)
	}
	s.saveSettings()
	s.write(dotEnv, "OPENAI_BASE_URL=http://127.0.0.1:1\nSAYSO_MODEL=openai/other\n")
	s.run(0, "", "trust", "--yes")
	out, _ := s.run(0, telegramtest.Token+"\nopenai/m\n"+apiKey+"\ny\n", "init")
	s.holds(out, "! SAYSO_MODEL", "init --local", "started Sayso")
	s.holds(s.read(userFile), apiKey)
	unit := s.read("home/.config/systemd/user/sayso.service")
	if s.holds(unit, binary, "WorkingDirectory="+filepath.Join(s.dir, "home/.config/sayso")); strings.Contains(unit+
		s.read(dotEnv), apiKey) {
		t.Errorf("the key is in .env or in the unit:\n%s", unit)
	}
	s.run(0, "", "service", "status")
	s.run(0, "", "service", "uninstall")
	s.run(1, "", "service", "status")
}

func TestAServiceNeedsItsSettingsInAFile(t *testing.T) {
	s := atHome(t)
	_, log := s.run(2, "", "service", "install")
	s.holds(log, "shell's variables", userFile)
	s.saveSettings()
	s.env["SAYSO_MAX_RUNS"] = "3"
	out, _ := s.run(0, "", "service", "install")
	s.holds(out, "! SAYSO_MAX_RUNS")
}

func TestHereKeepsProjectsApart(t *testing.T) {
	s := atHome(t)
	top := s.dir
	s.write("a/.env", "SAYSO_APPROVAL_POLICY=high-risk\nsource ./other.sh\n")
	s.write("b/file", "")
	_, log := s.run(2, "", "run", "--here", "hi")
	s.holds(log, "--here:", "data folder")
	s.dir = filepath.Join(top, "a")
	out, _ := s.run(0, writeNote+"\n", "chat", "--here")
	s.holds(out, "Approve")
	s.dir = filepath.Join(top, "b")
	if out, _ := s.run(0, "/status\n", "chat", "--here"); strings.Contains(out, "note.txt") {
		t.Errorf("another project's card is open:\n%s", out)
	}
	s.dir = filepath.Join(top, "a")
	s.run(0, "/status\n1\napprove\n", "chat", "--here")
	s.holds(s.read("note.txt"), "hello")
}

func TestRunWithPipedInput(t *testing.T) {
	s := atHome(t)
	if out, log := s.run(0, "the diff", "run", "Review", "-"); !strings.Contains(out, "Review\n\nthe diff") ||
		strings.Contains(log, "not read") {
		t.Errorf("stdout %q, stderr %q", out, log)
	}
	_, log := s.run(0, "the diff", "run", "Review")
	if _, quiet := s.run(0, "", "run", "Review"); !strings.Contains(log, "input was not read") ||
		strings.Contains(quiet, "not read") {
		t.Errorf("with input: %q; without: %q", log, quiet)
	}
}

func TestEachSubcommandHasHelp(t *testing.T) {
	s := atHome(t)
	parser, err := process{}.parser(func(int) {})
	s.ok(err)
	for _, c := range parser.Model.Children {
		out, _ := s.run(0, "", "help", c.Name)
		if s.holds(clip.OneLine(out), "Usage: sayso "+c.Name, clip.OneLine(c.Detail)); c.Detail == "" {
			t.Errorf("sayso %s is not described", c.Name)
		}
	}
	out, _ := s.run(0, "", "chat", "-h")
	s.holds(out, "--approval-policy=TIER", "--agent=NAME")
}

func TestFlagsMayStandAnywhereBeforeTwoDashes(t *testing.T) {
	for line, want := range map[string]string{
		"run --json a, b": "a,|b", "run a --json b": "a|b", "run a - --json": "a|-",
		"run --json -- --here -5": "--here|-5",
		"run --json a -- --here":  "a|--here", "run --json help": "help", "run a --model p/m --json -": "a|-",
		"run --json": "",
	} {
		parser, err := process{}.parser(func(int) {})
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := parser.Parse(flagsFirst(parser.Model, strings.Fields(line)))
		if err != nil {
			t.Errorf("%s: %v", line, err)
			continue
		}
		c := parsed.Selected().Target.Interface().(runCommand)
		if strings.Join(c.Prompt, "|") != want || !c.JSON || c.Flags.Here {
			t.Errorf("%s gave %+v", line, c)
		}
	}
}

func TestMovingToAnotherMachine(t *testing.T) {
	s := atHome(t)
	s.saveSettings()
	s.write("work/kept.txt", "still here")
	s.start()
	s.chat.Say("hello")
	s.chat.Await("Done: hello")
	s.run(0, "", "backup", "--all", "all.tar.gz")
	// as earlier releases made it
	s.ok(store.Backup(t.Context(), filepath.Join(s.dir, "data"), filepath.Join(s.dir, "bare.db")))
	_, log := s.run(1, "", "restore", "--force", "all.tar.gz")
	s.holds(log, "sayso serve is running")
	s.kill()
	_, log = s.run(1, "", "restore", "bare.db")
	s.holds(log, "--force")
	out, _ := s.run(0, "", "restore", "--force", "bare.db")
	s.holds(out, "Moved")

	for _, lost := range []string{"home", "data", "work"} {
		s.ok(os.RemoveAll(filepath.Join(s.dir, lost)))
	}
	_, log = s.run(1, "", "restore", "all.tar.gz")
	s.holds(log, "workspace: "+filepath.Join(s.dir, "work"), "again")
	s.run(0, "", "restore", "all.tar.gz")
	out, _ = s.run(0, "", "usage")
	s.holds(out+s.read("work/kept.txt"), "openai/m", "still here")
}

func TestTheLogHidesSecretsBeforeItQuotesThem(t *testing.T) {
	const learnt = "HUSH\"and\\<more>\nHUSH"
	for _, style := range []logStyle{textLog(slog.LevelInfo), eventLog} {
		var out strings.Builder
		sink := &logSink{out: &out, secrets: secret.NewSet()}
		log := slog.New(style(sink, slog.LevelInfo))
		sink.secrets.Add(learnt)
		log.Warn(learnt, "error", errors.New("no "+learnt), "body", []byte(learnt),
			slog.Group("in", "list", []string{learnt}), "n", 1)
		if strings.Contains(out.String(), "HUSH") || strings.Count(out.String(), secret.Mark) != 4 {
			t.Errorf("logged %s", out.String())
		}
	}
}

func TestAFlagOverrulesWhatTheChatChose(t *testing.T) {
	s := atHome(t)
	s.run(0, "/policy high-risk\n"+writeNote+"\n", "chat")
	s.ok(os.Remove(filepath.Join(s.dir, "work", "note.txt")))
	out, _ := s.run(0, writeNote+"\n", "chat", "--approval-policy", "read-only")
	s.holds(out, "[2] ", "Deny")
}

func TestADamagedDatabaseFailsDoctorAndRestore(t *testing.T) {
	const page = 4096
	s := atHome(t)
	s.run(0, "", "run", "hi")
	s.run(0, "", "backup", "good.db")
	good := s.read("data/sayso.db")
	for _, at := range []int{0, 3 * page} {
		s.write("data/sayso.db", good[:at]+strings.Repeat("\x00", page)+good[at+page:])
		report, _ := s.run(1, "", "doctor")
		s.holds(report, "✗ SAYSO_DATA_DIR", "sayso restore")
	}
	s.write("bad.db", s.read("data/sayso.db"))
	_, log := s.run(1, "", "restore", "--force", "bad.db")
	s.holds(log, "nothing was changed")
	s.run(0, "", "restore", "--force", "good.db")
	s.run(0, "", "doctor")
}
