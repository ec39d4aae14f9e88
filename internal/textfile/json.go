package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/sayso/sayso/internal/clip"
)

// A JSONError is a fault in a JSON file. It quotes no value, since that may be a secret.
type JSONError struct {
	Line    int
	Problem string
}

func (e *JSONError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// ParseJSON reads a JSON file that a person wrote, in any encoding that
// Decode reads. Comments and trailing commas are allowed, and unknown keys ignored.
func ParseJSON[T any](data []byte, into *T) error { return parseJSON(data, into, json.Unmarshal) }

// ParseStrictJSON is ParseJSON, but refuses a key for which T has no field.
func ParseStrictJSON[T any](data []byte, into *T) error {
	return parseJSON(data, into, UnmarshalStrict)
}

// UnmarshalStrict is json.Unmarshal, but refuses a key for which there is no field.
func UnmarshalStrict(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func parseJSON(data []byte, into any, unmarshal func([]byte, any) error) error {
	text, err := Decode(data)
	if err != nil {
		return fmt.Errorf("%w; save it as UTF-8", err)
	}
	// To hujson, only a line feed ends a comment, even the last, and no comment may hold a Unicode line separator.
	text = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`).Replace(UnixLineEnds(text)) + "\n"
	// This blanks comments and spare commas, so every offset stays true.
	plain, err := hujson.Standardize([]byte(text))
	if err != nil {
		return explainSyntax(err, text)
	}
	if err := unmarshal(plain, into); err != nil {
		return explainContent(err, string(plain))
	}
	return nil
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// explainContent gives an error of encoding/json its line, and words that a person can act on.
func explainContent(err error, text string) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the whole file"
		if mismatch.Field != "" {
			what = fmt.Sprintf("%q", mismatch.Field)
		}
		found, _, _ := strings.Cut(mismatch.Value, " ")
		problem := fmt.Sprintf("%s has a JSON %s where %s belongs", what, found, wanted(mismatch.Type))
		return &JSONError{lineAt(text, int(mismatch.Offset)), problem}
	}
	var key string
	if _, other := fmt.Sscanf(err.Error(), "json: unknown field %q", &key); other != nil {
		return err
	}
	problem := fmt.Sprintf("unknown key %q; check its spelling, and that it is in the right object", clip.Line(key, 40))
	// The decoder does not say where the key is, and the same word may be a proper key elsewhere.
	places := regexp.MustCompile(regexp.QuoteMeta(strconv.Quote(key))+`\s*:`).FindAllStringIndex(text, -1)
	if len(places) == 0 {
		return errors.New(problem)
	}
	if len(places) > 1 {
		problem = "here or further down is the " + problem
	}
	return &JSONError{lineAt(text, places[0][0]), problem}
}

// explainSyntax rewords an error of hujson, which gives its place only in words, and may quote a secret.
func explainSyntax(err error, text string) error {
	if _, err := hujson.Parse([]byte(text + "{}")); err == nil {
		return errors.New("it is empty; write at least {}")
	}
	line, column := 1, 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
	rest := strings.SplitN(text, "\n", line)[line-1]
	problem := cmp.Or(errors.Unwrap(err), err).Error()
	if strings.HasPrefix(problem, "parsing string") {
		line = lineAt(text, strings.LastIndexByte(text, '"')) // where it opened, rather than the end of the file
	} else if column > len(rest) {
		line = lineAt(text, len(text)-1)
	}
	return &JSONError{line, mend(problem, rest[min(column-1, len(rest)):])}
}

// mend words a syntax error; rest starts at the offending character.
func mend(problem, rest string) string {
	says := func(words string) bool { return strings.Contains(problem, words) }
	badString := strings.HasPrefix(problem, `invalid literal: "`)
	switch {
	case badString && strings.ContainsAny(problem, "\n\t"), strings.HasPrefix(problem, "parsing string"):
		return `a string is not closed on its line, or holds a tab; close it, or write \n or \t`
	case badString:
		return `a backslash in a string must be doubled, as in "C:\\tools"`
	case says("unexpected EOF"):
		return "the file ends early; close every quote, bracket and brace"
	case strings.IndexAny(rest, "'‘’“”") == 0:
		return `use straight double quotes (")`
	case strings.HasPrefix(rest, "```"):
		return "remove the lines with ``` around the JSON"
	case strings.HasPrefix(rest, "\u00a0"):
		return "replace the no-break space with a plain space"
	case strings.HasPrefix(rest, ",") && says("at start of value"):
		return "nothing stands before this comma; remove it, or add the value"
	case says("after top-level"):
		return "more follows the end of the JSON; put everything inside one pair of braces"
	case says("after object value"), says("after array value"):
		return "a comma or a closing bracket is missing"
	case says("after object name"):
		return "a colon must follow the name"
	}
	return "this is no JSON value or name; " +
		"put text and names in double quotes, and write true, false and null in lower case"
}

func wanted(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in double quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list in [ ]"
	case reflect.Struct, reflect.Map:
		return "an object in { }"
	case reflect.Float32, reflect.Float64:
		return "a number"
	}
	return "a whole number, without a point,"
}
