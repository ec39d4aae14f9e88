package telegramtest

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	mentionByID   = regexp.MustCompile(`<a href="tg://user\?id=(\d+)">`)
	mentionByName = regexp.MustCompile(`\B@\w+`)
	codeElement   = regexp.MustCompile(`(?s)<pre>.*?</pre>|<code>.*?</code>`)
)

// setText gives m what a reader sees of a call's text, and whom it notifies.
func (m *Message) setText(c Call) *Fault {
	text := c.Params["text"]
	prose := text
	m.Mentions = nil
	switch {
	case !utf8.ValidString(text):
		return BadRequest("strings must be encoded in UTF-8")
	case len(text) > 32768:
		return BadRequest("text is too long")
	case c.Params["parse_mode"] == "HTML":
		for _, mention := range mentionByID.FindAllStringSubmatch(text, -1) {
			id, _ := strconv.ParseInt(mention[1], 10, 64)
			m.Mentions = append(m.Mentions, id)
		}
		prose = codeElement.ReplaceAllString(text, " ")
		var err error
		if text, err = Shown(text); err != nil {
			return BadRequest("can't parse entities: " + err.Error())
		}
	case c.Params["parse_mode"] != "":
		return BadRequest("unsupported parse_mode")
	default:
		text = cleaned(text)
	}
	switch {
	case strings.TrimSpace(text) == "":
		return BadRequest("message text is empty")
	case units(text) > 4096:
		return BadRequest("message is too long")
	}
	m.Text, m.Pings = text, mentionByName.FindAllString(cleaned(prose), -1)
	return nil
}

// Shown returns the text that Telegram makes of a message in HTML.
func Shown(source string) (string, error) {
	text, err := withoutTags(source)
	return cleaned(text), err
}

// cleaned makes the changes that TDLib makes to every text, code included.
func cleaned(text string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case r == '\r', '\u2028' <= r && r <= '\u202E', r == '\u030A', r == '\u0333', r == '\u033F':
			return -1
		case r < ' ' && r != '\n':
			return ' '
		}
		return r
	}, text), " \n")
}

func withoutTags(source string) (string, error) {
	known := strings.Fields("b strong i em u ins s strike del tg-spoiler a code pre blockquote tg-emoji tg-time")
	pieces := strings.Split(source, "<")
	var text strings.Builder
	text.WriteString(html.UnescapeString(pieces[0]))
	var open []string
	for _, piece := range pieces[1:] {
		tag, after, complete := strings.Cut(piece, ">")
		tag, closes := strings.CutPrefix(tag, "/")
		name, _, _ := strings.Cut(tag, " ")
		switch last := len(open) - 1; {
		case !complete || !slices.Contains(known, name):
			return "", fmt.Errorf("unsupported start tag %q", name)
		case !closes:
			open = append(open, name)
		case last < 0 || open[last] != name:
			return "", fmt.Errorf("unmatched end tag %q", name)
		default:
			open = open[:last]
		}
		text.WriteString(html.UnescapeString(after))
	}
	if len(open) > 0 {
		return "", fmt.Errorf("can't find end tag corresponding to start tag %q", open[0])
	}
	return text.String(), nil
}

func units(s string) int { return len(utf16.Encode([]rune(s))) }

// findEntities marks the mentions and commands in what a user typed, as a client does.
func findEntities(text string) (found []Fields) {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@"
	for i := range len(text) {
		kind := map[byte]string{'@': "mention", '/': "bot_command"}[text[i]]
		if kind == "" || i > 0 && text[i-1] > ' ' {
			continue
		}
		if length := len(text) - i - len(strings.TrimLeft(text[i+1:], nameCharacters)); length > 1 {
			found = append(found, Fields{"type": kind, "offset": units(text[:i]), "length": length})
		}
	}
	return found
}
