package mcp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// TestMain lets the test binary stand in for a stdio server.
func TestMain(m *testing.M) {
	kind := os.Getenv("STAND_IN")
	switch kind {
	case "":
		goleak.VerifyTestMain(m)
	case "broken":
		fmt.Fprintln(os.Stderr, "bad key", os.Getenv("API_KEY"))
		os.Exit(7)
	case "mute":
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	// The first process of a late server acts as one does that started after the first greeting was given up.
	late := kind == "late" && os.Mkdir(filepath.Join(os.Getenv("MARKS"), "started"), 0o700) == nil
	fmt.Println("a banner that is not JSON")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if kind == "old" && strings.Contains(lines.Text(), "server/discover") {
			os.Exit(1)
		}
		if late && strings.Contains(lines.Text(), `"initialize"`) {
			var m struct{ ID json.RawMessage }
			_ = json.Unmarshal(lines.Bytes(), &m)
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32022,"data":{"supported":["2026-07-28"]}}}`+"\n",
				m.ID)
			continue
		}
		fmt.Println(answer(lines.Bytes()))
	}
	os.Exit(0)
}

// answer is a server's reply to one message; it lists its tools in two pages.
func answer(message []byte) string {
	var m struct {
		ID     json.RawMessage
		Method string
		Params struct {
			Name, Cursor string
			Arguments    json.RawMessage
		}
	}
	_ = json.Unmarshal(message, &m)
	reply := func(result string) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, result) }
	text := func(s string) string { return reply(fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, s)) }
	switch m.Method + " " + m.Params.Name + m.Params.Cursor {
	case "initialize ":
		return reply(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},` +
			`"serverInfo":{"name":"x","version":"1"}}`)
	case "tools/list ":
		return reply(`{"nextCursor":"2","tools":[` +
			`{"name":"say.it","annotations":{"readOnlyHint":true},"inputSchema":{"$schema":"x"}},{"name":"env"}]}`)
	case "tools/list 2":
		return reply(`{"tools":[{"name":"crash"},{"name":"hang"},{"name":"flood"},{"name":"unknown"},{"name":"env"}]}`)
	case "tools/call say.it":
		return text(string(m.Params.Arguments))
	case "tools/call env":
		return text(fmt.Sprint(os.Getpid(), os.Environ()))
	case "tools/call crash":
		os.Exit(3)
	case "tools/call flood":
		return strings.Repeat("x", maxMessage+1)
	case "tools/call hang":
		var args struct{ Tell string }
		_ = json.Unmarshal(m.Params.Arguments, &args)
		if conn, err := net.Dial("tcp", args.Tell); err == nil {
			_, _ = io.Copy(io.Discard, conn) // for ever, and deaf to its stdin
		}
		return ""
	}
	if m.ID == nil {
		return ""
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such thing"}}`, m.ID)
}

const secretValue = "s3cret-value"

func open(t *testing.T, cache, servers string) (*Servers, error) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(servers), 0o600); err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	s, err := Open(Config{
		Path: path, DataDir: cache, Environ: []string{"PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=parent"},
		Getenv: func(name string) string { return map[string]string{"SELF": self, "MY_TOKEN": secretValue}[name] },
	})
	t.Cleanup(s.Close)
	return s, err
}

// one opens the server "s" with these fields.
func one(t *testing.T, cache, fields string) tools.Group {
	s, err := open(t, cache, `{"mcpServers":{"s":{`+fields+`}}}`)
	if err != nil {
		t.Fatal(err)
	}
	return s.Groups()[0]
}

func standIn(kind string) string {
	return `"command":"${SELF}","env":{"STAND_IN":"` + kind + `","API_KEY":"${MY_TOKEN}","GORACE":"atexit_sleep_ms=0"}`
}

func call(ctx context.Context, g tools.Group, name, arguments string) (string, error) {
	return callIn(ctx, tools.Env{}, g, name, arguments)
}

func callIn(ctx context.Context, env tools.Env, g tools.Group, name, arguments string) (string, error) {
	all, err := g.Load(ctx)
	for _, tool := range all {
		if tool.Name == g.Prefix+name {
			p, err := tool.Propose(ctx, env, json.RawMessage(arguments))
			if err != nil {
				return "", err
			}
			r, err := p.Execute(ctx, p.Approved())
			if err == nil && !r.Outside {
				err = errors.New("the result is not marked as outside content")
			}
			return r.Text, err
		}
	}
	return "", errors.Join(err, errors.New("no tool "+name))
}

