package place

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hasLink reports whether url stands in text as a whole URL, not as a part of
// a longer one: the choice of a part could itself carry data. The fragment,
// which is never sent, may differ, as may a bare host's final slash. A text
// without a scheme mentions the https URL.
func hasLink(text, url string) bool {
	url, _, _ = strings.Cut(url, "#")
	forms := []string{url}
	if strings.Count(url, "/") == 2 && strings.Contains(url, "://") && !strings.Contains(url, "?") {
		forms = append(forms, url+"/")
	} else if strings.Count(url, "/") == 3 && strings.HasSuffix(url, "/") && !strings.Contains(url, "?") {
		forms = append(forms, strings.TrimSuffix(url, "/"))
	}
	for _, form := range forms {
		bare := strings.TrimPrefix(form, "https://")
		if standsAlone(text, bare) || standsAlone(text, "https://"+bare) {
			return true
		}
	}
	return false
}

func standsAlone(text, url string) bool {
	if url == "" {
		return false
	}
	for from := 0; ; from++ {
		i := strings.Index(text[from:], url)
		if i < 0 {
			return false
		}
		from += i
		before, after := text[:from], text[from+len(url):]
		if opens(before) && closes(after) || strings.HasSuffix(before, "](") && strings.HasPrefix(after, ")") {
			return true
		}
	}
}

// opens reports whether a URL can start after text.
func opens(text string) bool {
	r, size := utf8.DecodeLastRuneInString(text)
	return size == 0 || delimits(r) || strings.ContainsRune("([{'*,:", r) || unspaced(r)
}

// closes reports whether a URL can end before text, where a sentence's punctuation may follow it.
func closes(text string) bool {
	if strings.HasPrefix(text, "#") || strings.HasPrefix(text, "](") {
		return true
	}
	r, size := utf8.DecodeRuneInString(strings.TrimLeft(text[:min(len(text), 16)], ".,;:!?)]}'*"))
	return size == 0 && len(text) <= 16 || delimits(r)
}

// delimits reports whether r is no part of a URL as people write them.
func delimits(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("<>\"`|\\", r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
}

// unspaced reports whether r is of a script that puts no space before or after an address.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// Links returns the words of a text that may be links, so that the rest need not be kept.
func Links(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return !strings.Contains(strings.TrimRight(word, "."), ".") && !strings.Contains(word, "://")
	}), "\n")
}
