package discordtest

import (
	"regexp"
	"strings"
	"unicode"
)

// cleaned makes the changes that Discord makes to a message as it arrives.
// Discord publishes no list of what it drops, so this drops every control character.
func cleaned(content string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, content))
}

// literal matches an escaped character, a code block, or code between two backticks or one.
var literal = regexp.MustCompile(`(?s)\\([[:punct:]])|` + "```(?:[\\w+.#-]+\n)?\n*(.+?)\n*```|``(.*?[^`])``|`([^`]+)`")

// Shown returns what a client displays of a message's code and escapes. Other marks stay as they are.
func Shown(content string) string {
	shown := literal.ReplaceAllStringFunc(cleaned(content), func(source string) string {
		return strings.Trim(strings.Join(literal.FindStringSubmatch(source)[1:], ""), " ")
	})
	return strings.ReplaceAll(shown, "\t", "    ")
}
