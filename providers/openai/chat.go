package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// NewChat returns a model that is called through chat completions.
func NewChat(e *wire.Endpoint, s wire.Spec) providers.Model {
	var wanted wire.Features
	if e.Has(table.CacheKey) {
		wanted |= wire.CacheKeyField
	}
	if s.CachesAtBreakpoints() && !e.Has(table.CacheOption) {
		wanted |= wire.CacheMarks
	}
	if !e.Has(table.CompletionLimit) {
		wanted |= wire.MaxTokensField
	}
	if e.Has(table.SystemTools) && s.Is("kimi-k3") {
		wanted |= wire.LateTools
	}
	return wire.Negotiate(wanted, func(f wire.Features) providers.Model {
		return &chat{endpoint: e, spec: s, features: f}
	})
}

// smallestReply is the fewest output tokens for which a call is still worth its price.
const smallestReply = 256

type chat struct {
	endpoint *wire.Endpoint
	spec     wire.Spec
	features wire.Features
}

func (m *chat) Stream(ctx context.Context, req providers.Request, emit func(providers.Event)) (providers.Reply, error) {
	reply, err := m.stream(ctx, req, emit)
	// OpenRouter reserves the price of the longest possible reply, which a small balance may not cover.
	if failure, ok := errors.AsType[*providers.Error](err); ok {
		if tokens := wire.Affordable(failure); tokens >= smallestReply {
			shorter := *m
			shorter.spec.MaxOutput = tokens - tokens/10
			return shorter.stream(ctx, req, emit)
		}
	}
	return reply, err
}

func (m *chat) stream(ctx context.Context, req providers.Request, emit func(providers.Event)) (providers.Reply, error) {
	e, request := m.endpoint, m.request(req)
	// The extras are copied, so that the request is freed while the reply is awaited.
	x := exchange{endpoint: e, extras: new(request.extras)}
	if e.Has(table.CacheHeader) {
		x.cacheKey = wire.CacheKey(req)
	}
	stream, err := client(e, x).CreateChatCompletionStream(ctx, request.ChatCompletionRequest)
	if err != nil {
		return providers.Reply{}, e.Broken(err)
	}
	defer stream.Close()
	return m.read(stream, emit)
}

func (m *chat) read(stream *sdk.ChatCompletionStream, emit func(providers.Event)) (_ providers.Reply, err error) {
	e := m.endpoint
	r := chatReply{chat: m, parser: wire.NewParser(&e.Provider, m.spec, emit)}
	for err == nil {
		var data []byte
		if data, err = stream.RecvRaw(); err == nil {
			emit(providers.Event{Kind: providers.Alive})
			err = r.take(data)
		}
	}
	if !errors.Is(err, io.EOF) || r.finish == "" {
		return providers.Reply{Usage: r.usage}, e.Broken(err)
	}
	return r.end(), nil
}

type chunk struct {
	Choices []struct {
		Delta   *delta
		Message *delta // from a server that does not stream
		Finish  string `json:"finish_reason"`
		Error   json.RawMessage
		Usage   *chatUsage // Moonshot
	}
	Usage   *chatUsage
	Groq    struct{ Usage *chatUsage } `json:"x_groq"`
	Timings struct {
		Cached int `json:"cache_n"`
	}
	Error json.RawMessage
	Base  struct {
		Code int `json:"status_code"`
	} `json:"base_resp"`
}

type part struct {
	Text     string
	Thinking []part
}

type delta struct {
	Content          json.RawMessage // a string or []part
	Refusal          string
	Reasoning        string
	ReasoningContent string       `json:"reasoning_content"`
	Details          []detail     `json:"reasoning_details"`
	Calls            []fragment   `json:"tool_calls"`
	Extra            extraContent `json:"extra_content"`
}

// A chatReply is a reply while it arrives.
type chatReply struct {
	*chat
	parser *wire.Parser
	calls  assembly
	usage  providers.Usage
	finish string

	reasoning, reasoningContent, thinking strings.Builder
	details                               []detail
}

