package directory_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
	"github.com/sayso/sayso/providers/internal/table"
)

// steering is all that a request says of reasoning.
func steering(r *sent) string {
	var found []string
	for _, field := range []string{"reasoning_effort", "reasoning", "thinking", "output_config",
		"enable_thinking", "thinking_budget",
		"chat_template_kwargs", "think", "reasoning_format", "reasoning_split", "include"} {
		if value := r.at(field); value != "" {
			found = append(found, field+"="+strings.ReplaceAll(value, `"`, ""))
		}
	}
	return strings.Join(found, " ")
}

// On the real clock, a busy machine could take longer to parse the catalog than callers wait.
func TestReasoningIsMappedForRealModels(t *testing.T) {
	synctest.Test(t, reasoningIsMappedForRealModels)
}

func reasoningIsMappedForRealModels(t *testing.T) {
	const (
		adaptive = "thinking={type:adaptive,display:summarized," +
			"block_binding:{prefix_mismatch_behavior:drop_block}} output_config="
		encrypted = " include=[reasoning.encrypted_content]"
	)
	s := newStage(t, keyed(), always(200, shared(t, "models-dev.json")))
	for name, want := range map[string][2]string{ // disable, medium
		"openai/gpt-5.4": {
			"reasoning={effort:none}" + encrypted,
			"reasoning={effort:medium,summary:auto}" + encrypted,
		},
		"openai/gpt-5": {
			"reasoning={effort:minimal}" + encrypted,
			"reasoning={effort:medium,summary:auto}" + encrypted,
		},
		"openai/gpt-4.1":                   {},
		"anthropic/claude-opus-4-5":        {"", "thinking={type:enabled,budget_tokens:8192}"},
		"anthropic/claude-opus-4-20250514": {"", "thinking={type:enabled,budget_tokens:8192}"},
		"anthropic/claude-opus-4-7": {
			"thinking={type:disabled}", adaptive + "{effort:medium}",
		},
		"anthropic/claude-fable-5": {
			adaptive + "{effort:low}", adaptive + "{effort:medium}",
		},
		"google/gemini-3.5-flash":      {"reasoning_effort=minimal", "reasoning_effort=medium"},
		"google/gemini-2.5-flash":      {"reasoning_effort=none", "reasoning_effort=medium"},
		"xai/grok-4.3":                 {"reasoning_effort=none", "reasoning_effort=medium"},
		"xai/grok-4.20-0309-reasoning": {},
		"mistral/mistral-small-latest": {"reasoning_effort=none", "reasoning_effort=high"},
		"deepseek/deepseek-v4-flash":   {"thinking={type:disabled}", "reasoning_effort=high"},
		"groq/openai/gpt-oss-120b":     {"reasoning_effort=low", "reasoning_effort=medium"},
		"groq/qwen/qwen3-32b": {
			"reasoning_effort=none reasoning_format=parsed", "reasoning_effort=default reasoning_format=parsed",
		},
		"cerebras/zai-glm-4.7":                                {"reasoning_effort=none", ""},
		"fireworks-ai/accounts/fireworks/models/qwen3p7-plus": {"thinking={type:disabled}", "reasoning_effort=medium"},
		"togetherai/moonshotai/Kimi-K2.6": {
			"reasoning={enabled:false}", "reasoning={enabled:true}",
		},
		"alibaba/qwen3.7-plus": {
			"enable_thinking=false", "enable_thinking=true thinking_budget=8192",
		},
		"moonshotai/kimi-k2.6": {"thinking={type:disabled}", "thinking={type:enabled}"},
		"minimax/MiniMax-M3": {
			"thinking={type:disabled} reasoning_split=true", "thinking={type:adaptive} reasoning_split=true",
		},
		"minimax/MiniMax-M2.7": {"reasoning_split=true", "reasoning_split=true"},
		"zhipuai/glm-5.1":      {"thinking={type:disabled}", "thinking={type:enabled}"},
		"openrouter/qwen/qwen3.7-plus": {
			"reasoning={enabled:false}", "reasoning={effort:medium}",
		},
		"vercel/moonshotai/kimi-k2.7-code": {"reasoning={effort:low}", "reasoning={effort:medium}"},
		"ollama/thinker":                   {"think=false", "think=true"},
		"ollama/gpt-oss-thinker":           {"think=low", "think=medium"},
		"ollama/plain":                     {},
		"llamacpp/m": {
			"chat_template_kwargs={enable_thinking:false}", "chat_template_kwargs={enable_thinking:true}",
		},
	} {
		for i, level := range []providers.Reasoning{providers.Disable, providers.Medium} {
			req := ask("hi")
			req.Reasoning = level
			if got := steering(s.send(name, req)); got != want[i] {
				t.Errorf("%s, %s:\ngot  %s\nwant %s", name, level, got, want[i])
			}
		}
	}
}

