package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/logtest"
)

// The tests of this package run the real binary between stand-ins on loopback.

const (
	apiKey = "sk-test-0123456789abcdef"
	alice  = 11
)

// binary is set once, by TestMain.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sayso-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "sayso.exe")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprint(err, string(out)))
	}
	m.Run()
}

// A stage is the world around one data folder.
type stage struct {
	testing.TB
	dir      string
	env      map[string]string
	telegram *telegramtest.Server
	chat     telegramtest.Chat // Alice's
	model    *modelServer
	log      logtest.Buffer
	server   *exec.Cmd
}

func newStage(t testing.TB) *stage {
	s := &stage{TB: t, dir: t.TempDir(), telegram: telegramtest.New(t), model: &modelServer{}}
	s.chat = s.telegram.Private(alice)
	model := s.host(s.model)
	s.env = map[string]string{
		"PATH": os.Getenv("PATH"), "SAYSO_DATA_DIR": filepath.Join(s.dir, "data"),
		"SAYSO_WORKSPACE":    filepath.Join(s.dir, "work"),
		"TELEGRAM_BOT_TOKEN": telegramtest.Token, "TELEGRAM_API_URL": s.host(s.telegram),
		"TELEGRAM_ALLOWED_USERS": fmt.Sprint(alice),
		"OPENAI_API_KEY":         apiKey, "OPENAI_BASE_URL": model + "/v1", "OLLAMA_HOST": model,
		"SAYSO_MODELS_DEV_URL": model + "/api.json", "SAYSO_MODEL": "openai/m",
	}
	t.Cleanup(func() {
		s.kill()
		if log := s.log.String(); t.Failed() {
			t.Log(log)
		} else if strings.Contains(log, apiKey) || strings.Contains(log, telegramtest.Token) {
			t.Errorf("a secret was printed:\n%s", log)
		}
		if refused := s.telegram.Refusals(); len(refused) > 0 {
			t.Errorf("Telegram refused %q", refused)
		}
	})
	return s
}

func (s *stage) host(h http.Handler) string {
	server := httptest.NewServer(h)
	s.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL
}

// listen sets SAYSO_HTTP_ADDR to a free port, and returns its URL.
func (s *stage) listen() string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	s.ok(err)
	defer l.Close()
	s.env["SAYSO_HTTP_ADDR"] = l.Addr().String()
	return "http://" + l.Addr().String()
}

func (s *stage) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stage) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Stderr = s.dir, &s.log
	for name, value := range s.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// start serves, and returns once the bot has reached Telegram.
func (s *stage) start() {
	s.Helper()
	calls := func() int { return len(s.telegram.Calls("getUpdates", "setWebhook")) }
	before := calls()
	s.server = s.command("serve")
	s.ok(s.server.Start())
	s.telegram.Until("the bot connects", func() bool { return calls() > before })
}

func (s *stage) kill() {
	if s.server != nil {
		_ = s.server.Process.Kill()
		_ = s.server.Wait()
		s.server = nil
	}
}

// run runs a command to its end, and checks its exit code.
func (s *stage) run(wantCode int, stdin string, args ...string) (stdout, stderr string) {
	s.Helper()
	var out, errs strings.Builder
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	_ = cmd.Run()
	fmt.Fprint(&s.log, out.String(), errs.String())
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		s.Fatalf("sayso %v: exit code %d, want %d", args, code, wantCode)
	}
	return out.String(), errs.String()
}

func (s *stage) write(name, content string) {
	path := filepath.Join(s.dir, name)
	s.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	s.ok(os.WriteFile(path, []byte(content), 0o600))
}

func (s *stage) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(data)
}

func (s *stage) holds(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// A modelServer speaks chat completions. It takes each line of the newest user
// message that looks like `tool {arguments}` as a call to make, one for each
// step, and then answers "Done: " and the last result or the message.
type modelServer struct {
	catalog []byte // if not that of the one model "m"

	mu    sync.Mutex
	calls int
}

func (m *modelServer) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls
}

func (m *modelServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/api.json" && m.catalog != nil:
		_, _ = w.Write(m.catalog)
	case r.URL.Path == "/api.json":
		fmt.Fprint(w, `{"openai":{"models":{"m":{"id":"m","tool_call":true,`+
			`"limit":{"context":32000},"cost":{"input":10,"output":30},
			"modalities":{"input":["text"],"output":["text"]}}}}}`)
	case !strings.HasPrefix(r.URL.Path, "/v1/"):
		http.NotFound(w, r)
	case r.Header.Get("Authorization") != "Bearer "+apiKey:
		http.Error(w, `{"error":{"message":"Incorrect API key"}}`, http.StatusUnauthorized)
	case r.URL.Path == "/v1/models":
		fmt.Fprint(w, `{"data":[{"id":"m"}]}`)
	case r.URL.Path == "/v1/audio/transcriptions" && r.FormValue("model") == "ear":
		fmt.Fprint(w, `{"text":""}`)
	default:
		m.complete(w, r)
	}
}

func (m *modelServer) complete(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Messages []struct{ Role, Content string }
	}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	m.calls++
	m.mu.Unlock()
	var script []string
	steps := 0
	for _, message := range req.Messages {
		if steps++; message.Role == "user" {
			steps, script = 0, slices.DeleteFunc(strings.Split(message.Content, "\n"),
				func(line string) bool { return !strings.Contains(line, " {") })
		}
	}
	last, _, _ := strings.Cut(req.Messages[len(req.Messages)-1].Content, "\n\n[Sent ")
	delta := fmt.Sprintf(`{"content":%s}`, quote("Done: "+last[:min(len(last), 200)]))
	if step := steps / 2; step < len(script) && !strings.HasPrefix(req.Messages[0].Content, "You condense") {
		name, arguments, _ := strings.Cut(script[step], " ")
		delta = fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"c%d","function":{"name":%q,"arguments":%s}}]}`,
			len(req.Messages), name, quote(arguments))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w,
		`data: {"choices":[{"delta":%s,"finish_reason":"stop"}],"usage":{"prompt_tokens":%d,"completion_tokens":10}}`+
			"\n\ndata: [DONE]\n\n", delta, r.ContentLength/4)
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s)
	return quoted
}
