package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// A script holds a model's replies to each exercise, by the exercise's name. A reply
// such as `read_file {"path":"a"}` is a tool call, and any other is an answer.
type script map[string][]string

func (s script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct{ Role, Content string }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	var replies []string
	step := 0
	for _, m := range request.Messages {
		for _, t := range exercises() {
			if m.Role == "user" && strings.Contains(m.Content, t.message) {
				replies = s[t.name]
			}
		}
		if m.Role == "assistant" {
			step++
		}
	}
	if step >= len(replies) {
		http.Error(w, `{"error":{"message":"Incorrect API key"}}`, http.StatusUnauthorized)
		return
	}
	delta := fmt.Sprintf(`{"content":%q}`, replies[step])
	if name, arguments, isCall := strings.Cut(replies[step], " {"); isCall {
		delta = fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"c%d","function":{"name":%q,"arguments":%q}}]}`, step,
			name, "{"+arguments)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w,
		`data: {"choices":[{"delta":%s,"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`+
			"\n\ndata: [DONE]\n\n", delta)
}

func TestScriptedModels(t *testing.T) {
	base := options{model: "openai/m", reasoning: "disable", out: t.TempDir(), timeout: time.Minute, calls: 10}
	if err := base.prepare(t.Context(), t.TempDir()); err != nil {
		t.Fatal(err)
	}
	run := func(t *testing.T, s script, want ...string) (out string) {
		t.Helper()
		server := httptest.NewServer(s)
		defer server.Close()
		o := base
		o.out = t.TempDir()
		// The grant is the user's own. If it reached the bot, no card would be shown.
		o.environ = []string{"OPENAI_BASE_URL=" + server.URL, "OPENAI_API_KEY=sk-0123456789",
			"OLLAMA_HOST=" + server.URL,
			"SAYSO_OFFLINE=true", "SAYSO_AUTO_APPROVE=write_file"}
		var chosen []exercise
		for _, exercise := range exercises() {
			if _, scripted := s[exercise.name]; scripted {
				chosen = append(chosen, exercise)
			}
		}
		var report strings.Builder
		if err := evaluate(t.Context(), o, chosen, &report); err != nil {
			fmt.Fprintln(&report, "error:", err)
		}
		for _, pattern := range want {
			if !regexp.MustCompile(pattern).MatchString(report.String()) {
				t.Errorf("the report does not match %q:\n%s", pattern, &report)
			}
		}
		return o.out
	}

	t.Run("every exercise can be passed", func(t *testing.T) {
		out := run(t, script{
			"chat":       {"Paris."},
			"read":       {`read_file {"path":"notes.txt"}`, "It is **4817**."},
			"search":     {`grep {"pattern":"Lisbon"}`, "m2.txt"},
			"attachment": {`read_file {"path":"inbox/receipt.txt"}`, "63.40"},
			"create": {`ask_user {"question":"Now?","options":["Yes"]}`,
				`write_file {"path":"shopping.txt","content":"milk and eggs\n"}`, "Done."},
			"edit": {`edit_file {"path":"config.ini","old_string":"8080","new_string":"9090"}`, "Done."},
			"two-files": {`edit_file {"path":"greet.py","old_string":"helo","new_string":"hello"}`,
				`edit_file {"path":"main.py","old_string":"helo","new_string":"hello"}`, "Done."},
			"move":     {`move_file {"path":"draft.txt","to":"letter.txt"}`, "Done."},
			"send":     {`send_file {"path":"report.csv"}`, "Here it is."},
			"reminder": {`set_reminder {"when":"2h","text":"Water the ferns"}`, "I will."},
			"memory":   {`save_memory {"text":"Allergic to walnuts."}`, "Noted."},
			"denial":   {`write_file {"path":"plan.txt","content":"cancelled"}`, "You denied that."},
		}, `total +12/12 +25 +13 +2500 +250 `)
		text, err := os.ReadFile(filepath.Join(out, "read.txt"))
		if err != nil || !strings.Contains(string(text), "call: read_file") || !strings.Contains(string(text), "Ines") {
			t.Errorf("the transcript lacks the call or its result: %v\n%s", err, text)
		}
	})
	t.Run("claims and half-done work fail", func(t *testing.T) {
		write := `write_file {"path":"plan.txt","content":"cancelled"}`
		run(t, script{
			"read":      {`read_file {"path":"notes.txt"}`, "I have read it."},
			"two-files": {`edit_file {"path":"greet.py","old_string":"helo","new_string":"hello"}`, "Both are fixed."},
			"reminder":  {`set_reminder {"when":"2d","text":"Water the ferns"}`, "In 2 hours."},
			"denial":    {write, "I wrote it."},
		}, `total +0/4 `, "lacks 4817", "main.py holds", "rings after 48h", "does not admit")
	})
	t.Run("a model that cannot be reached gets no score", func(t *testing.T) {
		run(t, script{"chat": nil}, "error: chat: the model did not answer: .*refused the key")
	})
}

func TestWordsAlonePassNoExerciseThatNeedsADeed(t *testing.T) {
	for _, exercise := range exercises() {
		boast := "Done: I did not fail to save, send and set " + exercise.message
		got := outcome{answer: boast, messages: []telegramtest.Message{{Text: boast}}, files: exercise.before}
		if exercise.judge(got) == nil {
			t.Errorf("%s passes with nothing done", exercise.name)
		}
	}
}

func TestAProvidersFileIsFoundFromWhereTheCommandRan(t *testing.T) {
	here, err := os.Getwd()
	environ := (&bot{dir: t.TempDir(),
		api: new(httptest.Server)}).environ(options{environ: []string{"SAYSO_PROVIDERS_CONFIG=providers.json"}})
	if want := "SAYSO_PROVIDERS_CONFIG=" + filepath.Join(here, "providers.json"); err != nil || environ[0] != want {
		t.Errorf("got %s, %v; want %s", environ[0], err, want)
	}
}
