package directory_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/providers"
)

// unlocking returns three requests of a run whose first result unlocks the tool "tides".
func unlocking() []providers.Request {
	messages := append(cycle("a"), cycle("b")[1:]...)
	messages[2].Unlocks = []string{"tides", "removed-since"}
	requests := []providers.Request{history(messages[:1]...), history(messages[:3]...), history(messages...)}
	for i := 1; i < len(requests); i++ {
		tides := providers.ToolSpec{Name: "tides", Schema: json.RawMessage(`{"type":"object"}`)}
		requests[i].Tools = append(weather(), tides)
	}
	return requests
}

func TestAnUnlockedToolOnlyExtendsTheRequest(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	for name, path := range map[string]string{
		"anthropic/claude-sonnet-5-5": "messages.3.content.0.tool.definition.name",
		"openai/gpt-6-luna":           "input.3.tools.0.name",
		"moonshotai/kimi-k3":          "messages.4.tools.0.function.name",
	} {
		var before string
		for _, req := range unlocking() {
			r := s.send(name, req)
			history := r.at("messages") + r.at("input")
			prompt := r.at("tools") + strings.ReplaceAll(history, `,"cache_control":{"type":"ephemeral"}`, "")
			if !strings.HasPrefix(prompt, strings.TrimSuffix(before, "]")) {
				t.Errorf("%s:\n%s\ndoes not extend\n%s", name, prompt, before)
			}
			before = prompt
		}
		equal(t, s.last().at(path), `"tides"`)
	}
	beta := s.send("anthropic/claude-sonnet-5-5", unlocking()[1]).Header.Get("Anthropic-Beta")
	contains(t, beta, "inline-tools", "thinking-binding")
	for _, name := range []string{
		"anthropic/claude-haiku-4-5", "openai/gpt-4.1", "openai/gpt-oss-20b", "groq/m", "ollama/m",
	} {
		contains(t, s.send(name, unlocking()[2]).at("tools"), "tides")
	}
}

func TestAProxyThatRefusesLateToolsGetsThemAtTheStart(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	s.chat = func(r *sent) *http.Response {
		if strings.Contains(r.body, "tool_addition") {
			return respond(400, `Unexpected role "system"`)
		}
		return fine(r)
	}
	for _, req := range unlocking() {
		s.call("anthropic/claude-opus-5-5", req)
	}
	equal(t, len(s.requests("")), 4)
	contains(t, s.last().at("tools"), "tides")
}

func TestOnlyWhatIsStableIsWrittenToACache(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	req := history(append(cycle("a"), cycle("b")[1:]...)...)
	marks := func(name, field, options string, paths ...string) {
		t.Helper()
		r := s.send(name, req)
		equal(t, r.at("prompt_cache_options.mode"), options)
		equal(t, strings.Count(r.body, field), len(paths))
		for _, path := range paths {
			contains(t, r.at(path), field)
		}
	}
	const gpt = "prompt_cache_breakpoint"
	marks("openai/gpt-5.6-sol", gpt, "", "input.0.content.0", "input.2.output.0", "input.4.output.0")
	marks("openai/gpt-5.5", gpt, "")
	req.Notice = "NOTICE"
	marks("openai/gpt-6-luna", gpt, `"explicit"`, "input.0", "input.2", "input.4")
	req.Messages[4].Volatile = true
	marks("openai/gpt-6-luna", gpt, `"explicit"`, "input.0", "input.2")
	marks("openrouter/openai/gpt-6-luna", gpt, `"explicit"`, "messages.1.content.0", "messages.3.content.0")
	marks("anthropic/m", "cache_control", "", "system.0", "messages.2", "messages.3")
}

func TestCacheWritesCostMoreFromGPT56(t *testing.T) {
	const m = `{"tool_call":true,"cost":{"input":4,"output":20,"context_over_200k":{"input":8,"output":30}}}`
	s := newStage(t, keyed(), always(200, `{"openai":{"models":{"gpt-5.6":`+m+`,"gpt-5-2025-08-07":`+m+`}}}`))
	_, info := s.open("openai/gpt-5.6")
	equal(t, *info.Cost(providers.Usage{Input: 100_000, CacheWrite: 100_000}), 0.5)
	equal(t, *info.Cost(providers.Usage{Input: 1e6, CacheWrite: 1e6}), 10)
	equal(t, info.CacheLife, 30*time.Minute)
	_, info = s.open("openai/gpt-5-2025-08-07")
	equal(t, info.Price.CacheWrite, 4)
}
