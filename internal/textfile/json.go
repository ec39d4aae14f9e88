package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// ParseJSON reads a JSON file that a person wrote, in any encoding that Decode
// reads. Comments and trailing commas are allowed, and unknown keys ignored.
// An error names the line and the mend, and quotes no value, since it may be
// a secret.
func ParseJSON[T any](data []byte, into *T) error {
	text, err := Decode(data)
	if err != nil {
		return fmt.Errorf("%w; save it as UTF-8", err)
	}
	plain := relax([]byte(text))
	if strings.TrimSpace(string(plain)) == "" {
		return errors.New("it is empty; write at least {}")
	}
	err = json.Unmarshal(plain, into)
	line := func(offset int64) int { return 1 + strings.Count(text[:offset], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(syntax.Offset-1, 0)
		return fmt.Errorf("line %d: %s", line(at), mend(syntax.Error(), text[at:]))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the whole file"
		if mismatch.Field != "" {
			what = fmt.Sprintf("%q", mismatch.Field)
		}
		found, _, _ := strings.Cut(mismatch.Value, " ")
		return fmt.Errorf("line %d: %s has a JSON %s where %s belongs",
			line(min(mismatch.Offset, int64(len(text)))), what, found, wanted(mismatch.Type))
	}
	return err
}

// relax blanks comments and trailing commas, so that every offset stays true.
func relax(data []byte) []byte {
	comma := -1
	for i := 0; i < len(data); i++ {
		switch c := data[i]; c {
		case ' ', '\t', '\r', '\n':
			continue
		case '/':
			if n := commentLength(data[i:]); n > 0 {
				for j := range n {
					data[i+j] = ' '
				}
				continue
			}
		case ',':
			comma = i
			continue
		case '}', ']':
			if comma >= 0 {
				data[comma] = ' '
			}
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		}
		comma = -1
	}
	return data
}

func commentLength(data []byte) int {
	for i := 2; i <= len(data); i++ {
		lineEnds := i == len(data) || data[i] == '\n' || data[i] == '\r'
		if data[1] == '/' && lineEnds || data[1] == '*' && i >= 4 && string(data[i-2:i]) == "*/" {
			return i
		}
	}
	return 0
}

// mend words a syntax error; rest starts at the offending character.
func mend(problem, rest string) string {
	says := func(words string) bool { return strings.Contains(problem, words) }
	switch {
	case says("unexpected end"):
		return "the file ends early; close every quote, bracket and brace"
	case says("escape"):
		return `a backslash in a string must be doubled, as in "C:\\tools"`
	case says("in string literal"):
		return `a string is not closed on its line, or holds a tab; close it, or write \n or \t`
	case strings.IndexAny(rest, "'‘’“”") == 0:
		return `use straight double quotes (")`
	case strings.HasPrefix(rest, "```"):
		return "remove the lines with ``` around the JSON"
	case strings.HasPrefix(rest, "\u00a0"):
		return "replace the no-break space with a plain space"
	case says("after top-level"):
		return "more follows the end of the JSON; put everything inside one pair of braces"
	case says("after object key:value"), says("after array element"):
		return "a comma or a closing bracket is missing"
	case says("after object key"):
		return "a colon must follow the name"
	case says("object key"):
		return "a name in double quotes belongs here"
	}
	return "this is no JSON value; put text in double quotes, and write true, false and null in lower case"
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
	}
	return "a number"
}
