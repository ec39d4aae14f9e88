package textcall_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent/internal/textcall"
)

const (
	call   = `{"name": "read", "arguments": {"path":"a"}}`
	tagged = "<tool_call>\n" + call + "\n</tool_call>"
	runs   = `read{"path":"a"}`
)

var cases = map[string]string{
	call:                          runs,
	"[" + call + "," + call + "]": runs + runs,
	`{"type":"function","function":{"name":"read","arguments":"{\"path\":\"a\"}"}}`: runs,
	`<|python_tag|>{"name":"read","parameters":{"path":"a"}}`:                       runs,
	"[TOOL_CALLS][" + call + "]":                                                    runs,
	tagged + "\n" + tagged:                                                          runs + runs,
	"<tool_call>" + call:                                                            runs,
	"I will read `a`.\n" + tagged:                                                   "I will read `a`." + runs,
	`<function=read>{"path":"a"}</function>`:                                        runs,
	"<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>": runs,

	"```json\n" + call + "\n```":        "?",
	"It looks like this:\n" + tagged:    "?",
	`<tool_call>{"name": "read", "argu`: "?",
	tagged + "\nThe file says hello.":   "?",

	"I will read it.\n" + call:                                                                      "?",
	"Next step:\n\n{\n  \"name\": \"read\",\n  \"arguments\": {}\n}":                                "?",
	`[read(path="a")]`:                                                                              "?",
	"```tool_code\nread(path='a')\n```":                                                             "?",
	"<tool_call>read\n<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>":                  "?",
	"<tool_call>\n<function=read>\n<parameter=path>\nhalf":                                          "?",
	"<minimax:tool_call>\n<invoke name=\"read\"></invoke>\n</minimax:tool_call>":                    "?",
	"<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>{}": "?",

	"Like this:\n```\n" + tagged + "\n```":         "",
	"Write `" + tagged + "`":                       "",
	"Qwen writes\n" + tagged + "\nand then stops.": "",
	"Send " + call:                                 "",
	"The <tool_call> tag opens a call.":            "",
	`{"name":"Sam","arguments":{}}`:                "",
	`{"name":"read"}`:                              "",
	`{"name":"read","description":"Reads","parameters":{"type":"object"}}`: "",
	"42": "",
	"The record:\n" + `{"name":"Sam","arguments":{}}`: "",
	call + "\nis what I would send.":                  "",
	"read(path) reads a file (whole)":                 "",
	"print(1)":                                        "",
	"<tool_call> opens a call.":                       "",
}

func known(name string) bool { return name == "read" }

func TestCallsAreToldFromAnswersThatQuoteThem(t *testing.T) {
	for text, want := range cases {
		reading := textcall.Read(text, known)
		var got strings.Builder
		got.WriteString(reading.Prose)
		for _, c := range reading.Calls {
			got.WriteString(c.Name + c.Arguments)
		}
		if reading.Doubtful {
			got.WriteString("?")
		}
		if got.String() != want {
			t.Errorf("%q is read as %q, not %q", text, got.String(), want)
		}
	}
}

func FuzzCallsAreWhole(f *testing.F) {
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reading := textcall.Read(text, known)
		for _, c := range reading.Calls {
			if c.Name == "" || !json.Valid([]byte(c.Arguments)) || reading.Doubtful ||
				!strings.Contains(text, reading.Prose) {
				t.Fatalf("%q is read as %+v", text, reading)
			}
		}
	})
}
