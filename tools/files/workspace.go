package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/sayso/sayso/internal/textfile"
)

var errOutside = errors.New("it is outside the workspace; use a path inside it")

// A workspace is an open root. Names in it are clean, relative and use slashes.
type workspace struct{ *os.Root }

// within runs do in the workspace at dir, and words its error as being about subject.
func within[T any](dir, subject string, do func(workspace) (T, error)) (result T, err error) {
	if !filepath.IsAbs(dir) { // "" would open the current folder, which holds .env
		return result, errors.New("there is no workspace; the operator can set SAYSO_WORKSPACE")
	}
	root, err := os.OpenRoot(textfile.FollowLinks(dir))
	if err != nil {
		return result, fmt.Errorf("the workspace cannot be opened: %w", cause(err))
	}
	defer root.Close()
	if result, err = do(workspace{root}); err != nil {
		err = fmt.Errorf("%s: %w", label(cmp.Or(subject, ".")), cause(err))
	}
	return result, err
}

// cause drops the name of the system call, which helps nobody.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return cause(e.Err)
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// resolve names what p leads to, so that a card shows the file that will
// really change. It is the root, not this, that keeps access inside.
func (w workspace) resolve(p string) (string, error) {
	return w.relative(textfile.FollowLinks(w.absolute(p)))
}

// locate is resolve for a call that acts on a link itself.
func (w workspace) locate(p string) (string, error) {
	p = w.absolute(p)
	name, err := w.relative(filepath.Join(textfile.FollowLinks(filepath.Dir(p)), filepath.Base(p)))
	if name == "." {
		return "", errors.New("it is the workspace itself; name something in it")
	}
	return name, err
}

func (w workspace) absolute(p string) string {
	if filepath.IsAbs(p) {
		return filepath.Clean(p)
	}
	return filepath.Join(w.Name(), p)
}

func (w workspace) relative(absolute string) (string, error) {
	name, err := filepath.Rel(w.Name(), absolute)
	name = filepath.ToSlash(name)
	// A model that writes ~/notes means a home folder, not one named "~".
	if err != nil || !filepath.IsLocal(name) || strings.HasPrefix(name, "~/") {
		return "", errOutside
	}
	return name, nil
}

// missingFolders lists the folders above name that do not exist yet, the deepest first.
func (w workspace) missingFolders(name string) (missing []string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := w.Lstat(dir); err == nil {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

// label keeps a name with a line break from passing for two lines.
func label(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
