// Package textcall finds the tool calls that a model wrote into its text,
// as small models do when their server does not recognise the format.
package textcall

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sayso/sayso/providers"
)

// A Reading is what a reply's text turned out to hold. The zero Reading is an ordinary answer.
type Reading struct {
	// Calls have no ids yet. Prose is the text before them.
	Calls []providers.Call
	Prose string
	// Doubtful says that the text is a broken call, or one that may only be quoted.
	Doubtful bool
}

// Read looks for calls that end the text. Known reports whether a tool has this name.
func Read(text string, known func(name string) bool) Reading {
	text = strings.TrimSpace(text)
	allKnown := func(calls []providers.Call) bool {
		return len(calls) > 0 && !slices.ContainsFunc(calls, func(c providers.Call) bool { return !known(c.Name) })
	}
	if calls := fromJSON(text); allKnown(calls) {
		return Reading{Calls: calls}
	}
	if code, ok := unfence(text); ok {
		return Reading{Doubtful: allKnown(fromJSON(code)) || allKnown(fromTags(code)) || allKnown(fromPython(code))}
	}
	if at := firstOpener(text); at >= 0 {
		return readTagged(text[:at], text[at:])
	}
	return Reading{Doubtful: allKnown(fromPython(text)) || allKnown(fromLastJSON(text))}
}

// readTagged reads a text that has an opener at the start of rest.
func readTagged(before, rest string) Reading {
	prose := strings.TrimSpace(before)
	ownLine := before == "" || strings.HasSuffix(strings.TrimRight(before, " "), "\n")
	calls := fromTags(rest)
	if calls == nil {
		_, after, _ := strings.Cut(rest, "</tool_call>")
		hasArguments := strings.ContainsAny(rest[1:], "{<")
		amidProse := prose != "" && strings.TrimSpace(after) != ""
		return Reading{Doubtful: ownLine && hasArguments && !amidProse}
	}
	if !ownLine || strings.HasSuffix(prose, ":") { // The prose may be introducing an example.
		return Reading{Doubtful: true}
	}
	return Reading{Calls: calls, Prose: prose}
}

// openers start a call in the templates of Qwen, Hermes and GLM, Llama, Mistral, Kimi, MiniMax and DeepSeek.
func openers() []string {
	return []string{"<tool_call>", "<function=", "<|python_tag|>", "[TOOL_CALLS]",
		"<|tool_calls_section_begin|>", "<minimax:tool_call>", "<｜tool▁calls▁begin｜>"}
}

// firstOpener skips those in code, which are quoted. It returns -1 if there is none.
func firstOpener(text string) int {
	inCode, all := false, openers()
	for i := range len(text) {
		switch {
		case text[i] == '`' && (i == 0 || text[i-1] != '`'):
			inCode = !inCode
		case !inCode && slices.ContainsFunc(all, func(o string) bool { return strings.HasPrefix(text[i:], o) }):
			return i
		}
	}
	return -1
}

// unfence returns the code of a text that is one fenced block and nothing else.
func unfence(text string) (string, bool) {
	first, rest, _ := strings.Cut(text, "\n")
	code, closed := strings.CutSuffix(rest, "```")
	return strings.TrimSpace(code), closed && strings.HasPrefix(first, "```") && !strings.Contains(code, "\n```")
}

// fromTags reads a text that holds tagged calls and nothing else.
func fromTags(text string) (calls []providers.Call) {
	for text != "" {
		var body string
		switch {
		case strings.HasPrefix(text, "<tool_call>"):
			body, text, _ = strings.Cut(strings.TrimPrefix(text, "<tool_call>"), "</tool_call>")
		case strings.HasPrefix(text, "<function="):
			body, text, _ = strings.Cut(text, "</function>")
			body += "</function>"
		case firstOpener(text) == 0:
			body, text = text[strings.IndexAny(text, ">]")+1:], ""
		default:
			return nil
		}
		found := fromJSON(body)
		if found == nil {
			found = fromXML(strings.TrimSpace(body))
		}
		if found == nil {
			return nil
		}
		calls, text = append(calls, found...), strings.TrimSpace(text)
	}
	return calls
}

type written struct {
	Name                  string
	Arguments, Parameters json.RawMessage
	Function              *written
	// Description marks a tool's definition, which has a name and parameters too.
	Description string
}

// fromJSON reads a text that holds calls as JSON objects, alone or in arrays, and nothing else.
func fromJSON(text string) (calls []providers.Call) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return calls
		} else if err != nil {
			return nil
		}
		if value[0] != '[' {
			value = slices.Concat([]byte("["), value, []byte("]"))
		}
		var all []written
		if json.Unmarshal(value, &all) != nil {
			return nil
		}
		for _, w := range all {
			w = *cmp.Or(w.Function, &w)
			arguments := cmp.Or(string(w.Arguments), string(w.Parameters))
			_ = json.Unmarshal([]byte(arguments), &arguments) // They may be JSON inside a string.
			if w.Name == "" || w.Description != "" || !isObject(arguments) {
				return nil
			}
			calls = append(calls, providers.Call{Name: w.Name, Arguments: arguments})
		}
	}
}

// fromLastJSON reads a call that ends the text, and starts on a line of its own.
func fromLastJSON(text string) []providers.Call {
	at := strings.LastIndex(text, "\n{")
	if at < 0 {
		return nil
	}
	return fromJSON(text[at:])
}

// fromPython finds the name in a text that is nothing but name(key=…), alone or in brackets. It reads no arguments.
func fromPython(text string) []providers.Call {
	name, arguments, _ := strings.Cut(strings.Trim(text, "[]"), "(")
	if strings.ContainsAny(name, " \n") || !strings.Contains(arguments, "=") || !strings.HasSuffix(arguments, ")") {
		return nil
	}
	return []providers.Call{{Name: name}}
}

func isObject(text string) bool { return strings.HasPrefix(text, "{") && json.Valid([]byte(text)) }

// fromXML reads <function=NAME>, then a JSON object or <parameter=KEY>VALUE</parameter> pairs, then </function>.
func fromXML(text string) []providers.Call {
	text, opened := strings.CutPrefix(text, "<function=")
	text, closed := strings.CutSuffix(text, "</function>")
	name, body, _ := strings.Cut(text, ">")
	body = strings.TrimSpace(body)
	if !opened || !closed || name == "" {
		return nil
	}
	if isObject(body) {
		return []providers.Call{{Name: name, Arguments: body}}
	}
	fields := map[string]string{}
	for body != "" {
		pair, rest, closed := strings.Cut(body, "</parameter>")
		pair, opened := strings.CutPrefix(pair, "<parameter=")
		if !opened || !closed {
			return nil
		}
		key, value, _ := strings.Cut(pair, ">")
		fields[key], body = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n"), strings.TrimSpace(rest)
	}
	arguments, _ := json.Marshal(fields)
	return []providers.Call{{Name: name, Arguments: string(arguments)}}
}
