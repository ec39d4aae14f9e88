package terminal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/tools"
)

// showFile returns what to print for a file: its text if that is short, or else where it was saved.
func (t *Terminal) showFile(file *tools.File) (string, error) {
	if file == nil {
		return "", nil
	}
	content, size, err := file.Open()
	if err != nil {
		return "", fmt.Errorf("%w: %w", bridge.ErrRefused, err)
	}
	defer content.Close()
	if limit := t.Traits().MaxUpload; size > limit {
		return "", fmt.Errorf("a file is over %s: %w", human.Size(limit), bridge.ErrRefused)
	}
	start, err := io.ReadAll(io.LimitReader(content, maxFile))
	if err != nil {
		return "", err
	}
	name := markup.Printable(clip.Line(file.Name, lineWidth))
	title := t.paint(bold,
		fmt.Sprintf("File: %s (%s)", name, human.Size(size)))
	switch {
	case size > 0 && size <= maxFile && utf8.Valid(start) && bytes.IndexByte(start, 0) < 0:
		text := markup.Printable(strings.TrimSuffix(string(start), "\n"))
		isDiff := strings.HasSuffix(file.Name, ".diff") || strings.HasSuffix(file.Name, ".patch")
		return title + "\n" + t.paintDiff(text, isDiff), nil
	case size == 0 || t.Downloads == "":
		return title, nil
	}
	path, err := t.save(file.Name, io.MultiReader(bytes.NewReader(start), content))
	if err != nil {
		return "", fmt.Errorf("%w: %w", bridge.ErrRefused, err)
	}
	return title + "\nSaved as " + markup.Printable(path), nil
}

// save writes a file under a name that no other has.
func (t *Terminal) save(name string, content io.Reader) (string, error) {
	if err := os.MkdirAll(t.Downloads, 0o700); err != nil {
		return "", err
	}
	name = filepath.Base(strings.ReplaceAll(name, "*", "_"))
	extension := filepath.Ext(name)
	file, err := os.CreateTemp(t.Downloads, clip.Line(strings.TrimSuffix(name, extension), 50)+"-*"+extension)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
