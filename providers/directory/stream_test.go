package directory_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
)

// withCalls has a stream of two calls for each protocol, which ends well or at the output limit.
func withCalls(cut bool) map[string]string {
	pick := func(whole, limit string) string { return map[bool]string{false: whole, true: limit}[cut] }
	item := func(id, status string) string {
		return `{"type":"response.output_item.done","item":{"type":"function_call","status":"` + status +
			`","call_id":"` + id + `","name":"weather","arguments":"{}"}}`
	}
	use := func(id string) string { return `{"type":"tool_use","id":"` + id + `","name":"weather","input":{}}` }
	native := func(id string) string {
		return `{"model":"m","message":{"tool_calls":[{"id":"` + id +
			`","function":{"name":"weather","arguments":{}}}]}}` + "\n"
	}
	return map[string]string{
		"deepseek/m": strings.TrimSuffix(
			deltas(pick("stop", "length"), callDelta, strings.ReplaceAll(callDelta, "c1", "c2")),
			events("[DONE]")),
		"openai/m": events(item("c1", "completed"), item("c2", pick("completed", "incomplete")),
			`{"type":"response.`+pick("completed", "incomplete")+`"}`),
		"anthropic/m": claude(pick("tool_use", "max_tokens"), use("c1"), use("c2")),
		"ollama/m": native("c1") + native("c2") +
			`{"model":"m","done":true,"done_reason":"` + pick("stop", "length") + `"}`,
	}
}

func TestAStreamCutAnywhereIsAnOverload(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	for name, stream := range withCalls(false) {
		stream = strings.TrimSpace(stream) // the last line needs no newline
		for n := len(stream) - 1; n >= 0; n -= 3 {
			s.chat = always(200, stream[:n])
			reply, _, err := s.try(name, ask("hi"))
			if providers.KindOf(err) != providers.Overload || reply.Calls != nil ||
				strings.Contains(err.Error(), "weather") {
				t.Fatalf("%s cut after %q: %+v, %v", name, stream[:n], reply, err)
			}
		}
		s.chat = always(200, stream)
		equal(t, len(s.call(name, ask("hi")).Calls), 2)
		equal(t, s.call(name, providers.Request{Messages: ask("hi").Messages, MustAnswer: true}).Calls, nil)
	}
}

func TestACallAtTheOutputLimitNeverRuns(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	for name, stream := range withCalls(true) {
		s.chat = always(200, stream)
		reply := s.call(name, ask("hi"))
		equal(t, reply.Truncated, true)
		equal(t, reply.Calls, []providers.Call{{ID: "c1", Name: "weather", Arguments: "{}"}})
		equal(t, reply.Cut.ID, "c2")
	}
	s.chat = always(200, events(
		`{"type":"response.output_item.added","item":{"type":"function_call","name":"weather"}}`,
		`{"type":"response.incomplete"}`))
	equal(t, s.call("openai/m", ask("hi")).Cut, &providers.Call{Name: "weather"})
}

func TestAReplyThatNeverEndsIsPaidForOnce(t *testing.T) {
	text := strings.Repeat("la ", 20_000)
	for name, line := range map[string]string{
		"deepseek/m":  events(`{"choices":[{"delta":{"content":"` + text + `"}}]}`),
		"openai/m":    events(`{"type":"response.reasoning_text.delta","delta":"` + text + `"}`),
		"anthropic/m": text, // one line without an end
		"ollama/m":    `{"message":{"content":"` + text + `"}}` + "\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newStage(t, keyed(), everyModel)
			s.chat = drip(line, time.Millisecond)
			var reply providers.Reply
			err := providers.Retry(t.Context(), 5, func() (err error) {
				reply, _, err = s.try(name, ask("sing me a song"))
				return err
			})
			equal(t, providers.KindOf(err), providers.Runaway)
			equal(t, len(s.requests("")), 1)
			if reply.Usage.Input == 0 || line != text && reply.Usage.Output < 250_000 {
				t.Errorf("%s is billed as %+v", name, reply.Usage)
			}
		})
	}
}

func TestOddChatStreams(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	comments := strings.Repeat(": keep-alive\n\n", 500)
	for _, c := range []struct{ stream, want string }{
		{comments + deltas("stop", `{"content":"<th"}`, `{"content":"ink>hm</think>\nok"}`), "ok"},
		{`data:{"error":null,"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}` + "\r\n", "ok"},
		{"{\n\"choices\": [{\"message\": {\"content\": \"ok\"},\n\"finish_reason\": \"stop\"}]}", "ok"},
		{comments + events(`{"error":{"message":"slow down","code":429}}`), "rate limit: slow down"},
		{
			events(`{"id":"1","error":{"message":"upstream fell over"},"choices":[]}`),
			"overload: upstream fell over",
		},
		{`{"base_resp":{"status_code":1008,"status_msg":"insufficient balance"}}`, "quota: insufficient balance"},
		{
			`error: {"code":400,"message":"exceeds the available context size"}`,
			"overflow: exceeds the available context size",
		},
		{"<html>Sign in</html>", "overload: the reply was cut off, or was not a model's"},
		{deltas("content_filter"), "refusal: the provider's content filter stopped the reply"},
		{deltas("model_context_window_exceeded"), "overflow: the conversation filled the model's window"},
	} {
		s.chat = always(200, c.stream)
		reply, _, err := s.try("deepseek/m", ask("hi"))
		if err != nil {
			reply.Text += err.Error()
		}
		equal(t, reply.Text, c.want)
	}
}

