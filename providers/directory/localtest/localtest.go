// Package localtest starts real Ollama and llama.cpp servers on loopback for
// tests, with a generated model, so that nothing is downloaded. A test is
// skipped unless SAYSO_TEST_OLLAMA or SAYSO_TEST_LLAMACPP names the program.
package localtest

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/wait"
)

// The models that the servers have. All take tools but Toolless.
const (
	Plain    = "ollama/plain:latest"
	Thinker  = "ollama/thinker:latest"
	Toolless = "ollama/toolless:latest"
	Llama    = "llamacpp/tiny"
)

// LlamaWindow is the window that llama.cpp is started with.
const LlamaWindow = 16_384

const (
	startTime = 2 * time.Minute
	// seed makes the letters the same in every run, and so never none.
	seed = "1"
)

// Ollama starts a server that ends with the test, and returns the value for OLLAMA_HOST.
func Ollama(t testing.TB) string {
	t.Helper()
	s := prepare(t, "SAYSO_TEST_OLLAMA")
	s.env = append(s.env, "OLLAMA_HOST="+s.address,
		"OLLAMA_MODELS="+filepath.Join(s.dir, "models"), "OLLAMA_NO_CLOUD=1")
	s.start("/api/version", "serve")

	// Ollama derives a model's capabilities from its template.
	const tools = "{{ if .Tools }}{{ .Tools }}{{ end }}"
	const thinking = "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}"
	template := func(head, turn string) string {
		return head + "{{ range .Messages }}{{ .Role }}: " + turn + "{{ .Content }}\n{{ end }}assistant: "
	}
	for name, text := range map[string]string{
		"plain": template(tools, ""), "thinker": template(tools, thinking), "toolless": template("", ""),
	} {
		modelfile := s.write("Modelfile",
			"FROM ./tiny.gguf\nPARAMETER num_thread 1\nPARAMETER seed "+seed+"\nTEMPLATE \"\"\""+text+"\"\"\"\n")
		if out, err := s.command("create", name, "-f", modelfile).CombinedOutput(); err != nil {
			t.Fatalf("ollama create %s: %v\n%s", name, err, out)
		}
	}
	return "http://" + s.address
}

// llamaTemplate has tools and optional thinking, and refuses a late system message, as Qwen's does.
const llamaTemplate = `{%- if tools %}<|im_start|>system
{{ tools | tojson }}<|im_end|>
{% endif %}
{%- for m in messages %}
{%- if m.role == 'system' and not loop.first -%}
{{ raise_exception('System message must be at the beginning.') }}{% endif -%}
<|im_start|>{{ m.role }}
{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content or '' }}
{%- for call in m.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% if enable_thinking is defined and not enable_thinking %}<think></think>{% endif %}{% endif %}`

// LlamaCpp starts a server that ends with the test, and returns the value for LLAMACPP_BASE_URL.
func LlamaCpp(t testing.TB) string {
	t.Helper()
	s := prepare(t, "SAYSO_TEST_LLAMACPP")
	host, port, _ := net.SplitHostPort(s.address)
	s.start("/health", "--model", "tiny.gguf", "--alias", "tiny", "--host", host, "--port", port,
		"--ctx-size", strconv.Itoa(LlamaWindow),
		"--parallel", "1", "--threads", "1", "--seed", seed,
		"--jinja", "--chat-template-file", s.write("template.jinja", llamaTemplate))
	return "http://" + s.address + "/v1"
}

type server struct {
	t                     testing.TB
	program, dir, address string
	env                   []string
}

func prepare(t testing.TB, variable string) *server {
	t.Helper()
	program := os.Getenv(variable)
	if program == "" {
		t.Skipf("set %s to the server's program to run this test", variable)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	s := &server{t: t, program: program, dir: t.TempDir(), address: listener.Addr().String()}
	s.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir}
	s.write("tiny.gguf", string(GGUF()))
	return s
}

func (s *server) write(name, content string) string {
	path := filepath.Join(s.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), s.program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	// An interrupt lets Ollama end its runners too.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	return cmd
}

// start waits until the path answers. A test that fails shows the end of the server's log.
func (s *server) start(path string, args ...string) {
	var log bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	alive, exited := context.WithCancel(context.Background())
	go func() { _ = cmd.Wait(); exited() }()
	s.t.Cleanup(func() {
		<-alive.Done()
		if s.t.Failed() {
			s.t.Logf("%s wrote:\n%s", s.program, clip.Tail(log.String(), 4000))
		}
	})

	ctx, cancel := context.WithTimeout(alive, startTime)
	defer cancel()
	for client := (http.Client{Timeout: time.Second}); wait.Sleep(ctx, 50*time.Millisecond) == nil; {
		if resp, err := client.Get("http://" + s.address + path); err == nil {
			resp.Body.Close()
			if resp.StatusCode == http.StatusOK {
				return
			}
		}
	}
	s.t.Fatalf("%s did not come up", s.program)
}
