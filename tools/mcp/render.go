package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/plainjson"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

const maxPictures = 10

// render gives the model all of a result that it can take. Text stays as it came, since it may be a file's content.
func render(ctx context.Context, result *protocol.CallToolResult, secrets secret.Set) tools.Result {
	var parts, texts []string
	var media attachments
	for _, content := range result.Content {
		switch c := content.(type) {
		case protocol.TextContent:
			parts, texts = append(parts, c.Text), append(texts, c.Text)
		case protocol.ImageContent:
			parts = append(parts, media.add(ctx, cmp.Or(c.MIMEType, "image/unknown"), c.Data))
		case protocol.AudioContent:
			parts = append(parts, media.add(ctx, c.MIMEType, c.Data))
		case protocol.ResourceLink:
			parts = append(parts, link(c.Name, c.URI, c.Description))
		case protocol.EmbeddedResource:
			switch r := c.Resource.(type) {
			case protocol.TextResourceContents:
				parts = append(parts, fmt.Sprintf("<%s>\n%s", r.URI, r.Text))
			case protocol.BlobResourceContents:
				parts = append(parts, fmt.Sprintf("<%s>\n%s", r.URI, media.add(ctx, r.MIMEType, r.Blob)))
			}
		}
	}
	var structured bytes.Buffer
	if result.StructuredContent != nil && json.Compact(&structured, result.RawStructuredContent) == nil &&
		!repeats(texts, structured.Bytes()) {
		parts = append(parts, structured.String())
	}
	text := secrets.Hide(strings.Join(parts, "\n"))
	if strings.TrimSpace(text) == "" {
		text = "(no output)"
	}
	if result.IsError && !strings.HasPrefix(text, "Error") {
		text = "Error: " + text
	}
	if most := tools.MaxResult - 100; len(text) > most {
		text = fmt.Sprintf("%s\n[Cut here; all of it is %s.]", clip.Head(text, most), human.Size(int64(len(text))))
	}
	return tools.Result{Text: text, Images: media.pictures, Outside: true, AsWritten: true}
}

func link(name, uri, description string) string {
	return strings.TrimSpace(fmt.Sprintf("%s <%s> %s", name, uri, description))
}

type attachments struct {
	pictures []tools.Image
	tried    int
}

// add takes binary content, and returns what stands for it in the text.
func (a *attachments) add(ctx context.Context, kind, encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	notShown := fmt.Sprintf("[%s, %s, not shown", cmp.Or(kind, "data"), human.Size(int64(len(data))))
	switch {
	case err != nil:
		return notShown + ": it is not valid base64]"
	case strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "xml"):
		if text, err := textfile.Decode(data); err == nil {
			return text
		}
	case strings.HasPrefix(kind, "image/") && a.tried < maxPictures:
		a.tried++
		picture, err := reader.Picture(ctx, bytes.NewReader(data))
		if err != nil {
			return fmt.Sprintf("%s: %v]", notShown, err)
		}
		a.pictures = append(a.pictures, tools.Image(picture))
		return fmt.Sprintf("[Picture %d]", len(a.pictures))
	}
	return notShown + "]"
}

// repeats reports whether the texts already hold the structured content. Many
// servers send both, and wrap a value that is no object in one, under a single name.
func repeats(texts []string, structured []byte) bool {
	whole := decodeJSON(string(structured))
	holds := func(value any) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return value == any(text) || reflect.DeepEqual(decodeJSON(text), value)
		})
	}
	if holds(whole) {
		return true
	}
	wrapper, _ := whole.(map[string]any)
	for _, name := range []string{"result", "content"} {
		if inner, ok := wrapper[name]; ok && len(wrapper) == 1 {
			return holds(inner) || len(texts) > 0 && reflect.DeepEqual(inner, decodeEach(texts))
		}
	}
	return false
}

// decodeJSON keeps numbers exact. It returns the text itself if that is no JSON.
func decodeJSON(text string) any {
	if value, ok := plainjson.Parse[any]([]byte(text)); ok {
		return value
	}
	return text
}

func decodeEach(texts []string) (values []any) {
	for _, text := range texts {
		values = append(values, decodeJSON(text))
	}
	return values
}
