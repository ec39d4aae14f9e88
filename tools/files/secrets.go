package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/diff"
	"github.com/sayso/sayso/internal/secret"
)

var errHiddenKey = errors.New("it holds a key that you see as " + secret.Mark +
	", and this would change or lose that key; " +
	"use edit_file on the text before or after it, or a command if the key is meant to go")

// A masked text is a file's text together with what the model sees of it.
type masked struct {
	text, shown string
	keys        []secret.Span // in text
	marks       []int         // where each key's mark starts in shown
}

func mask(secrets secret.Set, text string) masked { return maskSpans(text, secrets.Find(text)) }

func maskSpans(text string, keys []secret.Span) masked {
	m := masked{text: text, shown: substitute(text, keys, func(string) string { return secret.Mark }), keys: keys}
	shorter := 0
	for _, key := range keys {
		m.marks = append(m.marks, key.Start-shorter)
		shorter += key.End - key.Start - len(secret.Mark)
	}
	return m
}

// substitute puts a name in the place of each key.
func substitute(text string, keys []secret.Span, name func(key string) string) string {
	var b strings.Builder
	at := 0
	for _, key := range keys {
		b.WriteString(text[at:key.Start])
		b.WriteString(name(text[key.Start:key.End]))
		at = key.End
	}
	return b.String() + text[at:]
}

// locate gives the place in text of a place in shown, and the number of keys before it.
func (m masked) locate(at int) (place, keys int, err error) {
	if keys, _ = slices.BinarySearch(m.marks, at); keys == 0 {
		return at, 0, nil
	}
	past := at - m.marks[keys-1] - len(secret.Mark)
	if past < 0 {
		return 0, 0, errHiddenKey // the place is inside a mark
	}
	return m.keys[keys-1].End + past, keys, nil
}

// part gives shown[start:end] as a text of its own, and where it starts in text.
func (m masked) part(start, end int) (part masked, from int, err error) {
	from, first, startErr := m.locate(start)
	to, last, endErr := m.locate(end)
	if startErr != nil || endErr != nil {
		return masked{}, 0, errHiddenKey
	}
	var keys []secret.Span
	for _, key := range m.keys[first:last] {
		keys = append(keys, secret.Span{Start: key.Start - from, End: key.End - from})
	}
	return maskSpans(m.text[from:to], keys), from, nil
}

// replace makes replacements that were found in shown, and returns the real text.
func (m masked) replace(ctx context.Context, places []replacement) (string, error) {
	var b strings.Builder
	at := 0
	for _, place := range places {
		old, from, err := m.part(place.start, place.end)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return "", err
		}
		text, err := old.reveal(place.text)
		if err != nil {
			return "", err
		}
		b.WriteString(m.text[at:from])
		b.WriteString(text)
		at = from + len(old.text)
	}
	return b.String() + m.text[at:], nil
}

// reveal puts the keys back into text, which the model wrote to replace m. A key
// goes only into a line that is as it was, so that it cannot land in another's
// place. It fails if a key would be lost, or a mark is left that may be meant as one.
func (m masked) reveal(text string) (string, error) {
	if len(m.keys) == 0 {
		return text, nil
	}
	originals, at := map[string]string{}, 0
	for line := range strings.Lines(m.shown) {
		if strings.Contains(line, secret.Mark) {
			part, _, _ := m.part(at, at+len(line)) // no line ends inside a mark
			shown, original := strings.TrimSpace(line), strings.TrimSpace(part.text)
			if other, seen := originals[shown]; seen && other != original {
				return "", errHiddenKey // two lines look the same, with different keys
			}
			originals[shown] = original
		}
		at += len(line)
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		if shown := strings.TrimSpace(line); strings.Contains(shown, secret.Mark) {
			original, ok := originals[shown]
			if !ok {
				return "", errHiddenKey
			}
			line = strings.Replace(line, shown, original, 1)
		}
		b.WriteString(line)
	}
	for key := range m.distinctKeys() {
		if !strings.Contains(b.String(), key) {
			return "", errHiddenKey
		}
	}
	return b.String(), nil
}

func (m masked) distinctKeys() map[string]bool {
	keys := map[string]bool{}
	for _, key := range m.keys {
		keys[m.text[key.Start:key.End]] = true
	}
	return keys
}

// markRemark warns a model that may have meant to copy a key from elsewhere.
func markRemark(before, after string) string {
	if strings.Count(after, secret.Mark) > strings.Count(before, secret.Mark) {
		return " Where you wrote " + secret.Mark + ", the file has that word and not a key."
	}
	return ""
}

// preview is the diff for a card. Keys are hidden before the lines are compared,
// each under a number of its own, so that texts that differ never look the same.
func (w workspace) preview(ctx context.Context, oldLabel, newLabel, before, after string) string {
	names, n := map[string]string{}, 0
	name := func(key string) string {
		for names[key] == "" && ctx.Err() == nil {
			n++
			name := fmt.Sprintf("[secret %d]", n)
			if !strings.Contains(before, name) && !strings.Contains(after, name) {
				names[key] = name
			}
		}
		return names[key]
	}
	hide := func(text string) string { return substitute(text, w.env.Secrets.Find(text), name) }
	return diff.Unified(ctx, oldLabel, newLabel, hide(before), hide(after))
}