func TestCallsAreAssembled(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	for _, fragments := range [][]string{
		{`"index":0,"id":"a","function":{"name":"f"}`, `"index":1,"id":"b","function":{"name":"g"}`,
			`"index":0,"function":{"arguments":"{\"x\":1}"}`},
		{`"index":0,"id":"","function":{"name":"f","arguments":"{\"x\":1}"}`,
			`"index":0,"id":"","function":{"name":"g","arguments":"{}"}`},
		{`"function":{"name":"f","arguments":"{\"x\":1}"}`, `"function":{"name":"g"}`},
		{`"index":0,"id":"a","function":{"name":"f","arguments":{"x":1}}`,
			`"index":1,"id":"a","function":{"name":"g"}`},
		{`"id":"a","function":{"name":"f","arguments":"{\"x\""}`,
			`"id":"a","function":{"name":"f","arguments":":1}"}`, `"id":"b","function":{"name":"g"}`},
	} {
		var each []string
		for _, f := range fragments {
			each = append(each, `{"tool_calls":[{`+f+`}]}`)
		}
		s.chat = always(200, deltas("stop", each...))
		calls := s.call("groq/m", ask("hi")).Calls
		if len(calls) != 2 || calls[0].ID == calls[1].ID || calls[0].ID == "" ||
			calls[0].Name+calls[0].Arguments+calls[1].Name+calls[1].Arguments != `f{"x":1}g{}` {
			t.Errorf("%q became %+v", fragments, calls)
		}
	}
}

