package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
)

const (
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
// A file that cannot be printed is saved, if there is a folder for that.
func (t *Terminal) Send(ctx context.Context, to bridge.Address, m bridge.Message) (string, error) {
	id := t.newID()
	return id, t.Edit(ctx, to, id, m)
}

// Edit prints m anew. Of a settled card, and of an answer that was drafted, it prints only what is new.
func (t *Terminal) Edit(_ context.Context, _ bridge.Address, id string, m bridge.Message) error {
	file, err := t.showFile(m.File)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	text, buttons := plain(m.Text), buttonsOf(m)
	card, wasCard := t.cards[id]
	switch {
	case m.Progress:
		t.working = id
		return t.showProgress(text)
	case len(buttons) > 0:
	case wasCard:
		text = newLines(text, card)
	default:
		text = t.beyondDraft(text)
	}
	t.draft, t.progress, t.progressAt = "", "", time.Time{}
	uncovered := t.forget(id)
	if isCard(m) {
		t.cards[id] = text
	}
	var out []string
	if text != "" {
		out = append(out, t.paintDiff(text, hasDiff(m.Text)))
	}
	if file != "" {
		out = append(out, file)
	}
	if len(buttons) > 0 {
		t.openMenu(menu{id: id, text: text, buttons: buttons}, isCard(m))
		out = append(out, t.choices(buttons))
	} else if uncovered {
		out = append(out, t.reminder())
	}
	return t.print(strings.Join(out, "\n"))
}

// Draft prints an answer paragraph by paragraph, for a person to watch. The
// last one waits, as its marks may be open, and nothing printed can be taken back.
func (t *Terminal) Draft(_ context.Context, _ bridge.Address, markdown string) error {
	if !t.watched {
		return errors.ErrUnsupported
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimRight(plain(markdown[:max(strings.LastIndex(markdown, "\n\n"), 0)]), "\n")
	if text == "" {
		return nil
	}
	fresh := t.beyondDraft(text)
	t.draft = text
	return t.print(t.paintDiff(fresh, hasDiff(markdown)))
}

// beyondDraft is text without the paragraphs that have been printed, if it starts with those.
func (t *Terminal) beyondDraft(text string) string {
	if rest, ok := strings.CutPrefix(text+"\n", t.draft+"\n"); ok && t.draft != "" {
		return strings.Trim(rest, "\n")
	}
	return text
}

func plain(markdown string) string { return markup.Printable(markup.Plain(markdown)) }

func hasDiff(markdown string) bool { return strings.Contains(markdown, "```diff\n") }

// Delete takes a message's choices away. What was printed stays.
func (t *Terminal) Delete(_ context.Context, _ bridge.Address, id string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.forget(id) {
		return t.print(t.reminder())
	}
	return nil
}

// Acknowledge prints the note, if there is one.
func (t *Terminal) Acknowledge(_ context.Context, _ bridge.Event, note string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.print(t.paint(dim, markup.Printable(note)))
}

// hint prints a line that only a person needs.
func (t *Terminal) hint(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.typed && t.watched {
		_, _ = io.WriteString(t.out, t.paint(dim, text)+"\n") // the next message meets the same failure
	}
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
		label := markup.Printable(clip.OneLine(b.Label))
		lines = append(lines, "  "+t.paint(bold, fmt.Sprintf("[%d]", i+1))+" "+t.paint(look, label))
	}
	if t.typed {
		lines = append(lines, t.paint(dim, "Type a number to choose."))
	}
	return strings.Join(lines, "\n")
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
