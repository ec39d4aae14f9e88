// Package textfile reads text as people's editors save it, and writes it back safely.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

var errBinary = errors.New("it is binary, not text")

const bom = "\uFEFF"

// An Encoding is how a text was stored. The zero Encoding is plain UTF-8.
type Encoding struct {
	bom    bool
	wide   binary.AppendByteOrder // set for UTF-16
	legacy bool
}

// Decode returns data as valid UTF-8, without a byte order mark. It reads
// UTF-8 and UTF-16, and takes other text to be Windows-1252. Line ends are
// left alone. Binary data is an error.
func Decode(data []byte) (string, error) {
	text, _, err := Detect(data)
	return strings.ToValidUTF8(text, "\uFFFD"), err
}

// Detect is Decode for a file that will be written back: encoding the text
// gives data again, so stray bytes in UTF-8 stay as they are.
func Detect(data []byte) (string, Encoding, error) {
	var (
		text string
		enc  Encoding
	)
	switch order := byteOrder(data); {
	case order != nil:
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		text, enc.wide = string(utf16.Decode(units)), order
		if !bytes.Equal(enc.widen(text), data) {
			return "", Encoding{}, errBinary
		}
	case mostlyUTF8(data):
		text = string(data)
	default:
		runes := make([]rune, len(data))
		for i, b := range data {
			runes[i] = legacyRune(b)
		}
		text, enc.legacy = string(runes), true
	}
	if !readable(text) {
		return "", Encoding{}, errBinary
	}
	text, enc.bom = strings.CutPrefix(text, bom)
	return text, enc, nil
}

// Encode stores text in e. It fails if e lacks one of the characters.
func (e Encoding) Encode(text string) ([]byte, error) {
	if e.bom {
		text = bom + text
	}
	if e.wide != nil {
		return e.widen(text), nil
	}
	if !e.legacy {
		return []byte(text), nil
	}
	data := make([]byte, 0, len(text))
	for _, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			if b = byte(r); legacyRune(b) != r {
				return nil, fmt.Errorf("its encoding, Windows-1252, has no %q", r)
			}
		}
		data = append(data, b)
	}
	return data, nil
}

func (e Encoding) widen(text string) []byte {
	data := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode([]rune(text)) {
		data = e.wide.AppendUint16(data, unit)
	}
	return data
}

// legacyRune gives the five unassigned bytes a character too, so that none is lost.
func legacyRune(b byte) rune {
	if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}

type order interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// byteOrder recognises UTF-16 by its mark, or by the zero half of Latin characters.
func byteOrder(data []byte) order {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	}
	sample := data[:min(len(data), 4096)]
	var zeros [2]int
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch half := len(sample) / 4; {
	case zeros[1] > half && zeros[0] <= half/8:
		return binary.LittleEndian
	case zeros[0] > half && zeros[1] <= half/8:
		return binary.BigEndian
	}
	return nil
}

// mostlyUTF8 keeps one damaged character from garbling all the others.
func mostlyUTF8(data []byte) bool {
	if utf8.Valid(data) || bytes.HasPrefix(data, []byte(bom)) {
		return true
	}
	lead := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			lead++
		} else if r == utf8.RuneError {
			lead--
		}
		data = data[size:]
	}
	return lead > 0
}

// readable allows the odd control character, which logs have.
func readable(text string) bool {
	controls := 0
	for _, b := range []byte(text) {
		switch {
		case b == 0:
			return false
		case b < '\a', b > '\r' && b < ' ' && b != '\x1b':
			controls++
		}
	}
	return controls <= 1+len(text)/20
}