func works(t *testing.T, g tools.Group) {
	t.Helper()
	got, err := call(t.Context(), g, "say_it", `{"n":12345678901234567890}`)
	if err != nil || got != `{"n":12345678901234567890}` {
		t.Errorf("got %q, %v", got, err)
	}
}

func fails(t *testing.T, g tools.Group, tool, want string) {
	t.Helper()
	got, err := call(t.Context(), g, tool, "{}")
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secretValue) {
		t.Errorf("%s gave %q, %v; want an error with %q", tool, got, err, want)
	}
}

func TestToolsAreGatedAndValid(t *testing.T) {
	all, err := one(t, "", standIn("good")+`,"tiers":{"env":"read-only"}`).Load(t.Context())
	if err != nil || len(all) != 6 {
		t.Fatalf("got %d tools, %v", len(all), err)
	}
	say := all[0]
	if say.Tier != approval.HighRisk || all[1].Tier != approval.ReadOnly || !say.Deferred ||
		!strings.Contains(string(say.Schema), `"type":"object"`) || strings.Contains(string(say.Schema), "$schema") {
		t.Errorf("got %+v with %s", say.Spec, say.Schema)
	}
	p, _ := say.Propose(t.Context(), tools.Env{}, json.RawMessage(`{"city":"Oslo"}`))
	p.Tool, p.Tier = say.Name, say.Tier
	gate := approval.Gate{Grants: []approval.Grant{{Scope: approval.ToolScope, Name: "mcp_s_say_it"}}}
	if p.Detail != "{\n  \"city\": \"Oslo\"\n}" || gate.Judge(p.Request).Rule != approval.ByGrant {
		t.Errorf("card %+v", p.Request)
	}
	for _, bad := range []string{"", "[]", "null", `{"a":`} {
		if _, err := say.Propose(t.Context(), tools.Env{}, json.RawMessage(bad)); err == nil {
			t.Errorf("accepted %q", bad)
		}
	}
}

func TestStdioServerIsSharedAndRecovers(t *testing.T) {
	g := one(t, "", standIn("good"))
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { works(t, g) })
	}
	all.Wait()
	first, _ := call(t.Context(), g, "env", "{}")
	if !strings.Contains(first, "API_KEY="+secretValue) || strings.Contains(first, "OPENAI") {
		t.Errorf("its environment is %s", first)
	}
	got, _ := call(t.Context(), g, "unknown", "{}")
	if !strings.HasPrefix(got, "Error: ") || !strings.Contains(got, "no such thing") {
		t.Errorf("got %q", got)
	}
	if again, _ := call(t.Context(), g, "env", "{}"); again != first {
		t.Error("an error result restarted the server")
	}
	fails(t, g, "crash", "exit status 3")
	works(t, g)
	fails(t, g, "flood", "over 16 MB")
	works(t, g)
}

// TestHangingProcessIsReplaced lets the time run out once the server has the call, however long that takes.
func TestHangingProcessIsReplaced(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	g := one(t, "", standIn("good"))
	ctx, expire := context.WithCancelCause(t.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		conn, err := listener.Accept()
		if expire(errTimeout); err == nil {
			_, _ = io.Copy(io.Discard, conn) // until the process has ended
			conn.Close()
		}
	})
	_, err = call(ctx, g, "hang", `{"tell":"`+listener.Addr().String()+`"}`)
	if err == nil || !strings.Contains(err.Error(), "may have taken effect") {
		t.Fatalf("got %v", err)
	}
	watcher.Wait()
	works(t, g)
}

func TestHangingCallCostsOneError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := open(t, "",
			`{"mcpServers":{"s":{"url":"http://mcp.test","headers":{"Authorization":"Bearer ${MY_TOKEN}"}}}}`)
		s.all[0].config.Client = &http.Client{Transport: &web{hanging: make(chan struct{})}}
		fails(t, s.Groups()[0], "hang", `"timeout" of 60 s. The call may have taken effect`)
		works(t, s.Groups()[0])
	})
}

func TestBrokenServers(t *testing.T) {
	fails(t, one(t, "", standIn("broken")), "x", "exit status 7). Its last output: bad key [secret]")
	fails(t, one(t, "", standIn("mute")+`,"timeout":0.1`), "x", `"timeout" of 0.1 s`)
	fails(t, one(t, "", `"command":"no-such-program --flag"`), "x", `"args"`)
	works(t, one(t, "", standIn("old")))
	works(t, one(t, "", strings.Replace(standIn("late"), "{\"", `{"MARKS":"`+t.TempDir()+`","`, 1)))
}

