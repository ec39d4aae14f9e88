package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/internal/diff"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

const maxPlaces = 100_000 // replacements in one edit

var errNotFound = errors.New("old_string is not in it; read the file and copy the passage exactly")

type editArgs struct {
	Path     string `json:"path"`
	Old      string `json:"old_string" jsonschema:"exact text, unique unless replace_all"`
	New      string `json:"new_string"`
	All      bool   `json:"replace_all,omitempty"`
	Encoding string `json:"encoding,omitempty" jsonschema:"only if read with one"`
}

func (a editArgs) path() string { return a.Path }

// A replacement puts text in the place of the bytes from start up to end.
type replacement struct {
	start, end int
	text       string
}

func planEdit(ctx context.Context, w workspace, args editArgs) (change, error) {
	c, err := w.plainFile("Edit", args.Path)
	if err != nil {
		return c, err
	}
	old, encoding, err := c.before.text(args.Encoding)
	switch {
	case !c.before.exists():
		return c, fmt.Errorf("%w; write_file creates one", fs.ErrNotExist)
	case err != nil:
		return c, fmt.Errorf("%w; change it with a command", err)
	case args.Old == "":
		return c, errors.New("old_string is empty; " +
			"to add text, replace a neighbouring line with itself and the addition")
	}
	// The model copied old_string from what it was shown, so that is where to look for it.
	masked := mask(w.env.Secrets, old)
	places, remark, err := args.find(masked.shown)
	if errors.Is(err, errNotFound) && encoding.Unknown() {
		err = fmt.Errorf("%w (it is not UTF-8; give encoding)", err)
	} else if errors.Is(err, errNotFound) && encoding.Assumed() {
		err = fmt.Errorf("%w (it was read as %s; if that is wrong, give encoding)", err, encoding)
	}
	if errors.Is(err, errNotFound) && !inInbox(c.name) { // an error cannot be marked as written by others
		err = fmt.Errorf("%w%s", err, nearest(masked.shown, args.Old))
	}
	if err != nil {
		return c, err
	}
	text, err := masked.replace(ctx, places)
	if err != nil {
		return c, err
	}
	data, err := encoding.Encode(text)
	if errors.Is(err, textfile.ErrGuessed) {
		return c, fmt.Errorf("%w; give encoding", err)
	} else if err != nil {
		return c, fmt.Errorf("%w; give encoding if that is not the file's, "+
			"or replace the whole file with write_file", err)
	}
	c.detail = w.preview(ctx, human.Name(c.name), human.Name(c.name), old, text)
	if encoding.Assumed() && !encoding.Unknown() && utf8.RuneCountInString(args.New) != len(args.New) {
		c.detail = fmt.Sprintf("# The file's encoding is taken to be %s.\n%s", encoding, c.detail)
	}
	if args.Encoding != "" {
		c.detail = fmt.Sprintf("# Written as %s.\n%s", encoding, c.detail)
	}
	c.report = fmt.Sprintf("Edited %s%s.%s", w.label(c.name), remark, markRemark(old, text))
	return w.filledWith(c, data)
}

// find gives the replacements in text, in order, and what the result should say of them.
func (a editArgs) find(text string) (places []replacement, remark string, err error) {
	from, to := a.Old, a.New
	if diff.AllCRLF(text) || !strings.Contains(text, from) && strings.Contains(text, diff.ToCRLF(from)) {
		from, to = diff.ToCRLF(from), diff.ToCRLF(to)
	}
	n := strings.Count(text, from)
	switch {
	case n == 0:
		place, err := findReindented(text, from, to)
		return []replacement{place}, ", with the file's own indentation", err
	case !a.All && strings.Index(text, from) != strings.LastIndex(text, from):
		return nil, "", errors.New("old_string occurs more than once; add the lines around it, or set replace_all")
	case len(text)+n*(len(to)-len(from)) > maxKept:
		return nil, "", errTooLarge()
	case n > maxPlaces:
		return nil, "", fmt.Errorf("old_string occurs over %s times; change it with a command", human.Count(maxPlaces))
	case n > 1:
		remark = fmt.Sprintf(" in %d places", n)
	}
	for end := 0; len(places) < n; {
		start := end + strings.Index(text[end:], from)
		end = start + len(from)
		places = append(places, replacement{start, end, to})
	}
	return places, remark, nil
}
