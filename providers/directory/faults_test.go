package directory_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/providers"
)

// These are faults that users of other bots have met.

const callDelta = `{"tool_calls":[{"index":0,"id":"c1","function":{"name":"weather","arguments":"{}"}}]}`

func TestGeminiGetsItsSignatureBack(t *testing.T) {
	const signature = `"extra_content":{"google":{"thought_signature":"S1"}}`
	s := newStage(t, keyed(), everyModel)
	for _, stream := range []string{
		deltas("stop", `{"tool_calls":[{"id":"c1","function":{"name":"weather","arguments":"{}"},`+signature+`}]}`),
		deltas("stop", callDelta, `{"tool_calls":[{`+signature+`}]}`),
		deltas("stop", `{`+signature+`}`, callDelta),
	} {
		s.chat = always(200, stream)
		reply := s.call("google/m", ask("hi"))
		contains(t, s.send("google/m", history(after(reply)...)).at("messages.2.tool_calls.0"), signature)
	}
	foreign := s.send("google/m", history(cycle("a", "b")...))
	contains(t, foreign.at("messages.2.tool_calls.0"), "skip_thought_signature_validator")
	lacks(t, foreign.body, "prompt_cache_key", `"store"`, "metadata")

	s.chat = always(400, `[{"error":{"code":400,"message":"Function call is missing a thought_signature",
		"status":"INVALID_ARGUMENT"}}]`)
	_, _, err := s.try("google/m", ask("hi"))
	equal(t, errorText(err), "bad request: Function call is missing a thought_signature")
}

func TestDeepSeekGetsItsReasoningBackAndCerebrasDoesNot(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	s.chat = always(200, deltas("tool_calls", `{"reasoning_content":"look first"}`, callDelta))
	reply := s.call("deepseek/m", ask("hi"))
	equal(t, reply.Text, "")
	equal(t, s.send("deepseek/m", history(after(reply)...)).at("messages.2.reasoning_content"), `"look first"`)
	equal(t, s.send("deepseek/m", history(cycle("c1")...)).at("messages.2.reasoning_content"), `""`)
	lacks(t, s.send("cerebras/m", history(after(reply)...)).body, "reasoning_content", "look first")

	s.chat = always(200, deltas("stop", `{"reasoning":"hm"}`, `{"content":"yes"}`))
	own := s.send("cerebras/m", history(append(after(s.call("cerebras/m", ask("hi"))), user("and?"))...))
	equal(t, own.at("messages.2"), `{"content":"yes","reasoning":"hm","role":"assistant"}`)

	s.chat = always(400, `{"message":"property 'x' is unsupported","code":"wrong_api_format"}`)
	_, _, err := s.try("cerebras/m", ask("hi"))
	equal(t, errorText(err), "bad request: property 'x' is unsupported")
}

func TestMistralGetsIDsAndRolesThatItTakes(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	stored := cycle("call_abcdefghij1", "call_abcdefghij2")
	first := s.send("mistral/m", history(stored...))
	a, b := first.at("messages.2.tool_calls.0.id"), first.at("messages.2.tool_calls.1.id")
	if nine := regexp.MustCompile(`^"[A-Za-z0-9]{9}"$`); a == b || !nine.MatchString(a) || !nine.MatchString(b) {
		t.Errorf("the ids are %s and %s", a, b)
	}
	equal(t, first.at("messages.3.tool_call_id")+first.at("messages.4.tool_call_id"), a+b)
	equal(t, stored, cycle("call_abcdefghij1", "call_abcdefghij2"))

	noticed := history(stored...)
	noticed.Notice = "next"
	for _, req := range []providers.Request{noticed, history(append(stored, user("next"))...)} {
		r := s.send("mistral/m", req)
		equal(t, r.at("messages.2"), first.at("messages.2"))
		equal(t, r.at("messages.5.role"), `"assistant"`)
		equal(t, r.at("messages.6"), `{"role":"user","content":"next"}`)
	}

	s.chat = always(200, deltas("stop",
		`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]}`,
		`{"content":"yes"}`))
	r := s.send("mistral/m", history(append(after(s.call("mistral/m", ask("hi"))), user("and?"))...))
	equal(t, r.at("messages.2.content"),
		`[{"thinking":[{"type":"text","text":"hm"}],"type":"thinking"},{"type":"text","text":"yes"}]`)
}

func TestOpenAIToolsWithReasoningGoToResponses(t *testing.T) {
	for _, base := range []string{"", "https://api.openai.com/v1/", "http://proxy.test/v1"} {
		s := newStage(t, env{"OPENAI_API_KEY": key, "OPENAI_BASE_URL": base}, everyModel)
		s.routes["/chat/completions"] = always(400,
			`{"error":{"message":"Function tools with reasoning_effort are not supported for gpt-5.6"}}`)
		s.send("openai/m", history(user("hi")))
		r := s.send("openai/m", history(user("hi")))
		equal(t, r.URL.Path+r.at("reasoning.effort")+r.at("store")+r.at("tools.0.strict"),
			`/v1/responses"medium"falsefalse`)
		equal(t, len(s.requests("/completions")), strings.Count(base, "proxy"))
	}
}

