package backup

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/sayso/sayso/internal/secret"
)

// A keyFinder takes keys out of configuration. It goes by names too, since
// Sayso does not know the keys of an entry that is switched off or faulty.
type keyFinder struct {
	known secret.Set
	// name matches what a key is usually called, and labelled a text such as --token=abc or "Authorization: abc".
	name, labelled, remark *regexp.Regexp
	// harmless matches a value that only refers to a key, or is too plain to be one.
	harmless *regexp.Regexp
}

func newKeyFinder(known secret.Set) keyFinder {
	const hint = `(key|token|secret|pass|pwd|credential|cookie|session|webhook|` +
		`authorization|auth\b|auth_|\bpat\b|_pat\b)`
	return keyFinder{known: known,
		name:     regexp.MustCompile(`(?i)` + hint),
		labelled: regexp.MustCompile(`(?i)([\w-]*` + hint + `[\w-]*(?:=|: *))([^/].*)`),
		remark:   regexp.MustCompile(`(?i)` + hint + `[\w-]*"?\s*[:=,]`),
		harmless: regexp.MustCompile(`\$\{|\$[A-Z_]{2}|\{[\w{:]+\}|^(\d{0,7}|true|false)$`)}
}

// fromJSON returns a JSON file, which may have comments, with a mark in the place of each key.
func (f keyFinder) fromJSON(text string) (string, error) {
	file, err := hujson.Parse([]byte(text))
	if err != nil {
		return "", err
	}
	f.blank("", &file)
	return f.known.Hide(file.String()), nil
}

func (f keyFinder) blank(name string, v *hujson.Value) {
	f.dropRemarks(&v.BeforeExtra, &v.AfterExtra)
	switch content := v.Value.(type) {
	case hujson.Literal:
		if clean := f.fromValue(name, content.String()); content.Kind() == '"' && clean != content.String() {
			v.Value = hujson.String(clean)
		}
	case *hujson.Object:
		f.dropRemarks(&content.AfterExtra)
		for i := range content.Members {
			member := &content.Members[i]
			f.dropRemarks(&member.Name.BeforeExtra, &member.Name.AfterExtra)
			f.blank(member.Name.Value.(hujson.Literal).String(), &member.Value)
		}
	case *hujson.Array:
		f.dropRemarks(&content.AfterExtra)
		flag := ""
		for i := range content.Elements {
			word, _ := content.Elements[i].Value.(hujson.Literal)
			f.blank(flag, &content.Elements[i])
			if flag = ""; word.Kind() == '"' && strings.HasPrefix(word.String(), "-") &&
				!strings.Contains(word.String(), "=") {
				flag = word.String()
			}
		}
	}
}

// dropRemarks removes the comments that look like an entry with a key, commented out.
func (f keyFinder) dropRemarks(extras ...*hujson.Extra) {
	for _, extra := range extras {
		if f.remark.Match(*extra) {
			*extra = hujson.Extra("\n")
		}
	}
}

// fromValue returns a value without the key that it is or holds.
func (f keyFinder) fromValue(name, value string) string {
	value = f.known.Hide(value)
	if f.harmless.MatchString(value) || filepath.IsAbs(value) {
		return value
	}
	if f.name.MatchString(name) {
		return secret.Mark
	}
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		return f.fromAddress(value, address)
	}
	if at := f.labelled.FindStringSubmatchIndex(value); at != nil {
		return value[:at[3]] + secret.Mark
	}
	return value
}

func (f keyFinder) fromAddress(text string, address *url.URL) string {
	if _, hasPassword := address.User.Password(); hasPassword {
		start := strings.Index(text, "//") + 2
		authority, _, _ := strings.Cut(text[start:], "/")
		user, _, _ := strings.Cut(authority, ":")
		text = text[:start] + user + ":" + secret.Mark + text[start+strings.LastIndexByte(authority, '@'):]
	}
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		if name, value, _ := strings.Cut(pair, "="); value != "" && f.name.MatchString(name) {
			text = strings.Replace(text, pair, name+"="+secret.Mark, 1)
		}
	}
	return text
}