func TestUsageIsCountedAlike(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	chat := func(fields string) string {
		return events(`{"usage":{"prompt_tokens":9,"completion_tokens":1}}`, `{"choices":[{"finish_reason":"stop"}]}`,
			`{`+strings.ReplaceAll(fields, "…", `"prompt_tokens":240,"completion_tokens":5`)+`}`)
	}
	read := providers.Usage{Input: 240, CacheRead: 200, Output: 5}
	written := providers.Usage{Input: 240, CacheRead: 200, CacheWrite: 30, Output: 5}
	for _, c := range []struct {
		name, stream string
		want         providers.Usage
	}{
		{"anthropic/m", claude("end_turn"), written},
		{"openai/m", events(`{"type":"response.completed","response":{"usage":{"input_tokens":240,"output_tokens":5,` +
			`"input_tokens_details":{"cached_tokens":200,"cache_write_tokens":30}}}}`), written},
		{"alibaba/m",
			chat(`"usage":{…,"prompt_tokens_details":{"cached_tokens":200,"cache_creation_input_tokens":30}}`),
			written},
		{"deepseek/m", chat(`"usage":{…,"prompt_cache_hit_tokens":200}`), read},
		{"moonshotai/m", chat(`"usage":{…,"cached_tokens":200,"cost":{"total":1}}`), read},
		{"moonshotai/m", events(`{"choices":[{"finish_reason":"stop",` +
			`"usage":{"prompt_tokens":240,"completion_tokens":5,"cached_tokens":200}}]}`), read},
		{"groq/m", chat(`"x_groq":{"usage":{…,"prompt_tokens_details":{"cached_tokens":200}}}`), read},
		{"ollama/m", `{"done":true,"prompt_eval_count":240,"prompt_eval_cached_count":200,"eval_count":5}`, read},
	} {
		s.chat = always(200, c.stream)
		equal(t, s.call(c.name, ask("hi")).Usage, c.want)
	}
	s.chat = always(200, strings.SplitAfter(claude(""), "\n\n")[0]+
		events(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`))
	reply, _, err := s.try("anthropic/m", ask("hi"))
	equal(t, errorText(err), "overload: Overloaded")
	equal(t, reply.Usage.Input, 240)
}

func TestRefusalsKeepTheirHeadersAndLoseTheKey(t *testing.T) {
	settings := keyed()
	settings["OLLAMA_API_KEY"], settings["OLLAMA_HOST"] = key, "ollama.com"
	s := newStage(t, settings, everyModel)
	for _, name := range protocols() {
		s.chat = func(*sent) *http.Response {
			resp := respond(401, `{"error":"wrong key: `+key+`"}`)
			resp.Header.Set("Retry-After", "7")
			return resp
		}
		_, _, err := s.try(name, ask("hi"))
		failure, _ := errors.AsType[*providers.Error](err)
		variable := strings.ToUpper(strings.TrimSuffix(name, "/m")) + "_API_KEY"
		equal(t, failure, &providers.Error{Kind: providers.Auth, Message: "wrong key: [secret]",
			Setting: variable, RetryAfter: 7 * time.Second})
		s.chat = always(502, "")
		_, _, err = s.try(name, ask("hi"))
		equal(t, errorText(err), "overload: HTTP 502 Bad Gateway")
	}
	equal(t, len(s.requests("")), 8)
}

// drip sends a line at every interval, for as long as the request lives.
func drip(line string, interval time.Duration) handler {
	return func(r *sent) *http.Response {
		body, w := io.Pipe()
		go func() {
			for {
				_, _ = io.WriteString(w, line)
				select {
				case <-time.After(interval):
				case <-r.Context().Done():
					w.CloseWithError(r.Context().Err())
					return
				}
			}
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}
	}
}

func TestSilenceAndEndlessRepliesEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, keyed(), everyModel)
		for _, c := range []struct {
			name  string
			chat  handler
			limit time.Duration
		}{
			{"deepseek/plain", hang, 2 * time.Minute},
			{"openai/m", drip(": keep-alive\n", time.Second), 5 * time.Minute},
			{"ollama/m", hang, 10 * time.Minute},
			{"anthropic/m", drip(events(`{"type":"ping"}`), time.Minute), 15 * time.Minute},
			{"deepseek/m", drip(events(`{"choices":[{"delta":{"content":"a"}}]}`), time.Minute), 15 * time.Minute},
		} {
			s.chat = c.chat
			began := time.Now()
			_, _, err := s.try(c.name, ask("hi"))
			want := providers.Overload
			if c.limit == 15*time.Minute {
				want = providers.Runaway
			}
			equal(t, providers.KindOf(err), want)
			equal(t, time.Since(began), c.limit)
		}
		s.chat = hang
		for _, name := range protocols() {
			model, _ := s.open(name)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err := model.Stream(ctx, ask("hi"), nil)
			equal(t, err, context.DeadlineExceeded)
			cancel()
		}
	})
}

func TestOllamaReadsEightRepliesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, env{}, nil)
		s.chat = drip(`{"message":{"content":"a"}}`+"\n", time.Hour)
		model, _ := s.open("ollama/m")
		ctx, cancel := context.WithCancel(t.Context())
		var reading atomic.Int64
		var calls sync.WaitGroup
		for range 8 + 3 {
			calls.Go(func() {
				_, _ = model.Stream(ctx, ask("hi"), func(e providers.Event) {
					if e.Kind == providers.TextChunk {
						reading.Add(1)
					}
				})
			})
		}
		synctest.Wait()
		equal(t, reading.Load(), 8)
		cancel()
		calls.Wait()
		s.send("ollama/m", ask("the places are free again"))
	})
}

func TestAConnectionThatTheServerHasDroppedIsDialledAnew(t *testing.T) {
	var used sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, deltas("stop", `{"content":"ok"}`))
	}))
	defer server.Close()
	d := realDirectory(t, env{"OPENAI_BASE_URL": server.URL})
	for range 3 {
		must(t, d.Probe(t.Context(), "openai/m"))
	}
}

func TestAKeyDoesNotFollowARedirect(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the other server was called")
	}))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	d := realDirectory(t, env{"ANTHROPIC_API_KEY": key, "ANTHROPIC_BASE_URL": server.URL})
	contains(t, errorText(d.Probe(t.Context(), "anthropic/m")), "307", "ANTHROPIC_BASE_URL")
}

// FuzzStreams holds every adapter to its contract, whatever the server sends.
func FuzzStreams(f *testing.F) {
	for _, stream := range withCalls(false) {
		f.Add(stream)
	}
	f.Add(claude("end_turn", `{"type":"thinking","signature":"S"}`, `{"type":"text","text":"é"}`))
	f.Fuzz(func(t *testing.T, stream string) {
		s := newStage(t, keyed(), everyModel)
		for _, name := range protocols() {
			s.chat = always(200, stream)
			reply, _, err := s.try(name, ask("hi"))
			if err == nil {
				s.send(name, history(after(reply)...))
			} else if providers.KindOf(err) == "" || reply.Text != "" || reply.Calls != nil {
				t.Errorf("%s: %+v, %v", name, reply, err)
			}
		}
	})
}

func BenchmarkReply(b *testing.B) {
	s := &stage{chat: fine}
	d, _ := directory.New(directory.Config{Getenv: keyed().get, Client: &http.Client{Transport: s}})
	req := history(cycle("a")...)
	req.System = strings.Repeat("Be brief. ", 700)
	_, _, _ = d.Open(b.Context(), "deepseek/m")
	for b.Loop() {
		model, _, _ := d.Open(b.Context(), "deepseek/m")
		if _, err := model.Stream(b.Context(), req, nil); err != nil {
			b.Fatal(err)
		}
		s.seen = nil
	}
}
