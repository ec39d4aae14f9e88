// Package textfile reads text as people's editors save it, and writes it back safely.
package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary says that data is no text in the encoding that was tried.
var ErrBinary = errors.New("it is binary, not text")

const bom = "\uFEFF"

// An Encoding is how a text was stored. The zero Encoding is plain UTF-8.
type Encoding struct {
	name    string
	codec   encoding.Encoding // nil for UTF-8, whose stray bytes then stay as they are
	bom     bool
	assumed bool
	lossy   bool // the file held bytes that mean nothing in this encoding
	// original is the text that was read, if the encoding is assumed.
	original string
}

// Lookup finds an encoding by any of its WHATWG or IANA names.
func Lookup(name string) (Encoding, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	codec, err := htmlindex.Get(name)
	if err != nil {
		codec, _ = ianaindex.IANA.Encoding(name)
	}
	if codec == nil || codec == encoding.Replacement {
		return Encoding{}, fmt.Errorf("the encoding %q is unknown; "+
			"use a standard name, such as utf-8, windows-1251, iso-8859-2 or shift_jis", name)
	}
	if codec == unicode.UTF8 {
		return Encoding{}, nil
	}
	return Encoding{name: strings.Replace(name, "windows", "Windows", 1), codec: codec}, nil
}

// String is the encoding's name.
func (e Encoding) String() string {
	if e.codec == nil {
		return "utf-8"
	}
	return e.name
}

// Assumed reports that nothing named the encoding, so that the text may be garbled.
func (e Encoding) Assumed() bool { return e.assumed }

// Unknown reports that there was not even a guess, so that the text is UTF-8 with stray bytes.
func (e Encoding) Unknown() bool { return e.assumed && e.codec == nil }

// Detect reads UTF-8, and UTF-16 with a byte order mark, and guesses the encoding of anything else.
// A guess can be wrong, so the caller must say what was assumed, and let another encoding be named.
func Detect(data []byte) (string, Encoding, error) { return DecodeAs(data, "") }

// DecodeWestern takes what is not Unicode for Windows-1252. It is for texts
// such as settings, where a wrong guess would change a password unnoticed.
func DecodeWestern(data []byte) (string, Encoding, error) {
	if utf8.Valid(data) {
		return DecodeAs(data, "utf-8")
	}
	return DecodeAs(data, "windows-1252")
}

// Decode is DecodeWestern for text that is only read. The result is valid UTF-8.
func Decode(data []byte) (string, error) {
	text, _, err := DecodeWestern(data)
	return strings.ToValidUTF8(text, "\uFFFD"), err
}

// DecodeAs reads data in the named encoding, or as Detect does if name is
// empty. A byte order mark overrules the name, and is left out of the text.
// Line ends are left alone, and so are stray bytes in UTF-8.
func DecodeAs(data []byte, name string) (string, Encoding, error) {
	assumed := false
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		name = "utf-16le"
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		name = "utf-16be"
	case bytes.HasPrefix(data, []byte(bom)), name == "" && utf8.Valid(data):
		name = "utf-8"
	case name == "" && !readable(data):
		return "", Encoding{}, ErrBinary
	case name == "":
		name, assumed = cmp.Or(guess(data), "utf-8"), true
	}
	e, err := Lookup(name)
	if err != nil {
		return "", Encoding{}, err
	}
	e.assumed = assumed
	decoded := data
	if e.codec != nil {
		decoded, _ = e.codec.NewDecoder().Bytes(data) // decoders replace what they cannot read
		back, err := e.codec.NewEncoder().Bytes(decoded)
		e.lossy = err != nil || !bytes.Equal(back, data)
	}
	if !readable(decoded) {
		return "", Encoding{}, ErrBinary
	}
	decoded, e.bom = bytes.CutPrefix(decoded, []byte(bom))
	text := string(decoded)
	if assumed {
		e.original = text
	}
	return text, e, nil
}

// Encode stores text in e. It fails if e lacks one of the characters, or if
// the file that e came from might not survive being written back.
func (e Encoding) Encode(text string) ([]byte, error) {
	data, err := e.encode(text)
	if err == nil && e.assumed {
		err = e.checkGuess(text)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

func (e Encoding) encode(text string) ([]byte, error) {
	if e.lossy {
		return nil, fmt.Errorf("it has bytes that are not %s, and writing it would change them; "+
			"name its real encoding", e)
	}
	if e.bom {
		text = bom + text
	}
	if e.codec == nil {
		return []byte(text), nil
	}
	encoder := e.codec.NewEncoder()
	data, err := encoder.Bytes([]byte(text))
	if err == nil {
		return data, nil
	}
	for _, r := range text {
		if _, err := encoder.String(string(r)); err != nil {
			return nil, fmt.Errorf("its encoding, %s, has no %q", e, r)
		}
	}
	return nil, err
}

// UnixLineEnds turns each CRLF, and each lone CR, into an LF.
func UnixLineEnds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// readable allows the odd control character, which logs have.
func readable(text []byte) bool {
	controls := 0
	for _, b := range text {
		switch {
		case b == 0:
			return false
		case b < '\a', b > '\r' && b < ' ' && b != '\x1b':
			controls++
		}
	}
	return controls <= 1+len(text)/20
}
