// Package form puts an MCP server's request for input to the user, as questions in the chat.
package form

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

const (
	maxFields  = 20
	maxTries   = 3    // answers to one field
	maxMessage = 1500 // characters
	maxLabel   = 60
	maxHint    = 200
)

// The buttons that are not a field's own choices.
const (
	accept      = "Accept"
	decline     = "Decline"
	fillIn      = "Fill it in"
	useDefaults = "Use the defaults"
	keepDefault = "Keep the default"
	skip        = "Skip"
)

var errDeclined = errors.New("declined")

// An Asker asks in the name of one server.
type Asker struct {
	Server  string
	Ask     func(context.Context, tools.Question) (string, error)
	Secrets secret.Set
}

type schema struct {
	Properties map[string]field `json:"properties"`
	Required   []string         `json:"required"`
}

// Fill asks for each field in turn. A request that is no form is declined.
func (a Asker) Fill(ctx context.Context, request protocol.ElicitationParams) protocol.ElicitationResponse {
	switch content, err := a.fill(ctx, request); {
	case errors.Is(err, errDeclined):
		return protocol.ElicitationResponse{Action: protocol.ElicitationResponseActionDecline}
	case err != nil:
		return protocol.ElicitationResponse{Action: protocol.ElicitationResponseActionCancel}
	default:
		return protocol.ElicitationResponse{Action: protocol.ElicitationResponseActionAccept, Content: content}
	}
}

func (a Asker) fill(ctx context.Context, request protocol.ElicitationParams) (map[string]any, error) {
	fields, err := fieldsOf(request)
	if err != nil {
		return nil, err
	}
	from := "**The server " + a.text(a.Server, maxLabel) + " asks**"
	lead := from + "\n" + a.text(request.Message, maxMessage)
	content := map[string]any{}
	for _, f := range fields {
		if f.Default != nil {
			content[f.name] = f.Default
		}
	}
	if len(fields) != 1 {
		if done, err := a.overview(ctx, lead, fields); done || err != nil {
			return content, err
		}
		lead = from
	}
	for _, f := range fields {
		value, err := a.field(ctx, lead, f)
		if err != nil {
			return nil, err
		}
		if value != nil {
			content[f.name] = value
		}
	}
	return content, nil
}

// fieldsOf lists the required fields in the server's order, and then the others by name.
func fieldsOf(request protocol.ElicitationParams) (fields []field, err error) {
	var s schema
	data, _ := json.Marshal(request.RequestedSchema) // It came from JSON.
	if request.URL != "" || json.Unmarshal(data, &s) != nil || len(s.Properties) > maxFields {
		return nil, errDeclined
	}
	for _, name := range slices.Concat(s.Required, slices.Sorted(maps.Keys(s.Properties))) {
		if f, ok := s.Properties[name]; ok {
			f.name, f.required = name, slices.Contains(s.Required, name)
			fields = append(fields, f)
			delete(s.Properties, name)
		}
	}
	return fields, nil
}

// overview shows the whole form before its first field. Done says that the user took it as it stands.
func (a Asker) overview(ctx context.Context, text string, fields []field) (done bool, err error) {
	options := []string{accept, decline}
	if len(fields) > 0 {
		text, options = text+"\n", []string{fillIn, decline}
	}
	for _, f := range fields {
		text += "\n• " + a.text(f.label(), maxLabel)
		if f.Default != nil {
			text += ": " + a.text(f.show(f.Default), maxHint)
		}
	}
	if slices.ContainsFunc(fields, func(f field) bool { return f.Default != nil }) &&
		!slices.ContainsFunc(fields, func(f field) bool { return f.required && f.Default == nil }) {
		options = slices.Insert(options, 0, useDefaults)
	}
	answer, err := a.Ask(ctx, tools.Question{Text: text, Options: options})
	switch yes, _ := parseBool(answer); {
	case err != nil:
		return false, err
	case len(fields) == 0 && (yes || is(answer, accept)), options[0] == useDefaults && is(answer, useDefaults):
		return true, nil
	case yes || is(answer, fillIn):
		return false, nil
	}
	return false, errDeclined
}

// field returns nil if the user keeps the default, or skips the field.
func (a Asker) field(ctx context.Context, lead string, f field) (value any, err error) {
	text := lead + "\n\n**" + a.text(f.label(), maxLabel) + "**"
	for _, line := range []string{f.Description, f.hint()} {
		if line != "" {
			text += "\n" + a.text(line, maxMessage)
		}
	}
	options, pass := f.options(), ""
	if f.Default != nil {
		text, pass = text+"\nDefault: "+a.text(f.show(f.Default), maxHint), keepDefault
	} else if !f.required {
		pass = skip
	}
	if pass != "" {
		options = append(options, pass)
	}
	question := tools.Question{Text: text, Options: append(options, decline)}
	for range maxTries {
		answer, err := a.Ask(ctx, question)
		_, isChoice := f.choice(answer)
		switch {
		case err != nil:
			return nil, err
		case !isChoice && is(answer, decline):
			return nil, errDeclined
		case !isChoice && pass != "" && is(answer, pass):
			return value, nil
		}
		parsed, err := f.parse(strings.TrimSpace(answer))
		if err == nil {
			return parsed, nil
		}
		question.Text = fmt.Sprintf("%s\n\n⚠️ That answer does not fit: %s.", text, err)
	}
	return nil, errors.New("no answer fitted")
}

func is(answer, word string) bool { return strings.EqualFold(strings.TrimSpace(answer), word) }

// text makes a server's words safe for a question, which is Markdown.
func (a Asker) text(words string, most int) string {
	var b strings.Builder
	for _, r := range clip.Line(a.Secrets.Hide(words), most) {
		if r < unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return cmp.Or(b.String(), "…")
}
