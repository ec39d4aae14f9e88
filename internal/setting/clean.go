package setting

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// A Cleaner accepts the ways in which people write a value, and spells it as caarlos0/env reads it.
type Cleaner func(value string) (cleaned string, ok bool)

// Unwrap removes the quotes and line ends that `docker run --env-file` leaves on a value.
func Unwrap(value string) string {
	value = strings.TrimSpace(value)
	n := len(value)
	if n >= 2 && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == n-2 {
		return value[1 : n-1]
	}
	return value
}

// AsWritten accepts any value as it is.
func AsWritten(v string) (string, bool) { return v, true }

// Keyword accepts a word in any case, and with _ for -.
func Keyword(v string) (string, bool) { return strings.ReplaceAll(strings.ToLower(v), "_", "-"), true }

// Unbroken accepts printable ASCII with no space and no double quote.
func Unbroken(v string) (string, bool) {
	return v, !strings.ContainsFunc(v, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' })
}

// Host accepts a host with no scheme, user or path.
func Host(v string) (string, bool) { return strings.ToLower(v), !strings.ContainsAny(v, "/@") }

// list cleans each item of a list, which may be written as a JSON array.
func list(separators string, item Cleaner) Cleaner {
	return func(value string) (string, bool) {
		if inner, ok := strings.CutPrefix(value, "["); ok && strings.IndexByte(inner, ']') == len(inner)-1 {
			value = strings.TrimSuffix(inner, "]")
		}
		var items []string
		for v := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if v = Unwrap(v); v == "" {
				continue
			}
			v, ok := item(v)
			if !ok {
				return "", false
			}
			items = append(items, v)
		}
		return strings.Join(items, ","), true
	}
}

func id(v string) (string, bool) {
	n, err := strconv.ParseUint(v, 10, 64)
	return strconv.FormatUint(n, 10), err == nil
}

func modelName(v string) (string, bool) {
	provider, model, _ := strings.Cut(v, "/")
	return v, provider != "" && model != "" && !strings.ContainsFunc(v, unicode.IsSpace)
}

func webURL(v string) (string, bool) {
	u, err := url.Parse(v)
	return v, err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}

func truth(v string) (string, bool) {
	v = strings.ToLower(v)
	return cmp.Or(map[string]string{"on": "true", "yes": "true", "off": "false", "no": "false"}[v], v), true
}

func dollars(v string) (string, bool) { return strings.TrimPrefix(v, "$"), v != "$" }

func daysAsHours(v string) (string, bool) {
	v = strings.ToLower(strings.ReplaceAll(v, " ", ""))
	if days, err := strconv.ParseUint(strings.TrimSuffix(v, "d"), 10, 16); err == nil && strings.HasSuffix(v, "d") {
		v = fmt.Sprintf("%dh", 24*days)
	}
	return v, v != ""
}