// web is a streamable HTTP server that forgets its sessions when restarts grows.
type web struct {
	requests, calls, restarts atomic.Int64
	hanging                   chan struct{}
}

func (s *web) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	s.requests.Add(1)
	body, _ := io.ReadAll(r.Body)
	session := fmt.Sprint(s.restarts.Load())
	switch sent := r.Header.Get("Mcp-Session-Id"); {
	case r.Header.Get("Authorization") != "Bearer "+secretValue:
		w.WriteHeader(http.StatusUnauthorized)
	case sent != "" && sent != session:
		w.WriteHeader(http.StatusNotFound)
	case strings.Contains(string(body), `"hang"`):
		close(s.hanging)
		<-r.Context().Done()
	default:
		s.calls.Add(int64(strings.Count(string(body), "tools/call")))
		w.Header().Set("Mcp-Session-Id", session)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, answer(body))
	}
}

// RoundTrip serves without a network, which a fake clock needs.
func (s *web) RoundTrip(r *http.Request) (*http.Response, error) {
	w, r := httptest.NewRecorder(), r.Clone(r.Context())
	r.Body = cmp.Or[io.ReadCloser](r.Body, http.NoBody)
	if s.ServeHTTP(w, r); r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return w.Result(), nil
}

func serve(t *testing.T, h http.Handler) (fields string) {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return `"url":"` + server.URL + `/mcp?key=${MY_TOKEN}","headers":{"Authorization":"Bearer ${MY_TOKEN}"}`
}

func TestHTTPIsLazyRememberedAndReconnects(t *testing.T) {
	server, cache := &web{hanging: make(chan struct{})}, t.TempDir()
	fields := serve(t, server)
	g := one(t, cache, fields)
	if g.Summary != "tools of the s server" || server.requests.Load() != 0 {
		t.Errorf("%q after %d requests", g.Summary, server.requests.Load())
	}
	works(t, g)
	server.restarts.Add(1)
	if works(t, g); server.calls.Load() != 2 {
		t.Errorf("two calls became %d", server.calls.Load())
	}

	ctx, stop := context.WithCancel(t.Context())
	go func() { <-server.hanging; stop() }()
	if _, err := call(ctx, g, "hang", "{}"); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped call gave %v", err)
	}

	before := server.requests.Load()
	g = one(t, cache, strings.Replace(fields, "/mcp", "/other", 1))
	if strings.Contains(g.Summary, "say_it") {
		t.Error("another server's tools were remembered")
	}
	g = one(t, cache, fields)
	all, _ := g.Load(t.Context())
	if len(all) != 6 || !strings.HasPrefix(g.Summary, "s server: say_it, env") || server.requests.Load() != before {
		t.Errorf("%d tools, %q", len(all), g.Summary)
	}
	r, _ := tools.NewRegistry(nil, func() []tools.Group { return []tools.Group{g} }, []string{"*_env"})
	if strings.Contains(r.Index(), "env") || !strings.Contains(r.Index(), "say_it") {
		t.Errorf("without env, the prompt has %q", r.Index())
	}
}

func TestHTTPFailures(t *testing.T) {
	server := new(web)
	g := one(t, "", strings.Replace(serve(t, server), "Bearer", "Wrong", 1))
	fails(t, g, "x", `"headers"`)
	before := server.requests.Load()
	if fails(t, g, "x", `"headers"`); server.requests.Load() != before {
		t.Error("a failed server was asked again at once")
	}
	elsewhere := httptest.NewServer(server)
	defer elsewhere.Close()
	redirect := http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect)
	fails(t, one(t, "", serve(t, redirect)), "x", "redirects to")
	if server.requests.Load() != before {
		t.Error("the headers followed a redirect")
	}
}

func TestSSEIsFoundAndReconnects(t *testing.T) {
	events := make(chan string, 8)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /mcp", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for event := "event: endpoint\ndata: /post\n\n"; event != ""; {
			fmt.Fprint(w, event)
			w.(http.Flusher).Flush()
			select {
			case event = <-events:
			case <-r.Context().Done():
				return
			}
		}
	})
	mux.HandleFunc("POST /post", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"crash"`) {
			events <- ""
		} else if reply := answer(body); reply != "" {
			events <- "data: " + reply + "\n\n"
		}
		w.WriteHeader(http.StatusAccepted)
	})
	g := one(t, "", serve(t, mux))
	works(t, g)
	fails(t, g, "crash", "connection was lost")
	works(t, g)
}
