package web

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

// longestText is how much of one answer the model can page through.
const longestText = 256 << 10

type response struct {
	url    *url.URL // after redirects
	status int
	header http.Header
	body   []byte
	cut    bool // the body went on
}

// statusLine leaves out the server's own wording.
func (r response) statusLine() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.status, http.StatusText(r.status)))
}

func (r response) mediaType() string {
	declared, _, _ := strings.Cut(cmp.Or(r.header.Get("Content-Type"), http.DetectContentType(r.body)), ";")
	return strings.ToLower(strings.TrimSpace(declared))
}

func (r response) isHTML() bool { return strings.Contains(r.mediaType(), "html") }

// text decodes the body. If it is not text, the string describes it instead.
func (r response) text() (string, bool) {
	encoding, name, certain := charset.DetermineEncoding(r.body, r.header.Get("Content-Type"))
	if !strings.HasPrefix(name, "utf-16") && !strings.HasPrefix(http.DetectContentType(r.body), "text/") && !strings.HasPrefix(r.mediaType(), "text/") {
		size := clip.Size(int64(len(r.body)))
		if r.cut {
			size = "over " + size
		}
		return fmt.Sprintf("[not text: %s, %s]", clip.Line(r.mediaType(), 80), size), false
	}
	// Only the first kilobyte was searched for a declaration, or for signs of UTF-8.
	body := r.body
	if r.cut {
		body = body[:len(body)-utf8.UTFMax]
		for len(body) > 0 && !utf8.RuneStart(r.body[len(body)]) {
			body = body[:len(body)-1]
		}
	}
	if guessed := !certain && name == "windows-1252"; guessed && utf8.Valid(body) {
		return string(body), true
	} else if late, _ := charset.Lookup(declaredCharset(body)); guessed && late != nil {
		encoding = late
	}
	decoded, _ := encoding.NewDecoder().Bytes(body) // decoders replace what they cannot read
	return strings.TrimPrefix(string(decoded), "\ufeff"), true
}

// declaredCharset finds the label in a late meta tag or in an XML declaration.
func declaredCharset(body []byte) string {
	head := bytes.ToLower(body[:min(len(body), 64<<10)])
	for _, key := range []string{"charset=", "encoding="} {
		if _, rest, ok := bytes.Cut(head, []byte(key)); ok {
			rest = bytes.TrimLeft(rest, `"' `)
			return string(rest[:max(bytes.IndexAny(rest, `"' ;/>`), 0)])
		}
	}
	return ""
}

func (r response) result(notes, text string) tools.Result {
	if r.cut || len(text) > longestText {
		text = clip.Head(text, longestText) + "\n[cut: the rest is over the size limit]"
	}
	if strings.TrimSpace(text) == "" {
		text = "(no text)"
	}
	return tools.Result{Text: strings.ToValidUTF8(notes+text, "\ufffd"), Outside: true}
}
