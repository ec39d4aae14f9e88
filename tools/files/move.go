package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/sayso/sayso/internal/diff"
	"github.com/sayso/sayso/internal/human"
)

// listing gives a line for each entry, as if the snapshot stood at top.
func listing(sign, top string, entries []entry) string {
	var b strings.Builder
	for _, e := range entries {
		fmt.Fprintln(&b, sign+describe(top+e.below, e.mode, e.size, string(e.data)))
	}
	return b.String()
}

type moveArgs struct {
	Path string `json:"path"`
	To   string `json:"to" jsonschema:"the whole new path, name included"`
}

func (a moveArgs) path() string { return a.Path }

func planMove(_ context.Context, w workspace, args moveArgs) (change, error) {
	c, err := w.existing("Move", args.Path)
	if err != nil {
		return c, err
	}
	if c.to, err = w.locate(args.To); err == nil {
		err = w.checkWay(c.to)
	}
	if err != nil {
		return c, fmt.Errorf("cannot move it to %s: %w", human.Name(args.To), err)
	}
	if w.followsEarlier(c.to) {
		return c, errDependent
	}
	if _, err := w.Lstat(c.to); err == nil || strings.HasSuffix(args.To, "/") {
		return c, fmt.Errorf("%s exists or is a folder; "+
			"give the whole new path, or delete what is there first", human.Name(args.To))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("cannot move it to %s: %s", human.Name(args.To), cause(err).Error())
	}
	if strings.HasPrefix(c.to, c.name+"/") {
		return c, errors.New("it cannot move into itself")
	}
	top := c.before.entries[:1]
	c.detail = listing("-", c.name, top) + listing("+", c.to, top)
	if inside := c.before.entries[1:]; len(inside) > 0 {
		c.detail += "# With all that it holds:\n" + listing(" ", c.to, inside)
	}
	if c.before.crowded {
		c.detail += fmt.Sprintf("# These are only the first %d entries.\n", maxEntries)
	}
	c.apply = func() error { return w.move(c.name, c.to) }
	c.report = fmt.Sprintf("Moved %s to %s.", w.label(c.name), w.label(c.to))
	return c, nil
}

type deleteArgs struct {
	Path string `json:"path"`
}

func (a deleteArgs) path() string { return a.Path }

func planDelete(ctx context.Context, w workspace, args deleteArgs) (change, error) {
	c, err := w.existing("Delete", args.Path)
	if err != nil {
		return c, err
	}
	if c.before.crowded {
		return c, fmt.Errorf("it holds over %d entries, too many to show; "+
			"delete it in parts, or with a command", maxEntries)
	}
	c.detail = listing("-", c.name, c.before.entries)
	if text, _, err := c.before.text(""); err == nil && text != "" {
		c.detail = w.preview(ctx, human.Name(c.name), diff.Nowhere, text, "")
	}
	c.apply = func() error { return w.remove(c.name) }
	c.report = fmt.Sprintf("Deleted %s.", w.label(c.name))
	return c, nil
}
