package mcp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

// render turns a result into compact text.
func render(result *protocol.CallToolResult) string {
	var parts []string
	hasText := false
	for _, content := range result.Content {
		switch c := content.(type) {
		case protocol.TextContent:
			parts, hasText = append(parts, outline(c.Text)), true
		case protocol.ImageContent:
			parts = append(parts, omitted(c.MIMEType, c.Data))
		case protocol.AudioContent:
			parts = append(parts, omitted(c.MIMEType, c.Data))
		case protocol.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s <%s> %s", c.Name, c.URI, c.Description)))
		case protocol.EmbeddedResource:
			switch r := c.Resource.(type) {
			case protocol.TextResourceContents:
				parts = append(parts, fmt.Sprintf("<%s>\n%s", r.URI, r.Text))
			case protocol.BlobResourceContents:
				parts = append(parts, fmt.Sprintf("<%s> %s", r.URI, omitted(r.MIMEType, r.Blob)))
			}
		}
	}
	if !hasText && result.StructuredContent != nil { // otherwise the text says the same
		parts = append(parts, outline(string(result.RawStructuredContent)))
	}
	text := cmp.Or(strings.TrimSpace(strings.Join(parts, "\n")), "(no output)")
	if result.IsError && !strings.HasPrefix(text, "Error") {
		text = "Error: " + text
	}
	if most := tools.MaxResult - 100; len(text) > most {
		text = fmt.Sprintf("%s\n[Cut here; all of it is %s.]", clip.Head(text, most), clip.Size(int64(len(text))))
	}
	return text
}

func omitted(kind, encoded string) string {
	return fmt.Sprintf("[%s, %s, not shown]", cmp.Or(kind, "data"), clip.Size(int64(base64.StdEncoding.DecodedLen(len(encoded)))))
}

// outline rewrites a JSON object or array as indented "key: value" lines, which
// take fewer tokens. Order and numbers stay exact. Other text is left alone.
func outline(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "{[") != 0 || !json.Valid([]byte(text)) {
		return text
	}
	o := outliner{Decoder: json.NewDecoder(strings.NewReader(text))}
	o.UseNumber()
	o.value(0, true)
	return strings.TrimSpace(o.out.String())
}

type outliner struct {
	*json.Decoder
	out strings.Builder
}

// value writes the next value. A container's first line goes on the current one if inline is set.
func (o *outliner) value(depth int, inline bool) {
	token, _ := o.Token()
	if !inline && (token != json.Delim('{') && token != json.Delim('[') || !o.More()) {
		o.out.WriteByte(' ')
	}
	open, isContainer := token.(json.Delim)
	if !isContainer {
		o.out.WriteString(word(token))
		return
	}
	if !o.More() {
		closing, _ := o.Token()
		fmt.Fprintf(&o.out, "%s%s", open, closing)
		return
	}
	for ; o.More(); inline = false {
		if !inline {
			o.out.WriteString("\n" + strings.Repeat("  ", min(depth, 20)))
		}
		if open == '[' {
			o.out.WriteString("- ")
		} else {
			key, _ := o.Token()
			o.out.WriteString(word(key) + ":")
		}
		o.value(depth+1, open == '[')
	}
	_, _ = o.Token()
}

// word quotes only a string that could be taken for something else.
func word(token json.Token) string {
	s, isString := token.(string)
	switch {
	case token == nil:
		return "null"
	case !isString:
		return fmt.Sprint(token)
	case s == "" || s != strings.TrimSpace(s) || strings.ContainsAny(s, "\r\n") || json.Valid([]byte(s)):
		return strconv.Quote(s)
	}
	return s
}
