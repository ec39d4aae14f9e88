package clip

import "strings"

// Slug puts _ in place of each character that some provider refuses in a tool's name or a call's id.
func Slug(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, s)
}
