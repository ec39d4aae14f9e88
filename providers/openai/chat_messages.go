package openai

import (
	"encoding/json"
	"reflect"
	"slices"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// messageExtras is what sdk.ChatCompletionMessage lacks, or leaves out when it is empty.
type messageExtras struct {
	Content          any          `json:"content,omitempty"` // null or []partExtras
	ReasoningContent *string      `json:"reasoning_content,omitempty"`
	Reasoning        string       `json:"reasoning,omitempty"`
	Details          []detail     `json:"reasoning_details,omitempty"`
	Calls            []callExtras `json:"tool_calls,omitempty"`
	Tools            []sdk.Tool   `json:"tools,omitempty"`
}

type partExtras struct {
	Thinking []sdk.ChatMessagePart `json:"thinking,omitempty"`
	cacheMark
}

// A cacheMark is a breakpoint in Claude's words or in GPT's. The zero value is none.
type cacheMark struct {
	Claude json.RawMessage                    `json:"cache_control,omitempty"`
	GPT    *sdk.ResponsePromptCacheBreakpoint `json:"prompt_cache_breakpoint,omitempty"`
}

type callExtras struct {
	Extra extraContent `json:"extra_content,omitzero"`
}

type extraContent struct {
	Google struct {
		Signature string `json:"thought_signature"`
	} `json:"google"`
}

// chatReplay is a reply's reasoning, by the field that it came in and goes back in.
type chatReplay struct {
	ReasoningContent string   `json:"reasoning_content,omitempty"`
	Reasoning        string   `json:"reasoning,omitempty"`
	Details          []detail `json:"details,omitempty"`
	Thinking         string   `json:"thinking,omitempty"`   // from parts of the content
	Signatures       []string `json:"signatures,omitempty"` // one for each call
}

func (r *chatRequest) add(message sdk.ChatCompletionMessage, extras messageExtras) {
	if !reflect.ValueOf(extras).IsZero() { // a history that needs no patch is not parsed again
		untouched := make([]messageExtras, len(r.Messages)-len(r.extras.Messages))
		r.extras.Messages = append(append(r.extras.Messages, untouched...), extras)
	}
	r.Messages = append(r.Messages, message)
}

// converse adds the system text, the history and the tools.
func (m *chat) converse(r *chatRequest, req providers.Request) {
	history := wire.Mend(&m.endpoint.Provider, m.spec, wire.PicturesApart(m.spec, req))
	var (
		mark, systemMark cacheMark
		marks            []int
	)
	switch {
	case m.endpoint.Has(table.CacheBreakpoints) && m.spec.Is("claude"):
		mark.Claude, marks = json.RawMessage(wire.Ephemeral), wire.ClaudeBreakpoints(history)
		systemMark = mark
	case m.features.Has(wire.CacheMarks):
		mark.GPT = gptBreakpoint()
		marks, r.extras.CacheOptions = gptCaching(history)
	}
	first, late := wire.SplitTools(m.features, req.Tools, history)
	r.Tools = chatTools(first)
	if req.System != "" {
		r.add(content(providers.Message{Role: sdk.ChatMessageRoleSystem, Text: req.System}, "", systemMark))
	}
	for i, h := range history {
		var here cacheMark
		if slices.Contains(marks, i) {
			here = mark
		}
		replay := wire.Load[chatReplay](h)
		message, extras := content(h, replay.Thinking, here)
		if h.Role == providers.Assistant {
			m.echo(&message, &extras, h.Calls, replay)
		}
		r.add(message, extras)
		if tools := late[i+1]; tools != nil {
			r.add(sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleSystem}, messageExtras{Tools: chatTools(tools)})
		}
	}
}

func chatTools(specs []providers.ToolSpec) (tools []sdk.Tool) {
	for _, t := range specs {
		tools = append(tools, sdk.Tool{Type: sdk.ToolTypeFunction,
			Function: &sdk.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema}})
	}
	return tools
}

// content is a plain string wherever that will do. Beside calls it may be
// null, since some servers refuse a message without the field.
func content(h providers.Message, thinking string, mark cacheMark) (sdk.ChatCompletionMessage, messageExtras) {
	message := sdk.ChatCompletionMessage{Role: string(h.Role), ToolCallID: h.CallID}
	if len(h.Images) == 0 && thinking == "" {
		if h.Text == "" {
			return message, messageExtras{Content: json.RawMessage("null")}
		}
		if mark.Claude == nil && mark.GPT == nil {
			message.Content = h.Text
			return message, messageExtras{}
		}
	}
	if thinking != "" {
		message.MultiContent = append(message.MultiContent, sdk.ChatMessagePart{Type: "thinking"})
	}
	for _, image := range h.Images {
		message.MultiContent = append(message.MultiContent,
			sdk.ChatMessagePart{Type: sdk.ChatMessagePartTypeImageURL,
				ImageURL: &sdk.ChatMessageImageURL{URL: wire.DataURL(image)}})
	}
	if h.Text != "" {
		text := sdk.ChatMessagePart{Type: sdk.ChatMessagePartTypeText, Text: h.Text}
		message.MultiContent = append(message.MultiContent, text)
	}
	parts := make([]partExtras, len(message.MultiContent))
	if thinking != "" {
		parts[0].Thinking = []sdk.ChatMessagePart{{Type: sdk.ChatMessagePartTypeText, Text: thinking}}
	}
	parts[len(parts)-1].cacheMark = mark
	return message, messageExtras{Content: parts}
}

// echo adds an assistant's calls, and its reasoning as the provider sent it.
func (m *chat) echo(
	message *sdk.ChatCompletionMessage, extras *messageExtras, calls []providers.Call, replay chatReplay,
) {
	message.ReasoningContent = replay.ReasoningContent
	extras.Reasoning, extras.Details = replay.Reasoning, replay.Details
	if replay.ReasoningContent == "" && m.endpoint.Has(table.EchoAlways) {
		extras.ReasoningContent = new("")
	}
	signatures := replay.Signatures
	if len(signatures) == 0 && m.endpoint.Has(table.ThoughtSignatures) {
		signatures = []string{"skip_thought_signature_validator"}
	}
	for i, c := range calls {
		message.ToolCalls = append(message.ToolCalls,
			sdk.ToolCall{ID: c.ID, Type: sdk.ToolTypeFunction,
				Function: sdk.FunctionCall{Name: c.Name, Arguments: c.Arguments}})
		if i < len(signatures) {
			var call callExtras
			call.Extra.Google.Signature = signatures[i]
			extras.Calls = append(extras.Calls, call)
		}
	}
}
