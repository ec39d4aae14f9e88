package terminal

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

const (
	maxShownFile  = 256 << 10 // bytes
	progressEvery = 3 * time.Second
	lineWidth     = 100 // characters in a one-line reminder of a message
)

// The terminal's codes for each look.
const (
	bold  = "1"
	dim   = "2"
	red   = "31"
	green = "32"
)

// Send prints m, with its buttons as numbered choices.
func (t *Terminal) Send(ctx context.Context, to bridge.Address, m bridge.Message) (string, error) {
	id := t.newID()
	return id, t.Edit(ctx, to, id, m)
}

// Edit prints m anew. Of a message that only loses its buttons, as a settled
// card does, it prints just the lines that are new.
func (t *Terminal) Edit(_ context.Context, _ bridge.Address, id string, m bridge.Message) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := markup.Visible(markup.Plain(m.Text))
	if isProgress(m) {
		return t.showProgress(text)
	}
	before, uncovered := t.closeMenu(id)
	buttons := buttonsOf(m)
	if len(buttons) == 0 {
		text = newLines(text, before.text)
	}
	var out []string
	if text != "" {
		out = append(out, t.paintDiff(text, strings.Contains(m.Text, "```diff\n")))
	}
	if m.File != nil {
		out = append(out, t.file(m.File.Name, m.File.Data))
	}
	if len(buttons) > 0 {
		t.openMenu(menu{id, text, buttons})
		out = append(out, t.choices(buttons))
	} else if uncovered {
		out = append(out, t.reminder())
	}
	return t.print(strings.Join(out, "\n"))
}

// Delete takes a message's choices away. What was printed stays.
func (t *Terminal) Delete(_ context.Context, _ bridge.Address, id string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, uncovered := t.closeMenu(id); uncovered {
		return t.print(t.reminder())
	}
	return nil
}

// Acknowledge prints the note, if there is one.
func (t *Terminal) Acknowledge(_ context.Context, _ bridge.Event, note string) error {
	return t.remark(note)
}

func (t *Terminal) remark(text string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.print(t.paint(dim, markup.Visible(text)))
}

// showProgress prints a line now and then, and only for a person to watch.
func (t *Terminal) showProgress(text string) error {
	line := clip.Line(text, lineWidth)
	if !t.watched || line == t.progress || time.Since(t.progressAt) < progressEvery {
		return nil
	}
	t.progress, t.progressAt = line, time.Now()
	_, err := io.WriteString(t.out, t.paint(dim, line)+"\n")
	return err
}

func newLines(text, before string) string {
	if before == "" {
		return text
	}
	old := map[string]bool{}
	for line := range strings.SplitSeq(before, "\n") {
		old[line] = true
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return old[line] })
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// reminder shows the newest menu again, when the numbers have come to mean its choices.
func (t *Terminal) reminder() string {
	newest := t.menus[len(t.menus)-1]
	title, _, _ := strings.Cut(newest.text, "\n")
	return t.paint(dim, "Still open: ") + clip.Line(title, lineWidth) + "\n" + t.choices(newest.buttons)
}

func (t *Terminal) choices(buttons []bridge.Button) string {
	var lines []string
	for i, b := range buttons {
		look := map[bridge.Style]string{bridge.Positive: green, bridge.Negative: red}[b.Style]
		label := markup.Visible(strings.Join(strings.Fields(b.Label), " "))
		lines = append(lines, "  "+t.paint(bold, fmt.Sprintf("[%d]", i+1))+" "+t.paint(look, label))
	}
	return strings.Join(lines, "\n")
}

func (t *Terminal) file(name string, data []byte) string {
	title := t.paint(bold, fmt.Sprintf("File: %s (%s)", markup.Visible(clip.Line(name, lineWidth)), clip.Size(int64(len(data)))))
	switch {
	case len(data) == 0 || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return title
	case len(data) > maxShownFile:
		return title + ", too long to show here"
	}
	text := markup.Visible(strings.TrimSuffix(string(data), "\n"))
	return title + "\n" + t.paintDiff(text, strings.HasSuffix(name, ".diff") || strings.HasSuffix(name, ".patch"))
}

func (t *Terminal) paintDiff(text string, isDiff bool) string {
	if !isDiff {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "+") {
			lines[i] = t.paint(green, line)
		} else if strings.HasPrefix(line, "-") {
			lines[i] = t.paint(red, line)
		}
	}
	return strings.Join(lines, "\n")
}

func (t *Terminal) paint(look, text string) string {
	if !t.colour || look == "" || text == "" {
		return text
	}
	return "\x1b[" + look + "m" + text + "\x1b[0m"
}

// print writes one message. Output that fails, such as a closed pipe, does not come back.
func (t *Terminal) print(text string) error {
	if text == "" {
		return nil
	}
	if t.watched {
		text += "\n"
	}
	if _, err := io.WriteString(t.out, text+"\n"); err != nil {
		return fmt.Errorf("%w: %w", bridge.ErrRefused, err)
	}
	return nil
}
