package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"strings"

	"github.com/sayso/sayso/internal/textfile"
)

const maxConfig = 1 << 20

// An object is a JSON object whose values have yet to be read.
type object map[string]json.RawMessage

// readFile returns the file's entries unread, so that a bad one spoils no other.
func readFile(path string) (object, error) {
	data, err := textfile.Read(os.OpenFile, path, maxConfig)
	if err != nil {
		return nil, err
	}
	var file object
	if err := textfile.ParseJSON(data, &file); err != nil {
		return nil, err
	}
	return unwrap(file)
}

// unwrap finds the servers under any of the names that clients give them, or else at the top.
func unwrap(file object) (object, error) {
	for _, key := range []string{"mcpServers", "servers", "mcp_servers", "context_servers", "mcp"} {
		var inner object
		switch raw := file[key]; {
		case raw == nil || string(raw) == "null":
		case json.Unmarshal(raw, &inner) != nil:
			return nil, errors.New(`"` + key + `" must be an object in { }, with an entry under each server's name`)
		case key != "mcp":
			return inner, nil
		case inner["command"] == nil && inner["url"] == nil: // Otherwise this is a server named mcp.
			return unwrap(inner)
		}
	}
	// What is not an object, such as $schema, is not a server.
	maps.DeleteFunc(file, func(_ string, raw json.RawMessage) bool { return !bytes.HasPrefix(raw, []byte("{")) })
	return file, nil
}

// isComment reports whether a member among the servers is only a remark, such as "_comment": "…".
func isComment(name string, raw json.RawMessage) bool {
	return strings.IndexAny(name, "_/$#") == 0 && !bytes.HasPrefix(raw, []byte("{"))
}

func parseEntry(raw json.RawMessage) (e entry, err error) {
	if !bytes.HasPrefix(raw, []byte("{")) {
		return e, errors.New(`it must be an object in { }, with a "command" or a "url"`)
	}
	err = textfile.ParseJSON(raw, &e)
	if fault, ok := errors.AsType[*textfile.JSONError](err); ok {
		err = errors.New(fault.Problem) // Its line is counted within the entry, and would mislead.
	}
	return e, err
}

// A scalar is a string, or a number or truth value that lacks its quotes.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return errors.New("a list or an object stands where text in double quotes belongs, " +
			"such as in args, env or headers")
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// A list is several strings, or one that lacks its brackets.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = []byte("[" + string(data) + "]")
	}
	var items []scalar
	err := json.Unmarshal(data, &items)
	for _, item := range items {
		if item != "" {
			*l = append(*l, string(item))
		}
	}
	return err
}

// A toggle is on unless it is false, with or without quotes.
type toggle struct{ off bool }

func (t *toggle) UnmarshalJSON(data []byte) error {
	word := strings.ToLower(strings.Trim(string(data), `" `))
	// Another client keeps an object of its own under this name, which lifts nothing.
	if t.off = word == "false"; t.off || word == "true" || word == "null" || data[0] == '{' {
		return nil
	}
	return errors.New(`"sandbox" is true or false`)
}

// oauth is what the operator has arranged with a server's provider.
type oauth struct {
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
	Scopes       list   `json:"scopes"`
	Scope        list   `json:"scope"`
	RedirectURI  string `json:"redirectUri"`
	CallbackPort scalar `json:"callbackPort"`

	off bool
}

// UnmarshalJSON also takes true and false.
func (o *oauth) UnmarshalJSON(data []byte) error {
	o.off = string(data) == "false"
	if o.off || string(data) == "true" {
		return nil
	}
	type fields oauth
	return json.Unmarshal(data, (*fields)(o))
}