func TestStaleThinkingBlocksAreDroppedOnce(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	sign := func(r *sent, n int) string {
		var before string
		for i := range n {
			before += strings.ReplaceAll(r.at(fmt.Sprint("messages.", i)), `,"cache_control":{"type":"ephemeral"}`, "")
		}
		return fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(before)))
	}
	s.chat = func(r *sent) *http.Response {
		n := 0
		for ; r.at(fmt.Sprint("messages.", n)) != ""; n++ {
			if got := r.at(fmt.Sprint("messages.", n, ".content.0.signature")); got != "" && got != sign(r, n) {
				return respond(400,
					"{\"type\":\"error\",\"error\":{\"message\":\"Invalid `signature` in `thinking` block\"}}")
			}
		}
		return respond(200, claude("tool_use", `{"type":"thinking","thinking":"","signature":`+sign(r, n)+`}`,
			fmt.Sprintf(`{"type":"tool_use","id":"t%d","name":"weather","input":{}}`, n)))
	}
	messages := []providers.Message{user("hi")}
	for round := range 6 {
		if round == 3 {
			messages[2].Text = "a pointer"
		}
		reply := s.call("anthropic/claude-opus-4-7", history(messages...))
		equal(t, reply.StaleReplay, round == 3)
		for i := range messages {
			if reply.StaleReplay {
				messages[i].Replay = nil
			}
		}
		messages = append(messages, after(reply)[1:]...)
	}
	equal(t, len(s.requests("")), 7)
	r := s.last()
	equal(t, r.at("messages.9.content.0.thinking"), `""`)
	equal(t, r.Header.Get("Anthropic-Beta")+r.at("thinking.block_binding"),
		`thinking-binding-controls-2026-08-01{"prefix_mismatch_behavior":"drop_block"}`)
}

func TestOpenRouterReasoningFragmentsAreMerged(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	detail := func(field string) string {
		return `{"reasoning_details":[{"type":"reasoning.text","index":0,"format":"anthropic-claude-v1",` +
			field + `}]}`
	}
	s.chat = always(200, deltas("tool_calls",
		detail(`"text":"Che"`), detail(`"text":"ck"`), detail(`"signature":"S"`), callDelta))
	r := s.send("openrouter/m", history(after(s.call("openrouter/m", ask("hi")))...))
	equal(t, r.at("messages.2.reasoning_details"),
		`[{"type":"reasoning.text","text":"Check","signature":"S","format":"anthropic-claude-v1","index":0}]`)
}

func TestContentIsAlwaysPresent(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	messages := cycle("c1")
	messages[2].Text = ""
	equal(t, s.send("groq/m", history(messages...)).at("messages.2.content"), "null")
	for _, name := range protocols() {
		contains(t, s.send(name, history(messages...)).body, "(no output)")
		s.chat = always(400, "missing field\n`content`")
		_, _, err := s.try(name, ask("hi"))
		equal(t, errorText(err), "bad request: missing field `content`")
	}
}

func TestOnlyTheFirstMessageIsSystem(t *testing.T) {
	s := newStage(t, env{"LLAMACPP_BASE_URL": "http://llama.test"}, nil)
	req := history(user("hi"), answer(providers.Reply{Text: "yes"}), user("more"))
	req.Notice = "Sum up."
	r := s.send("llamacpp/m", req)
	equal(t, strings.Count(r.body, `"system"`), 1)
	equal(t, r.at("messages.0.role")+r.at("messages.4"), `"system"{"role":"user","content":"Sum up."}`)

	s.chat = always(500, `{"error":{"code":500,"message":"Jinja Exception: System message must be at the beginning."}}`)
	err := providers.Retry(t.Context(), 3, func() error { _, _, err := s.try("llamacpp/m", req); return err })
	equal(t, providers.KindOf(err), providers.BadRequest)
	equal(t, len(s.requests("")), 2)
}

func TestOllamaCannotHideOverflow(t *testing.T) {
	s := newStage(t, env{}, nil)
	_, info := s.open("ollama/m")
	equal(t, info.Window, 32768) // though /api/show says 262,144
	s.chat = always(400, `{"error":"the prompt is longer than the context length"}`)
	reply, _, err := s.try("ollama/m", ask("hi"))
	equal(t, providers.KindOf(err), providers.Overflow)
	equal(t, reply.Usage, providers.Usage{})
	equal(t, s.last().at("options")+s.last().at("truncate")+s.last().at("shift"), `{"num_ctx":32768}falsefalse`)
}

