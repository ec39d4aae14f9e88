package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

const (
	maxLine       = maxText // a file is searched up to its first line that is longer
	maxSearchTime = 30 * time.Second
	headSize      = 8 << 10 // the start of a file, which tells whether it is text
	// maxEffort is the most work, in bytes of text times steps of pattern, that is done without a way to cancel it.
	maxEffort = 5 << 20
)

var (
	errSearchTime = errors.New("the search took too long")
	errEnough     = errors.New("enough has been found")
	errLongLine   = errors.New("a line is too long")
)

type grepArgs struct {
	Pattern string `json:"pattern" jsonschema:"RE2; (?i) ignores case"`
	Path    string `json:"path,omitempty"`
	Glob    string `json:"glob,omitempty"`
}

func (a grepArgs) path() string { return a.Path }

func grep(ctx context.Context, w workspace, name string, args grepArgs) (result tools.Result, err error) {
	m, err := newMatcher(args.Pattern)
	if err != nil {
		return result, fmt.Errorf("%w; put a backslash before punctuation that is meant literally", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxSearchTime, errSearchTime)
	defer cancel()
	found := findings{most: maxMatches}
	err = w.walk(ctx, name, args.Glob, true, &found, func(name string, d fs.DirEntry) {
		if !d.Type().IsRegular() {
			return
		}
		guessed, err := w.eachLine(name, func(number int, line string) error {
			if at := m.find(ctx, line); at >= 0 {
				found.add(fmt.Sprintf("%s:%d:%s", w.label(name), number, around(line, at)))
				result.Outside = result.Outside || inInbox(name)
			}
			if found.cut {
				return errEnough
			}
			return context.Cause(ctx)
		})
		if err != nil && !found.cut && ctx.Err() == nil {
			found.skipped++
		}
		// Such a pattern misses its text where the guess is wrong.
		if guessed && utf8.RuneCountInString(args.Pattern) != len(args.Pattern) {
			found.guessed++
		}
	})
	if err = cmp.Or(err, context.Cause(ctx)); errors.Is(err, errSearchTime) {
		found.cut, err = true, nil
	}
	result.Text = found.text("(no matches)")
	return result, err
}

// eachLine streams the lines of a text file to do, without their ends. Secrets
// are hidden first, so that neither a cut line nor a pattern can give one away.
// It reports whether it met a line that is not UTF-8.
func (w workspace) eachLine(name string, do func(number int, line string) error) (guessed bool, err error) {
	f, _, err := textfile.Open(w.OpenFile, name)
	if err != nil {
		return false, err
	}
	defer f.Close()
	content := bufio.NewReaderSize(f, headSize)
	head, _ := content.Peek(headSize) // an error comes again in the copy
	if _, _, err := textfile.DecodeAs(head, "utf-8"); err != nil || bytes.HasPrefix(head, []byte("%PDF-")) {
		return false, textfile.ErrBinary
	}
	var (
		number   int
		encoding textfile.Encoding
	)
	lines := lineWriter{do: func(raw []byte) error {
		line := string(bytes.TrimRight(raw, "\r"))
		if !utf8.ValidString(line) {
			if !guessed { // One line says too little, and read_file goes by the whole file too.
				whole, _ := io.ReadAll(io.NewSectionReader(f, 0, maxText))
				_, encoding, _ = textfile.Detect(whole)
				guessed = true
			}
			line, _, _ = textfile.DecodeAs([]byte(line), encoding.String())
			line = w.env.Secrets.Hide(strings.ToValidUTF8(line, "\uFFFD"))
		}
		number++
		return do(number, line)
	}}
	hidden := w.env.Secrets.Writer(&lines)
	if _, err = io.Copy(hidden, transform.NewReader(content, unicode.BOMOverride(transform.Nop))); err == nil {
		err = hidden.Flush()
	}
	if err == nil && len(lines.line) > 0 {
		err = lines.do(lines.line)
	}
	return guessed, err
}

// A lineWriter hands each whole line that is written to it to do.
type lineWriter struct {
	do   func(line []byte) error
	line []byte // the start of a line that has not ended yet
}

func (l *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		if l.line = append(l.line, piece...); len(l.line) > maxLine {
			return 0, errLongLine
		}
		if !ended {
			break
		}
		if err := l.do(l.line); err != nil {
			return 0, err
		}
		l.line = l.line[:0]
	}
	return len(p), nil
}

// A matcher is a regular expression whose search can be cancelled.
type matcher struct {
	pattern *regexp.Regexp
	steps   int
}

func newMatcher(expression string) (matcher, error) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return matcher{}, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return matcher{}, err
	}
	pattern, err := regexp.Compile(expression)
	return matcher{pattern, len(program.Inst)}, err
}

// find gives where the first match in line starts, or -1.
func (m matcher) find(ctx context.Context, line string) int {
	var match []int
	if len(line) < maxEffort/m.steps {
		match = m.pattern.FindStringIndex(line)
	} else { // slower, but it can be made to end
		match = m.pattern.FindReaderIndex(runesUntil{ctx.Err, strings.NewReader(line)})
	}
	if match == nil || ctx.Err() != nil {
		return -1
	}
	return match[0]
}

// runesUntil reads text until ended gives an error.
type runesUntil struct {
	ended func() error
	text  io.RuneReader
}

func (r runesUntil) ReadRune() (rune, int, error) {
	if err := r.ended(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}

// around shortens a long line to the part near offset at.
func around(line string, at int) string {
	if len(line) <= 300 {
		return line
	}
	before, after := clip.Tail(line[:at], 100), clip.Head(line[at:], 200)
	if len(before) < at {
		before = "…" + before
	}
	if at+len(after) < len(line) {
		after += "…"
	}
	return before + after
}
