package human

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Name gives a file's name for one line of text. It is quoted if it could pass
// for two lines, or has bytes that are no characters.
func Name(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
}
