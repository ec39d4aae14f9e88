package shell

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"

	"github.com/sayso/sayso/internal/sandbox"
)

// longestRow is where a row can no longer be redrawn, and is passed on as it is.
const longestRow = 4096 // characters

// A screen turns terminal output into the text that a terminal would show:
// without colours, and with only the last state of whatever was redrawn. It
// passes on each row as it scrolls off the top. Its input must be valid UTF-8.
type screen struct {
	to     io.Writer
	height int
	parser *ansi.Parser

	rows        [][]rune
	row, column int    // of the cursor
	shown       string // the start of the top row, which peek has passed on already
	scrolled    []byte // to be passed on at the end of this write
	last        []rune // the last row that scrolled off and was not blank
}

func newScreen(to io.Writer, height int) *screen {
	s := &screen{to: to, height: height, parser: new(ansi.Parser), rows: make([][]rune, 1)}
	s.parser.SetParamsSize(parser.MaxParamsSize)
	s.parser.SetDataSize(1) // titles and links are not shown
	s.parser.SetHandler(ansi.Handler{Print: s.print, Execute: s.control, HandleCsi: s.sequence})
	return s
}

func (s *screen) Write(p []byte) (int, error) {
	for _, b := range p {
		if b == '\n' {
			s.parser.Reset() // so that a stray escape cannot swallow the rest of the output
		}
		s.parser.Advance(b)
	}
	return len(p), s.pass()
}

func (s *screen) pass() error {
	if len(s.scrolled) == 0 {
		return nil
	}
	_, err := s.to.Write(s.scrolled)
	s.scrolled = s.scrolled[:0]
	return err
}

func (s *screen) print(r rune) {
	if r == utf8.RuneError {
		r = '?'
	}
	if s.column >= longestRow {
		for s.row > 0 {
			s.scroll("\n")
		}
		s.emit("")
		s.rows[0], s.column = s.rows[0][:0], 0
	}
	row := s.rows[s.row]
	for len(row) <= s.column {
		row = append(row, ' ')
	}
	row[s.column] = r
	s.rows[s.row], s.column = row, s.column+1
}

func (s *screen) control(b byte) {
	switch b {
	case '\n':
		if isJavaNotice(s.rows[s.row]) {
			s.rows[s.row], s.column = nil, 0
			return
		}
		s.rows, s.row, s.column = s.grown(s.row+1), s.row+1, 0
		if len(s.rows) > s.height {
			s.scroll("\n")
		}
	case '\r':
		s.column = 0
	case '\b':
		s.column = max(s.column-1, 0)
	case '\t':
		s.print('\t')
	case 0:
		s.print('?')
	}
}

// sequence moves the cursor or erases. All other sequences change only how text looks.
func (s *screen) sequence(cmd ansi.Cmd, params ansi.Params) {
	if cmd.Prefix() != 0 || cmd.Intermediate() != 0 {
		return
	}
	param := func(i int) int {
		n, _, _ := params.Param(i, 0)
		return min(max(n, 0), longestRow)
	}
	n := max(param(0), 1)
	switch cmd.Final() {
	case 'A':
		s.move(s.row-n, s.column)
	case 'B':
		s.move(s.row+n, s.column)
	case 'C':
		s.move(s.row, s.column+n)
	case 'D':
		s.move(s.row, s.column-n)
	case 'E':
		s.move(s.row+n, 0)
	case 'F':
		s.move(s.row-n, 0)
	case 'G':
		s.move(s.row, n-1)
	case 'H', 'f':
		s.move(n-1, param(1)-1)
	case 'K':
		s.eraseRow(param(0))
	case 'J':
		s.eraseScreen(param(0))
	}
}

// What an erasing sequence erases. Any other number means everything.
const (
	fromCursor = 0
	toCursor   = 1
)

func (s *screen) eraseRow(part int) {
	row := s.rows[s.row]
	switch {
	case part == fromCursor:
		s.rows[s.row] = row[:min(s.column, len(row))]
	case part == toCursor && s.column+1 < len(row):
		for i := range s.column + 1 {
			row[i] = ' '
		}
	default:
		s.rows[s.row] = row[:0]
	}
}

func (s *screen) eraseScreen(part int) {
	s.eraseRow(part)
	if part != fromCursor {
		clear(s.rows[:s.row])
	}
	if part != toCursor {
		s.rows = s.rows[:s.row+1]
	}
}

func (s *screen) move(row, column int) {
	s.row, s.column = min(max(row, 0), s.height-1), min(max(column, 0), longestRow-1)
	s.rows = s.grown(s.row)
}

// grown returns the rows, with blank ones added up to that row.
func (s *screen) grown(row int) [][]rune {
	return append(s.rows, make([][]rune, max(row+1-len(s.rows), 0))...)
}

// scroll passes on the top row and drops it.
func (s *screen) scroll(ending string) {
	s.emit(ending)
	if !blank(s.rows[0]) {
		s.last = s.rows[0]
	}
	s.rows, s.row = s.rows[1:], s.row-1
}

// emit passes on what is new in the top row. If the row was redrawn since a peek, it comes again on a new line.
func (s *screen) emit(ending string) {
	rest, extended := strings.CutPrefix(string(s.rows[0]), s.shown)
	if !extended {
		s.scrolled = append(s.scrolled, '\n')
	}
	s.scrolled, s.shown = append(append(s.scrolled, rest...), ending...), ""
}

// peek passes on the top row though it may still change, for someone who reads along.
func (s *screen) peek() error {
	s.emit("")
	s.shown = string(s.rows[0])
	return s.pass()
}

// flush passes on all that is on the screen. Nothing may be written afterwards.
func (s *screen) flush() error {
	for len(s.rows) > s.row+1 && blank(s.rows[len(s.rows)-1]) {
		s.rows = s.rows[:len(s.rows)-1]
	}
	for len(s.rows) > 1 {
		s.scroll("\n")
	}
	s.emit("")
	return s.pass()
}

// latest returns the lowest row that is not blank.
func (s *screen) latest() string {
	for _, row := range slices.Backward(s.rows) {
		if !blank(row) {
			return string(row)
		}
	}
	return string(s.last)
}

// isJavaNotice recognises the line with which every JVM repeats the options that the sandbox gave it.
func isJavaNotice(row []rune) bool {
	const start = "Picked up JAVA_TOOL_OPTIONS: "
	return len(row) > len(start) && row[0] == 'P' &&
		strings.HasPrefix(string(row), start) && sandbox.InTemp(string(row))
}

func blank(row []rune) bool {
	return !slices.ContainsFunc(row, func(r rune) bool { return r != ' ' && r != '\t' })
}
