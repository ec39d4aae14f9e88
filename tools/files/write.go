package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

const nowhere = "/dev/null" // a diff's name for a file that does not exist

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (a writeArgs) path() string { return a.Path }

func planWrite(w workspace, args writeArgs) (change, error) {
	c, err := w.plainFile("Overwrite", args.Path)
	if err != nil {
		return c, err
	}
	old, encoding, isText := c.before.text()
	text := args.Content
	if allCRLF(old) {
		text = toCRLF(text)
	}
	data, err := encoding.Encode(text)
	if err != nil {
		data, c.detail = []byte(text), "# The file's encoding becomes UTF-8.\n"
	}
	oldLabel := label(c.name)
	if c.before.sum == "" {
		c.action, oldLabel = "Create", nowhere
	} else if !isText {
		c.detail = fmt.Sprintf("# Replaces all %s of a file that is binary or too large to show.\n", clip.Size(c.before.entries[0].size))
	}
	c.detail += cmp.Or(diff(oldLabel, label(c.name), old, text), "# The file will be empty.\n")
	c.report = fmt.Sprintf("Wrote %s (%s).", label(c.name), clip.Size(int64(len(data))))
	return w.filledWith(c, data)
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old_string" jsonschema:"exact text, unique unless replace_all"`
	New  string `json:"new_string"`
	All  bool   `json:"replace_all,omitempty"`
}

func (a editArgs) path() string { return a.Path }

func planEdit(w workspace, args editArgs) (change, error) {
	c, err := w.plainFile("Edit", args.Path)
	if err != nil {
		return c, err
	}
	old, encoding, isText := c.before.text()
	from, to := args.Old, args.New
	if allCRLF(old) || !strings.Contains(old, from) {
		from, to = toCRLF(from), toCRLF(to)
	}
	n := strings.Count(old, from)
	switch {
	case c.before.sum == "":
		return c, fmt.Errorf("%w; write_file creates one", fs.ErrNotExist)
	case !isText:
		return c, fmt.Errorf("it is binary or over %s; change it with a command", clip.Size(maxKept))
	case from == "":
		return c, errors.New("old_string is empty; to add text, replace a neighbouring line with itself and the addition")
	case n == 0:
		return c, errors.New("old_string is not in it; read the file and copy the passage exactly, with its spaces and tabs")
	case !args.All && strings.Index(old, from) != strings.LastIndex(old, from):
		return c, errors.New("old_string occurs more than once; add the lines around it, or set replace_all")
	case len(old)+n*(len(to)-len(from)) > maxKept:
		return c, errTooLarge()
	}
	text := strings.ReplaceAll(old, from, to)
	data, err := encoding.Encode(text)
	if err != nil {
		return c, fmt.Errorf("%w; leave that out, or replace the whole file with write_file", err)
	}
	c.detail = diff(label(c.name), label(c.name), old, text)
	c.report = fmt.Sprintf("Edited %s.", label(c.name))
	if n > 1 {
		c.report = fmt.Sprintf("Edited %s in %d places.", label(c.name), n)
	}
	return w.filledWith(c, data)
}

func errTooLarge() error {
	return fmt.Errorf("it would be over %s; make it with a command", clip.Size(maxKept))
}

// plainFile starts a change to the file that p leads to, which need not exist.
func (w workspace) plainFile(action, p string) (c change, err error) {
	c.action = action
	if c.name, err = w.resolve(p); err != nil {
		return c, err
	}
	switch info, err := w.Lstat(c.name); {
	case strings.HasSuffix(p, "/") || err == nil && info.IsDir():
		return c, errors.New("it is a folder; name a file in it")
	case err == nil && !info.Mode().IsRegular():
		return c, errors.New("it is a broken link, a pipe or a device, not a file")
	}
	c.before, err = w.snapshot(c.name)
	return c, err
}

// filledWith completes a change that gives a file this content.
func (w workspace) filledWith(c change, data []byte) (change, error) {
	if len(data) > maxKept {
		return c, errTooLarge()
	}
	if c.before.sum != "" && !c.before.partial && bytes.Equal(c.before.entries[0].Data, data) {
		c.detail, c.report = "", label(c.name)+" already has this content."
		if old, _, _ := c.before.text(); allCRLF(old) {
			c.report += " File tools keep its CRLF line ends; a command can change those."
		}
		return c, nil
	}
	if c.before.sum != "" && c.before.mode()&0o200 == 0 {
		c.detail = "# The file is marked read-only.\n" + c.detail
	}
	c.apply = func() error { return w.put(c.name, entry{Mode: c.before.mode(), Data: data}) }
	return c, nil
}

// text gives the content of a snapshot that is one text file.
func (s snapshot) text() (string, textfile.Encoding, bool) {
	if s.sum == "" || s.partial || !s.entries[0].Mode.IsRegular() {
		return "", textfile.Encoding{}, false
	}
	text, encoding, err := textfile.Detect(s.entries[0].Data)
	return text, encoding, err == nil
}

func allCRLF(text string) bool {
	n := strings.Count(text, "\r\n")
	return n > 0 && n == strings.Count(text, "\n")
}

func toLF(text string) string   { return strings.ReplaceAll(text, "\r\n", "\n") }
func toCRLF(text string) string { return strings.ReplaceAll(toLF(text), "\n", "\r\n") }

// diff is a unified diff. Carriage returns that end every line on both sides are noise, and are left out.
func diff(oldLabel, newLabel, before, after string) string {
	if allCRLF(before) && toCRLF(after) == after {
		before, after = toLF(before), toLF(after)
	}
	edits := lineEdits(before, after, 20)
	text, _ := udiff.ToUnified(oldLabel, newLabel, before, edits, udiff.DefaultContextLines) // fails only on edits that overlap
	return strings.ToValidUTF8(text, "\uFFFD")
}

// lineEdits takes up what is left when the library, after some dozens of
// changes, gives up and calls all between them replaced.
func lineEdits(before, after string, rounds int) (edits []udiff.Edit) {
	for _, e := range udiff.Lines(before, after) {
		old := before[e.Start:e.End]
		if rounds == 0 || old == before || old == "" || e.New == "" {
			edits = append(edits, e)
			continue
		}
		for _, inner := range lineEdits(old, e.New, rounds-1) {
			edits = append(edits, udiff.Edit{Start: e.Start + inner.Start, End: e.Start + inner.End, New: inner.New})
		}
	}
	return edits
}
