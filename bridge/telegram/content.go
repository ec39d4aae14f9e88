package telegram

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/sayso/sayso/bridge"
)

// words is all that m says in text.
func (m *message) words() string {
	text, _ := m.wordsTo(nil)
	return text
}

// wordsTo is words without the mentions of me, and whether there was one.
func (m *message) wordsTo(me *user) (text string, mentioned bool) {
	switch {
	case m.Text != "":
		return spell(m.Text, m.Entities, me)
	case m.Rich != nil:
		return strings.TrimSpace(richText(m.Rich.Blocks)), false
	case m.Venue != nil:
		return fmt.Sprintf("Place: %s, %s (%s)", m.Venue.Title, m.Venue.Address, m.Venue.Location), false
	case m.Location != nil:
		return "Location: " + m.Location.String(), false
	case m.Contact != nil:
		name := user{FirstName: m.Contact.FirstName, LastName: m.Contact.LastName}.name()
		return "Contact: " + name + ", " + m.Contact.Phone, false
	}
	return spell(m.Caption, m.CaptionEntities, me)
}

func (l location) String() string {
	return fmt.Sprintf("latitude %.6f, longitude %.6f", l.Latitude, l.Longitude)
}

// spell writes out the address of each link that hides behind its text, and drops the mentions of me.
func spell(text string, entities []entity, me *user) (spelled string, mentioned bool) {
	if len(entities) == 0 {
		return text, false
	}
	units := utf16.Encode([]rune(text))
	between := func(from, to int) string { return string(utf16.Decode(units[from:to])) }
	var out strings.Builder
	done := 0
	for _, e := range entities {
		if e.Offset < done || e.Length < 0 || e.Length > len(units)-e.Offset {
			continue
		}
		switch end := e.Offset + e.Length; {
		case e.Type == "text_link":
			out.WriteString(between(done, end) + " (" + e.URL + ")")
			done = end
		case me == nil:
		case e.Type == "mention" && strings.EqualFold(between(e.Offset, end), "@"+me.Username),
			e.Type == "text_mention" && e.User.ID == me.ID:
			out.WriteString(between(done, e.Offset))
			done, mentioned = end, true
			if done < len(units) && units[done] == ' ' {
				done++
			}
		}
	}
	out.WriteString(between(done, len(units)))
	if mentioned { // the end stays, as the next piece of a paste may join it
		return strings.TrimLeft(out.String(), " \n"), true
	}
	return out.String(), false
}

// richText reads the text of a rich message's blocks, which nest in dozens of shapes.
func richText(node any) string {
	var out strings.Builder
	switch node := node.(type) {
	case string:
		return node
	case []any:
		for _, child := range node {
			out.WriteString(richText(child))
			if _, row := child.([]any); row {
				out.WriteByte('\n')
			}
		}
	case map[string]any:
		if label, ok := node["label"].(string); ok {
			out.WriteString(label + " ")
		}
		for _, field := range []string{"summary", "text", "expression", "blocks", "items", "cells", "caption"} {
			out.WriteString(richText(node[field]))
		}
		if address, ok := node["url"].(string); ok {
			out.WriteString(" (" + address + ")")
		}
		switch node["type"] {
		case "paragraph", "heading", "pre", "footer", "pullquote":
			out.WriteByte('\n')
		}
		if node["align"] != nil { // Only the cell of a table has an alignment.
			out.WriteByte('\t')
		}
	}
	return out.String()
}

func (m *message) attachments() []bridge.Attachment {
	one := func(kind bridge.FileKind, f *file, stem, extension string) []bridge.Attachment {
		name := cmp.Or(f.Name, fmt.Sprintf("%s-%d", stem, m.ID))
		if f.Name == "" || kind == bridge.Voice && path.Ext(name) == "" { // transcribers go by the extension
			name += cmp.Or(extensionOf(f.MIME), extension)
		}
		return []bridge.Attachment{{Kind: kind, Ref: f.ID, Name: name, Size: f.Size}}
	}
	switch {
	case len(m.Photo) > 0:
		largest := slices.MaxFunc(m.Photo, func(a, b file) int { return cmp.Compare(a.Width, b.Width) })
		return one(bridge.Photo, &largest, "photo", ".jpg")
	case m.Voice != nil:
		return one(bridge.Voice, m.Voice, "voice", ".ogg")
	case m.Audio != nil:
		return one(bridge.Voice, m.Audio, "audio", ".mp3")
	case m.VideoNote != nil:
		return one(bridge.Voice, m.VideoNote, "video-note", ".mp4")
	case m.Document != nil && m.Animation == nil: // an animation also comes as a document
		return one(bridge.Document, m.Document, "file", "")
	}
	return nil
}

// extensionOf does without package mime, which reads the system's tables into memory.
func extensionOf(mimeType string) string {
	switch _, subtype, _ := strings.Cut(mimeType, "/"); subtype {
	case "ogg", "wav", "flac", "webm", "pdf", "png", "jpeg", "json", "zip":
		return "." + subtype
	case "mpeg":
		return ".mp3"
	case "mp4", "m4a", "x-m4a":
		if strings.HasPrefix(mimeType, "video/") {
			return ".mp4"
		}
		return ".m4a"
	case "x-wav":
		return ".wav"
	case "plain":
		return ".txt"
	}
	return ""
}

func (m *message) unsupported() string {
	for _, kind := range []struct {
		content *struct{}
		name    string
	}{
		{m.Animation, "an animation"}, {m.Video, "a video"}, {m.Sticker, "a sticker"}, {m.Poll, "a poll"},
		{m.Dice, "a dice roll"}, {m.Game, "a game"}, {m.Story, "a story"}, {m.Checklist, "a checklist"},
		{m.PaidMedia, "paid media"}, {m.Invoice, "an invoice"}, {m.Giveaway, "a giveaway"},
	} {
		if kind.content != nil {
			return kind.name
		}
	}
	return ""
}
