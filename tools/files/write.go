package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sayso/sayso/internal/diff"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

type writeArgs struct {
	Path     string `json:"path"`
	Content  string `json:"content"`
	Encoding string `json:"encoding,omitempty" jsonschema:"only if read with one"`
}

func (a writeArgs) path() string { return a.Path }

func planWrite(ctx context.Context, w workspace, args writeArgs) (change, error) {
	c, err := w.plainFile("Overwrite", args.Path)
	if err != nil {
		return c, err
	}
	old, encoding, notText := c.before.text(args.Encoding)
	if notText != nil && args.Encoding != "" {
		if encoding, err = textfile.Lookup(args.Encoding); err != nil {
			return c, err
		}
	}
	text := args.Content
	if diff.AllCRLF(old) {
		text = diff.ToCRLF(text)
	}
	if text, err = mask(w.env.Secrets, old).reveal(text); err != nil {
		return c, err
	}
	var remark string
	data, err := encoding.Encode(text)
	switch {
	case errors.Is(err, textfile.ErrGuessed):
		return c, fmt.Errorf("%w; give encoding, which may be utf-8 to convert the file", err)
	case err != nil && args.Encoding != "":
		return c, err
	case err != nil:
		data, c.detail, remark = []byte(text), "# The file's encoding becomes UTF-8.\n", " Its encoding is now UTF-8."
	}
	oldLabel := human.Name(c.name)
	if !c.before.exists() {
		c.action, oldLabel = "Create", diff.Nowhere
	} else if notText != nil {
		size := human.Size(c.before.entries[0].size)
		c.detail = fmt.Sprintf("# Replaces all %s of a file that is binary or too large to show.\n", size)
	}
	if notText == nil || text != "" {
		c.detail += w.preview(ctx, oldLabel, human.Name(c.name), old, text)
	} else {
		c.detail += "# The file will be empty.\n"
	}
	if args.Encoding != "" {
		c.detail = fmt.Sprintf("# Written as %s.\n%s", encoding, c.detail)
	}
	remark += markRemark(old, text)
	c.report = fmt.Sprintf("Wrote %s (%s).%s", w.label(c.name), human.Size(int64(len(data))), remark)
	return w.filledWith(c, data)
}

func errTooLarge() error {
	return fmt.Errorf("it would be over %s; make it with a command", human.Size(maxKept))
}

// plainFile starts a change to the file that p leads to, which need not exist.
func (w workspace) plainFile(action, p string) (c change, err error) {
	c.action = action
	if c.name, err = w.resolve(p); err != nil {
		return c, err
	}
	if err := w.checkWay(c.name); err != nil {
		return c, err
	}
	switch info, err := w.Lstat(c.name); {
	case strings.HasSuffix(p, "/") || err == nil && info.IsDir():
		return c, errors.New("it is a folder; name a file in it")
	case err == nil && !info.Mode().IsRegular():
		return c, errors.New("it is a broken link, a pipe or a device, not a file")
	}
	if c.before, err = w.snapshot(c.name); err != nil {
		return c, err
	}
	for _, earlier := range w.env.Earlier {
		if earlier.Written && earlier.Path == c.name {
			c.before = fileSnapshot(earlier.Content, cmp.Or(c.before.mode(), 0o666))
		} else if overlap(earlier.Path, c.name) {
			return c, errDependent
		}
	}
	return c, nil
}

// filledWith completes a change that gives a file this content.
func (w workspace) filledWith(c change, data []byte) (change, error) {
	if len(data) > maxKept {
		return c, errTooLarge()
	}
	if c.before.exists() && !c.before.partial && bytes.Equal(c.before.content(), data) {
		c.detail, c.report = "", w.label(c.name)+" already has this content."
		if old, _, _ := c.before.text(""); diff.AllCRLF(old) {
			c.report += " File tools keep its CRLF line ends; a command can change those."
		}
		return c, nil
	}
	if err := w.hasRoom(c.name, len(data)); err != nil {
		return c, err
	}
	if c.before.exists() && c.before.mode()&0o200 == 0 {
		c.detail = "# The file is marked read-only.\n" + c.detail
	}
	c.written, c.content = true, data
	c.apply = func() error { return w.put(c.name, data, c.before.mode()) }
	return c, nil
}