func TestClaudeThinkingLimits(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	off := ask("hi")
	off.Reasoning = providers.Disable
	equal(t, s.send("anthropic/claude-sonnet-5-5", off).at("thinking"), `{"type":"between_tools"}`)
	equal(t, s.send("anthropic/claude-opus-5-5", off).at("output_config"), `{"effort":"low"}`)
	equal(t, s.send("anthropic/claude-haiku-4-5", history(cycle("foreign")...)).at("thinking"), "")
}

func TestMiniMaxSetsReasoningApartWithoutTheCatalog(t *testing.T) {
	s := newStage(t, keyed(), nil)
	equal(t, steering(s.send("minimax/MiniMax-M3", ask("hi"))), "reasoning_split=true")
}

func TestEveryProviderTakesAWholeRequest(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	equal(t, len(directory.ProviderNames()), 18)
	for _, p := range table.Rows() {
		req := history(cycle("functions.weather:0")...)
		req.Messages[0].Images = []providers.Image{{MediaType: "image/png", Data: []byte("PNG!")}}
		req.Messages[1].Calls[0].Arguments = `{"city":`
		req.Notice, req.MustAnswer = "NOTICE", true
		r := s.send(p.Name+"/m", req)
		equal(t, s.send(p.Name+"/m", req).body, r.body)
		contains(t, r.URL.String(), p.URL)
		contains(t, r.body, "UE5HIQ==", "Be brief.", "Tell it.", "invalid_arguments", "sunny", "NOTICE")
		lacks(t, r.body, "functions.weather:0", "temperature", "telegram", "\n", key)
		if p.Name != "ollama" && p.Name != "zhipuai" {
			contains(t, r.at("tool_choice"), "none")
		}
		if p.Local {
			continue
		}
		contains(t, r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), key)
		plain := s.send(p.Name+"/plain", req)
		equal(t, strings.TrimPrefix(steering(plain), "reasoning_split=true"), "") // a format, not a level
		contains(t, plain.body, "cannot see")
		lacks(t, plain.body, "UE5HIQ==")
		lacks(t, s.send(p.Name+"/toolless", req).body, "tool_", `"tools"`, "function_call")
	}
}

func TestAGreetingIsCompact(t *testing.T) {
	s := newStage(t, env{"OPENAI_BASE_URL": "http://compatible.test/v1"}, everyModel)
	req := providers.Request{System: "a<b", Messages: []providers.Message{user("hi")}, Reasoning: providers.High}
	r := s.send("openai/plain", req)
	equal(t, r.body, `{"model":"plain","messages":[{"role":"system","content":"a<b"},{"role":"user","content":"hi"}],`+
		`"stream":true,"stream_options":{"include_usage":true},"prompt_cache_key":"e3b0c44298fc1c14"}`)
	equal(t, r.Header.Get("Authorization"), "")
}

func TestCaching(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	req := history(cycle("a", "b")...)
	req.Notice, req.Reasoning = "NOTICE", providers.Disable
	for name, marks := range map[string][]string{
		"anthropic/m":                {"system.0", "messages.0.content.0", "messages.2.content.1"},
		"openrouter/claude-opus-4-7": {"messages.0.content.0", "messages.1.content.0", "messages.4.content.0"},
		"openrouter/m":               nil,
	} {
		r := s.send(name, req)
		equal(t, strings.Count(r.body, "cache_control"), len(marks))
		for _, mark := range marks {
			equal(t, r.at(mark+".cache_control"), `{"type":"ephemeral"}`)
		}
	}
	equal(t, s.send("anthropic/m", req).at("messages.2.content.2"), `{"type":"text","text":"NOTICE"}`)
	equal(t, s.send("vercel/m", req).at("providerOptions.gateway.caching"), `"auto"`)
	cacheKey := `"` + s.send("xai/m", req).Header.Get("X-Grok-Conv-Id") + `"`
	for _, name := range []string{"openai/m", "openai/plain", "fireworks-ai/m", "moonshotai/m"} {
		equal(t, s.send(name, req).at("prompt_cache_key"), cacheKey)
	}
	req.CacheKey = "another"
	lacks(t, s.send("openai/m", req).body, cacheKey)
}

