package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

const writeNote = `write_file {"path":"note.txt","content":"hello"}`

func TestRunPrintsOnlyThePayload(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	if out, log := s.run(0, "from stdin", "run", "-"); out != "Done: from stdin\n" || strings.Count(log, "\n") > 1 {
		t.Errorf("stdout %q, stderr %q", out, log)
	}
	out, log := s.run(0, "", "run", "get_time {}", "--json", "--events")
	var result struct {
		Answer, Model string
		Cost          float64 `json:"cost_usd"`
		Usage         struct {
			Input  float64 `json:"input_tokens"`
			Output float64 `json:"output_tokens"`
		}
	}
	s.ok(json.Unmarshal([]byte(out), &result))
	if want := (result.Usage.Input*10 + 20*30) / 1e6; result.Model != "openai/m" || result.Usage.Output != 20 ||
		math.Abs(result.Cost-want) > 1e-9 {
		t.Errorf("want a cost of %v in %s", want, out)
	}
	var types []string
	for line := range strings.Lines(log) {
		var event struct{ Type string }
		s.ok(json.Unmarshal([]byte(line), &event))
		types = append(types, event.Type)
	}
	if want := []string{"model_call", "tool_start", "tool_end", "model_call",
		"text"}; !slices.Equal(types[:min(len(types), len(want))], want) {
		t.Errorf("events %v", types)
	}

	out, _ = s.run(0, "", "usage", "--json")
	var runs []runRecord
	s.ok(json.Unmarshal([]byte(out), &runs))
	if len(runs) != 2 || len(runs[1].Calls) != 2 || runs[1].Results["get_time"].Calls != 1 ||
		*runs[1].Total.Cost != result.Cost {
		t.Errorf("usage is %s", out)
	}
	out, _ = s.run(0, "", "usage")
	s.holds(out, "openai/m", "$0.0")
}

func TestRunNamesTheSettingThatWouldAllowACall(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	_, log := s.run(0, "", "run", writeNote)
	s.holds(log, "SAYSO_AUTO_APPROVE=write_file would allow it")
	// The stand-in makes the call that the piped text spells out, with a URL that the text does not give.
	_, log = s.run(0, `web_fetch {"url":"http://stranger\u002eonion/"}`, "run", "-")
	s.holds(log, "Denied", "SAYSO_WEB_ALLOWED_HOSTS=stranger.onion would allow it")
}

func TestThePolicyAnswersForRun(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	out, log := s.run(0, "", "run", writeNote)
	if s.holds(out+log, "denied", "note.txt"); s.read("work/note.txt") != "" {
		t.Error("a write ran unasked")
	}
	s.run(0, "", "run", "--approval-policy", "high-risk", writeNote)
	s.holds(s.read("work/note.txt"), "hello")
	s.env["SAYSO_AUTO_APPROVE"], s.env["SAYSO_DISABLED_TOOLS"] = "delete_file", "write_*"
	out, _ = s.run(0, "", "run", `delete_file {"path":"note.txt"}`+"\n"+writeNote)
	if s.holds(out, `no tool named "write_file"`); s.read("work/note.txt") != "" {
		t.Error("the standing grant did not apply")
	}
}

func TestChatNeedsNoToken(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	delete(s.env, "TELEGRAM_BOT_TOKEN")
	out, _ := s.run(0, writeNote+"\n", "chat")
	s.holds(out, "+hello", "Approve")
	out, _ = s.run(0, "/status\n1\napprove\n/audit\n", "chat") // the card has outlived the first process
	s.holds(out+s.read("work/note.txt"), "Done:", "approved by", "hello")
}

func TestWrongUsageAndSettings(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct{ args, env string }{
		"frobnicate|serve|doctor":       {args: "frobnicate"},
		"unexpected argument now":       {args: "serve now"},
		"needs a prompt":                {args: "run"},
		"low, medium":                   {args: "run --reasoning much hi"},
		"provider/model":                {args: "run --model m hi"},
		"<file>|backup --help":          {args: "backup"},
		"SAYSO_HTTP_ADDR":               {args: "healthcheck"},
		"TELEGRAM_BOT_TOKEN or":         {"serve", "TELEGRAM_BOT_TOKEN="},
		"ANTHROPIC_API_KEY|FALLBACK":    {"serve", "SAYSO_FALLBACK_MODELS=anthropic/x"},
		"no model is set up|Ollama":     {"chat", "SAYSO_MODEL= OPENAI_API_KEY= OPENAI_BASE_URL="},
		"MAX_RUNS|REASONING|OPENAI_API": {"serve", "SAYSO_MAX_RUNS=many SAYSO_REASONING=x OPENAI_API=y"},
	} {
		s := newStage(t)
		for pair := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(pair, "=")
			s.env[name] = value
		}
		out, log := s.run(2, "", strings.Fields(c.args)...)
		if s.holds(log, strings.Split(want, "|")...); out != "" {
			t.Errorf("%s printed %q", c.args, out)
		}
	}
}