func (r *chatReply) take(data []byte) error {
	var c chunk
	err := wire.Unmarshal(data, &c)
	if c.Usage == nil && len(c.Choices) > 0 {
		c.Usage = c.Choices[0].Usage
	}
	if u := cmp.Or(c.Usage, c.Groq.Usage); u != nil && u.Prompt+u.Completion > 0 {
		r.usage = u.neutral(r.endpoint.Has(table.GeminiUsageApart) && r.spec.Is("gemini"))
	}
	r.usage.CacheRead = cmp.Or(r.usage.CacheRead, min(c.Timings.Cached, r.usage.Input))
	if err != nil || isSet(c.Error) || c.Base.Code != 0 {
		return r.endpoint.Classify(0, nil, data)
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	if isSet(choice.Error) {
		return r.endpoint.Classify(0, nil, choice.Error)
	}
	if d := cmp.Or(choice.Delta, choice.Message); d != nil {
		r.add(d)
	}
	if !r.truncated() { // a later "stop" must not make a cut call look whole
		r.finish = cmp.Or(choice.Finish, r.finish)
	}
	switch finish := choice.Finish; {
	case strings.HasPrefix(finish, "content_filter"), finish == "sensitive", finish == "refusal":
		return filtered(r.endpoint)
	case finish == "model_context_window_exceeded":
		return r.endpoint.Fail(providers.Overflow, "the conversation filled the model's window")
	case finish == "error", finish == "network_error", finish == "insufficient_system_resource",
		strings.Contains(finish, "MALFORMED"):
		return r.endpoint.Fail(providers.Overload, "the provider ended the reply with "+finish)
	}
	return nil
}

func (r *chatReply) truncated() bool { return r.finish == "length" || r.finish == "model_length" }

func isSet(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

func (r *chatReply) add(d *delta) {
	// A server that fills several of these fields says the same in each.
	thought := cmp.Or(d.ReasoningContent, d.Reasoning)
	r.parser.Think(thought)
	r.reasoningContent.WriteString(d.ReasoningContent)
	r.reasoning.WriteString(d.Reasoning)
	for _, next := range d.Details {
		if thought == "" {
			r.parser.Think(next.Text + next.Summary)
		}
		r.details = merge(r.details, next)
	}

	var text string
	var parts []part
	if len(d.Content) > 0 && json.Unmarshal(d.Content, &text) != nil {
		_ = json.Unmarshal(d.Content, &parts) // parts of other kinds hold nothing to show
	}
	r.parser.Text(text + d.Refusal)
	for _, p := range parts {
		for _, inner := range p.Thinking {
			r.parser.Think(inner.Text)
			r.thinking.WriteString(inner.Text)
		}
		r.parser.Text(p.Text)
	}

	for _, f := range d.Calls {
		r.calls.add(f)
	}
	r.calls.sign(d.Extra.Google.Signature)
}

func (r *chatReply) end() providers.Reply {
	calls, signatures := r.calls.end()
	reply := providers.Reply{Text: r.parser.End(), Usage: r.usage, Truncated: r.truncated()}
	reply.Calls, reply.Cut = wire.Runnable(calls, reply.Truncated)
	replay := chatReplay{ReasoningContent: r.reasoningContent.String(), Details: r.details,
		Thinking: r.thinking.String(), Signatures: signatures}
	if replay.ReasoningContent == "" && r.endpoint.Switch != table.ByGateway && len(r.details) == 0 {
		replay.Reasoning = r.reasoning.String()
	}
	if !r.endpoint.Has(table.NoEcho) {
		reply.Replay = wire.Store(r.spec, replay)
	}
	return reply
}

// A detail is one entry of reasoning_details.
type detail struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Data      string `json:"data,omitempty"`
	Signature string `json:"signature,omitempty"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Index     *int   `json:"index,omitempty"`
}

// merge joins next to the entry of its type and index. Encrypted entries arrive whole.
func merge(details []detail, next detail) []detail {
	for i, d := range slices.Backward(details) {
		if d.Type == next.Type && sameIndex(d.Index, next.Index) && next.Data == "" {
			d.Text += next.Text
			d.Summary += next.Summary
			d.Signature = cmp.Or(next.Signature, d.Signature)
			d.ID, d.Format = cmp.Or(d.ID, next.ID), cmp.Or(d.Format, next.Format)
			details[i] = d
			return details
		}
	}
	return append(details, next)
}

// sameIndex lets a missing index match any.
func sameIndex(a, b *int) bool { return a == nil || b == nil || *a == *b }