func TestAnExtraThatIsRefusedIsLeftOutFromThenOn(t *testing.T) {
	for _, c := range []struct{ name, field, refusal string }{
		{"moonshotai/m", "prompt_cache_key", `Unknown name "prompt_cache_key"`},
		{"openai/gpt-6-luna", "prompt_cache_breakpoint",
			"Unknown parameter: 'input[0].content[0].prompt_cache_breakpoint'."},
		{"deepseek/m", `"max_tokens"`, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."},
		{"openai/m", `"summary"`, "Your organization must be verified to generate reasoning summaries"},
		{"anthropic/claude-opus-4-7", "block_binding", "thinking.block_binding: Extra inputs are not permitted"},
	} {
		s := newStage(t, keyed(), everyModel)
		s.chat = func(r *sent) *http.Response {
			if strings.Contains(r.body, c.field) {
				return respond(400, c.refusal)
			}
			return fine(r)
		}
		s.call(c.name, ask("one"))
		s.call(c.name, ask("two"))
		equal(t, len(s.requests("")), 3)
	}
}

func TestReplayKeepsItsOrderAndGoesOnlyToItsModel(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	s.chat = always(200, claude("tool_use", `{"type":"redacted_thinking","data":"D"}`, `{"type":"text","text":"one"}`,
		`{"type":"thinking","thinking":"hm","signature":"S"}`,
		`{"type":"tool_use","id":"t","name":"weather","input":{}}`))
	req := history(after(s.call("anthropic/m", ask("hi")))...)
	contains(t, s.send("anthropic/m", req).at("messages.1.content"),
		`[{"type":"redacted_thinking","data":"D"},{"type":"text","text":"one"},`+
			`{"type":"thinking","thinking":"hm","signature":"S"},{"type":"tool_use"`)
	lacks(t, s.send("anthropic/claude-opus-4-7", req).at("messages"), "thinking")

	done := func(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
	const reasoning = `{"type":"reasoning","id":"rs_1","encrypted_content":"E","summary":[]}`
	s.chat = always(200, events(done(reasoning), `{"type":"response.output_text.delta","delta":"one"}`,
		done(`{"type":"message","id":"msg_1","phase":"commentary"}`),
		done(`{"type":"function_call","id":"fc_1","call_id":"c","name":"weather","arguments":"{}"}`),
		`{"type":"response.completed"}`))
	req = history(after(s.call("openai/m", ask("hi")))...)
	r := s.send("openai/m", req)
	equal(t, r.at("input.1")+r.at("input.2.phase")+r.at("input.2.content.0.text")+
		r.at("input.3.id")+r.at("input.4.call_id"),
		reasoning+`"commentary""one""fc_1""c"`)
	lacks(t, s.send("openai/plain", req).body, "rs_1", "fc_1", "msg_1")

	s.chat = always(200, `{"model":"m","message":{"thinking":"hm",`+
		`"tool_calls":[{"function":{"name":"weather","arguments":{"b":1,"a":2}}}]},"done":true}`)
	r = s.send("ollama/thinker", history(after(s.call("ollama/thinker", ask("hi")))...))
	equal(t, r.at("messages.2.thinking")+r.at("messages.2.tool_calls.0.function.arguments")+
		r.at("messages.3.tool_name"), `"hm"{"b":1,"a":2}"weather"`)
	contains(t, r.at("messages.3.tool_call_id"), "call_", r.at("messages.2.tool_calls.0.id"))
}

func TestOllamaSchemasAreFlattened(t *testing.T) {
	s := newStage(t, env{}, nil)
	req := ask("hi")
	req.Tools = []providers.ToolSpec{{Name: "t", Schema: json.RawMessage(`{"type":"object",
		"required":["at"],"properties":{
		"at":{"$ref":"#/$defs/place"},"n":{"oneOf":[{"type":"integer","minimum":1},{"const":"all"}],"default":3},
		"tree":{"$ref":"#/$defs/tree"},"any":true},
		"$defs":{"place":{"type":"object","properties":{"city":{"type":"string"}}},
			"tree":{"type":"array","items":{"$ref":"#/$defs/tree"}}}}`)}}
	r := s.send("ollama/m", req)
	equal(t, r.at("tools.0.function.parameters.properties.at"),
		`{"type":"object","properties":{"city":{"type":"string"}}}`)
	equal(t, r.at("tools.0.function.parameters.properties.n"),
		`{"anyOf":[{"type":"integer","description":"(minimum 1)"},{"enum":["all"]}],"description":"(default 3)"}`)
	equal(t, r.at("tools.0.function.parameters.properties.tree.items.type"), `"array"`)
}
