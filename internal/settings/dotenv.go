package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/sayso/sayso/internal/textfile"
)

const maxDotEnv = 1 << 20

// readDotEnv adds the file's variables to those that are not set yet.
func (s Settings) readDotEnv() (problems []error) {
	if info, err := os.Stat(s.DotEnv); errors.Is(err, os.ErrNotExist) || err == nil && info.IsDir() {
		return nil // a folder of that name is a Python environment, or a mount with no source
	}
	text, _, err := readText(s.DotEnv)
	if err != nil {
		return []error{err}
	}
	inFile := map[string]string{}
	lookup := func(name string) string { return cmp.Or(s.Getenv(name), inFile[fold(name)]) }
	for _, st := range statements(splitLines(text)) {
		value, err := st.value(lookup)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s, line %d: %w", s.DotEnv, st.first+1, err))
		} else if value != "" {
			inFile[fold(st.name)] = value
		}
	}
	for name, value := range inFile {
		s.variables[name] = cmp.Or(s.variables[name], value)
	}
	return problems
}

func readText(path string) (string, textfile.Encoding, error) {
	data, err := textfile.Read(os.OpenFile, path, maxDotEnv)
	text, encoding, decodeErr := textfile.Detect(data)
	if err = cmp.Or(err, decodeErr); err != nil {
		err = fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, encoding, err
}

func splitLines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

// A statement is one NAME=value. They go to godotenv one by one, because it
// stops at the first fault and quotes the rest of the file, secrets and all.
type statement struct {
	first, last int // its lines, from 0
	name        string
	raw         string // the value with its quotes, without a comment
	err         error
}

func statements(lines []string) (all []statement) {
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(strings.Trim(lines[i], "\uFEFF\u200B\x1a"))
		if line == "" || line[0] == '#' {
			continue
		}
		st := statement{first: i, last: i}
		left, right, found := strings.Cut(line, "=")
		names := strings.Fields(left)
		if len(names) == 2 && (names[0] == "export" || strings.EqualFold(names[0], "set")) {
			names = names[1:]
		}
		if !found || len(names) != 1 || !isName(names[0]) {
			st.err = errors.New("write NAME=value, or start the line with # to make it a comment")
		} else {
			st.name = names[0]
			st.cutValue(right, lines[i+1:])
		}
		all, i = append(all, st), st.last
	}
	return all
}

func isName(s string) bool {
	return s != "" && strings.Trim(strings.ToUpper(s), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.") == ""
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// cutValue finds where the value ends; in quotes it may run on into the following lines.
func (st *statement) cutValue(text string, following []string) {
	value := strings.TrimSpace(text)
	if strings.IndexAny(value, "“”„‘’") == 0 {
		st.err = fmt.Errorf(`%s has curly quotes; use straight ones (") or none`, st.name)
		return
	}
	if value == "" || !isQuote(value[0]) {
		text, _, _ = strings.Cut(text, " #")
		text, _, _ = strings.Cut(text, "\t#")
		st.raw = strings.TrimSpace(text)
		return
	}
	value = strings.Join(append([]string{value}, following[:min(len(following), 200)]...), "\n")
	for i, escapes := 1, hasEscapes(value); i < len(value); i++ {
		if value[i] == '\\' && escapes {
			i++
		} else if value[i] == value[0] {
			after, _, _ := strings.Cut(value[i+1:], "\n")
			if after = strings.TrimSpace(after); after != "" && after[0] != '#' {
				break
			}
			st.raw = value[:i+1]
			st.last += strings.Count(st.raw, "\n")
			return
		}
	}
	st.err = fmt.Errorf("%s has a quote that does not close at the end of its value; put one pair around the whole value", st.name)
}

// hasEscapes is true in double quotes, except for a path such as "C:\new".
func hasEscapes(raw string) bool {
	windowsPath := len(raw) > 4 && raw[2:4] == `:\` && raw[4] != '\\'
	return strings.HasPrefix(raw, `"`) && !windowsPath
}

// value unquotes the statement. Only ${NAME} is expanded, outside single quotes.
func (st statement) value(lookup func(string) string) (string, error) {
	if st.err != nil {
		return "", st.err
	}
	// godotenv would swallow the $ and \ of passwords and paths, so they pass it in
	// disguise. Text holds no NUL.
	const dollar, backslash, quote, hash, reference = "\x00d", "\x00b", "\x00q", "\x00h", "\x00r"
	disguises := []string{"${", reference, "$", dollar, `\`, backslash, "#", hash}
	if hasEscapes(st.raw) {
		disguises = append([]string{`\\`, backslash, `\"`, quote, `\$`, dollar, `\n`, `\n`, `\r`, `\r`}, disguises...)
	} else if strings.HasPrefix(st.raw, "'") {
		disguises = disguises[2:]
	}
	parsed, err := godotenv.Unmarshal("V=" + strings.NewReplacer(disguises...).Replace(st.raw))
	if err != nil {
		return "", fmt.Errorf("%s cannot be read; put its value in single quotes", st.name)
	}
	parts := strings.Split(strings.NewReplacer(dollar, "$", backslash, `\`, quote, `"`, hash, "#").Replace(parsed["V"]), reference)
	for i := 1; i < len(parts); i++ {
		inner, rest, closed := strings.Cut(parts[i], "}")
		name, fallback, hasFallback := strings.Cut(inner, ":-")
		if !closed || lookup(name) == "" && !hasFallback {
			return "", fmt.Errorf("%s uses a ${…} that is not set; set it above, or put the value in single quotes to take it as written", st.name)
		}
		parts[i] = cmp.Or(lookup(name), fallback) + rest
	}
	return strings.TrimSpace(strings.Join(parts, "")), nil
}

// Write sets variables in the .env file at path, and keeps all else in it.
// The file is replaced atomically, readable by its owner alone.
func Write(path string, values map[string]string) error {
	path = textfile.FollowLinks(path)
	text, encoding, err := readText(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	lines := splitLines(text)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	missing := maps.Clone(values)
	for _, st := range slices.Backward(statements(lines)) {
		if value, ok := values[st.name]; ok {
			line := assignment(st.name, value)
			if strings.HasPrefix(lines[st.first], "export ") {
				line = "export " + line
			}
			lines = slices.Replace(lines, st.first, st.last+1, line)
			delete(missing, st.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		lines = append(lines, assignment(name, values[name]))
	}
	end := "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	data, err := encoding.Encode(strings.Join(lines, end) + end)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; save it as UTF-8", path, err)
	}
	return textfile.Save(path, data)
}

func assignment(name, value string) string {
	switch _, plain := token(value); {
	case plain && !strings.ContainsAny(value, "#$'\\`&;|<>()"):
		return name + "=" + value
	case !strings.ContainsAny(value, "'\r\n"):
		return name + "='" + value + "'"
	}
	return name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "\n", `\n`, "\r", `\r`).Replace(value) + `"`
}