func TestFaultsAreToldOnceAndInTheFormAskedFor(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.run(0, "", "run", "-h")
	if _, log := s.run(2, "", "usage", "--frobnicate"); strings.Count(log, "frobnicate") != 1 {
		t.Errorf("stderr is %q", log)
	}
	_, log := s.run(2, "", "run", "--events", "--model", "m", "hi")
	var event struct{ Type, Text string }
	s.ok(json.Unmarshal([]byte(log), &event))
	s.holds(event.Type+event.Text, "error", "provider/model")
}

func TestDoctorTriesTheTranscriberAndTheWorkspace(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.env["SAYSO_TRANSCRIBE_MODEL"] = "openai/ear"
	report, _ := s.run(0, "", "doctor")
	s.holds(report, "✓ SAYSO_TRANSCRIBE_MODEL")
	s.write("file", "")
	s.env["SAYSO_TRANSCRIBE_MODEL"], s.env["SAYSO_WORKSPACE"] = "openai/m", "file/work"
	report, _ = s.run(1, "", "doctor")
	s.holds(report, "✗ SAYSO_TRANSCRIBE_MODEL", "✗ SAYSO_WORKSPACE")
}

func TestInitSaysWhatTheEnvironmentOverrules(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.env["OPENAI_API_KEY"] = "sk-an-old-key"
	out, _ := s.run(0, "\nopenai/m\n"+apiKey+"\n", "init")
	if s.holds(out, "! OPENAI_API_KEY"); strings.Contains(out, "! SAYSO_MODEL") {
		t.Errorf("the same value drew a warning: %s", out)
	}
}

func TestInitTakesAnEndpointOfTheProvidersFile(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.write("data/providers.json",
		`{"providers": {"desk": {"base_url": "${OPENAI_BASE_URL}", "api_key": "${OPENAI_API_KEY}"}}}`)
	out, _ := s.run(0, "\nnowhere/m\ndesk/m\n", "init")
	s.holds(out, "not one of the providers", "✓ SAYSO_MODEL: desk/m")
}

func TestARefusedKeyIsNamed(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.run(0, "", "doctor")
	s.env["OPENAI_API_KEY"] = "sk-another-key"
	report, _ := s.run(1, "", "doctor")
	out, log := s.run(1, "", "run", "--json", "hi")
	s.holds(report, "✓ Telegram", "OPENAI_API_KEY")
	if s.holds(log, "OPENAI_API_KEY"); out != "" {
		t.Errorf("a failed run printed %q", out)
	}
}

func TestInitChecksEachAnswer(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	for _, name := range []string{"TELEGRAM_BOT_TOKEN", "OPENAI_API_KEY", "SAYSO_MODEL"} {
		delete(s.env, name)
	}
	s.env["HOME"] = filepath.Join(s.dir, "home")
	s.run(1, telegramtest.Token+"\n", "init", "--local")
	if s.read(dotEnv) != "" {
		t.Error("an unfinished set-up was written")
	}
	s.write(dotEnv, "# mine\nSAYSO_REASONING=low\n")
	s.run(0, "", "trust", "--yes")
	out, _ := s.run(0, strings.Join([]string{"1:wrong-token-0123456789", telegramtest.Token, "openai/m",
		"sk-wrong-key", "openai", apiKey, "", ""}, "\n"), "init", "--local")
	s.holds(out, "✗ Telegram", "✓ Telegram", "✗ SAYSO_MODEL", "✓ SAYSO_MODEL", "sayso serve")
	s.holds(s.read(dotEnv), "# mine", "SAYSO_REASONING=low", telegramtest.Token, apiKey, "openai/m")
	if info, err := os.Stat(filepath.Join(s.dir, dotEnv)); err != nil || info.Mode().Perm() != 0o600 &&
		runtime.GOOS != "windows" {
		t.Errorf("%v, %v", info.Mode(), err)
	}
	s.start()
	s.chat.Say("hi")
	s.chat.Await("Done: hi")
}

func TestReadOnlyModeWritesNothing(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.env["SAYSO_READ_ONLY_FS"], s.env["SAYSO_WORKSPACE"] = "true", ""
	out, _ := s.run(0, writeNote+"\n/status\n", "chat")
	s.holds(out, "no tool named", "read-only: a restart loses")
	if left, _ := os.ReadDir(s.dir); len(left) > 0 {
		t.Errorf("wrote %v", left)
	}
	s.write("private.txt", "NOT FOR THE CHAT") // no workspace must not mean the current folder
	if out, _ := s.run(0, `send_file {"path":"private.txt"}`+"\n", "chat"); strings.Contains(out, "NOT FOR") {
		t.Errorf("a file from outside was sent: %s", out)
	}
}