func TestGroqLetsAModelNameADeferredTool(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	equal(t, s.send("groq/m", history(user("hi"))).at("disable_tool_validation"), "true")
	lacks(t, s.send("groq/m", ask("hi")).body+s.send("cerebras/m", history(user("hi"))).body, "disable_tool_validation")
}

func TestOpenRouterIsAskedOnceForWhatTheAccountAffords(t *testing.T) {
	for afford, want := range map[string][]string{"1,000": {"25000", "900"}, "30": {"25000"}} {
		s := newStage(t, keyed(), everyModel)
		s.chat = always(402,
			`{"error":{"message":"You requested up to 25000 tokens, but can only afford `+afford+`.","code":402}}`)
		_, _, err := s.try("openrouter/m", ask("hi"))
		equal(t, providers.KindOf(err), providers.Quota)
		var limits []string
		for _, r := range s.requests("") {
			limits = append(limits, r.at("max_tokens"))
		}
		equal(t, limits, want)
	}
}

func TestARefusalGivesItsReasonAndIsNotRetried(t *testing.T) {
	for name, stream := range map[string]string{
		"anthropic/m": events(`{"type":"message_delta","delta":{"stop_reason":"refusal",`+
			`"stop_details":{"category":"cyber","explanation":"Too risky"}}}`,
			`{"type":"message_stop"}`),
		"openai/m": events(`{"type":"response.failed",` +
			`"response":{"error":{"code":"cyber_policy","message":"Too risky"}}}`),
		"alibaba/m": events(`{"error":{"code":"data_inspection_failed","message":"Too risky"}}`),
	} {
		s := newStage(t, keyed(), everyModel)
		s.chat = always(200, stream)
		err := providers.Retry(t.Context(), 5, func() error { _, _, err := s.try(name, ask("hi")); return err })
		contains(t, errorText(err), "refusal: Too risky")
		equal(t, len(s.requests("")), 1)
	}
}

func TestAGatewaysTokenIsSent(t *testing.T) {
	settings := env{"ANTHROPIC_BASE_URL": "http://gateway.test", "GROQ_API_KEY": key}
	name, _ := newStage(t, settings, nil).Default(t.Context())
	contains(t, name, "groq/")

	settings["ANTHROPIC_AUTH_TOKEN"] = "token-0123456789"
	s := newStage(t, settings, nil)
	name, _ = s.Default(t.Context())
	header := s.send(name, ask("hi")).Header
	equal(t, header.Get("Authorization")+header.Get("X-Api-Key"), "Bearer token-0123456789")
	contains(t, strings.Join(s.Secrets(), " "), "token-0123456789")
	s.chat = always(401, "token-0123456789 has expired")
	_, _, err := s.try(name, ask("hi"))
	equal[error](t, err,
		&providers.Error{Kind: providers.Auth, Message: "[secret] has expired", Setting: "ANTHROPIC_AUTH_TOKEN"})

	s = newStage(t, env{"ANTHROPIC_API_KEY": key, "ANTHROPIC_AUTH_TOKEN": "token-0123456789"}, nil)
	equal(t, s.send("anthropic/m", ask("hi")).Header.Get("Authorization"), "")
}

func TestAModelThatSkipsTheOpeningTagStreamsItsMusingOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, env{}, nil)
		s.routes["/props"] = nil
		shown := func(chunks ...string) (all string) {
			s.chat = always(200, deltas("stop", chunks...))
			model, _ := s.open("llamacpp/m")
			reply, err := model.Stream(t.Context(), ask("hi"), func(e providers.Event) {
				all += map[providers.EventKind]string{providers.TextChunk: e.Text, providers.TextDiscard: "|"}[e.Kind]
			})
			must(t, err)
			equal(t, reply.Text, "4")
			return all
		}
		musing := []string{`{"content":"Hm.\n</th"}`, `{"content":"ink>\n\n4"}`}
		equal(t, shown(musing...), "Hm.\n|4")
		time.Sleep(time.Hour) // the server is asked about the model again
		equal(t, shown(musing...), "4")
		equal(t, shown(`{"content":"4"}`), "4")
	})
}

func TestAProxyGetsWhatTheLibraryWouldRefuseToSend(t *testing.T) {
	s := newStage(t, env{"OPENAI_BASE_URL": "http://proxy.test/v1"}, everyModel)
	r := s.send("openai/gpt-6-luna", history(user(`a \u003c <b>`)))
	equal(t, r.URL.Path+r.at("model")+r.at("tools.0.function.name"), `/v1/chat/completions"gpt-6-luna""weather"`)
	equal(t, r.at("messages.1.content.0.text"), `"a \\u003c <b>"`)
}
