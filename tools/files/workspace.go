package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/tools"
)

var errOutside = errors.New("it is outside the workspace")

// maxNear is how many entries are looked at for a file that a wrong path may have meant.
const maxNear = 2000

// A workspace is an open root, as one call sees it. Names in it are clean,
// relative to the root and use slashes.
type workspace struct {
	*os.Root
	env tools.Env
	// readPath is set when the root is one of the operator's read paths, not the workspace itself.
	readPath bool
}

// located is implemented by the arguments of every call that is about one path.
type located interface{ path() string }

// within runs do in the call's workspace, and words its error as being about subject.
func within[T any](env tools.Env, subject string, do func(workspace) (T, error)) (result T, err error) {
	if !filepath.IsAbs(env.Workspace) { // "" would open the current folder, which holds .env
		return result, errors.New("there is no workspace; the operator can set SAYSO_WORKSPACE")
	}
	root, err := os.OpenRoot(fspath.FollowLinks(env.Workspace))
	if err != nil {
		return result, fmt.Errorf("the workspace cannot be opened: %w", cause(err))
	}
	defer root.Close()
	w := workspace{Root: root, env: env}
	if result, err = do(w); errors.Is(err, fs.ErrNotExist) {
		if meant := w.namesake(subject); meant != "" {
			err = fmt.Errorf("%w; did you mean %q?", cause(err), meant)
		}
	}
	return result, about(subject, err)
}

// reading runs do on what p leads to, in the workspace or in a read path. Do must change nothing.
func reading[T any](env tools.Env, p string, do func(w workspace, name string) (T, error)) (result T, err error) {
	dir, name, ok := inReadPath(env, p)
	if !ok {
		return within(env, p, func(w workspace) (T, error) {
			name, err := w.resolve(p)
			if err != nil {
				return result, err
			}
			return do(w, name)
		})
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		defer root.Close()
		result, err = do(workspace{Root: root, env: env, readPath: true}, name)
	}
	return result, about(p, err)
}

// inReadPath finds the folder to open for a path that leads out of the workspace and into a read path.
func inReadPath(env tools.Env, p string) (dir, name string, ok bool) {
	if len(env.ReadPaths) == 0 {
		return "", "", false
	}
	if !filepath.IsAbs(p) {
		p = filepath.Join(env.Workspace, env.Folder, p)
	}
	p = fspath.FollowLinks(filepath.Clean(p))
	if fspath.Inside(p, fspath.FollowLinks(env.Workspace)) {
		return "", "", false
	}
	// File tools run in Sayso's own process, so /proc would show them its environment and memory.
	if fspath.Inside(p, "/proc") || p == "/" {
		return "", "", false
	}
	for _, dir := range env.ReadPaths {
		dir = fspath.FollowLinks(dir)
		if name, ok = fspath.Below(p, dir); !ok {
			continue
		}
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			return filepath.Dir(dir), path.Join(filepath.Base(dir), name), true
		}
		return dir, name, true
	}
	return "", "", false
}

// about puts the path that an error concerns in front of it.
func about(subject string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", human.Name(cmp.Or(subject, ".")), cause(err))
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
// really change. Keeping access inside the workspace is the job of os.Root.
func (w workspace) resolve(p string) (string, error) {
	return w.relative(p, fspath.FollowLinks(w.absolute(p)))
}

// locate is resolve for a call that acts on a link itself.
func (w workspace) locate(p string) (string, error) {
	absolute := w.absolute(p)
	name, err := w.relative(p, filepath.Join(fspath.FollowLinks(filepath.Dir(absolute)), filepath.Base(absolute)))
	if name == "." {
		return "", errors.New("it is the workspace itself; name something in it")
	}
	return name, err
}

// checkWay refuses a name that lies behind a link. Resolve and locate follow every link that leads somewhere,
// so this one is broken, and making the name's folders would create its target unseen by the card and by /undo.
func (w workspace) checkWay(name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if target, err := w.Readlink(dir); err == nil {
			return fmt.Errorf("%s is a broken link to %s; use the path that it should lead to, or delete the link",
				w.label(dir), human.Name(target))
		}
	}
	return nil
}

func (w workspace) absolute(p string) string {
	if filepath.IsAbs(p) {
		return filepath.Clean(p)
	}
	return filepath.Join(w.Name(), w.env.Folder, p)
}

// relative gives the name of the absolute path that was written as p.
func (w workspace) relative(p, absolute string) (string, error) {
	// A model that writes ~/notes means a home folder, not one named "~".
	if name, ok := fspath.Below(absolute, w.Name()); ok && !strings.HasPrefix(p, "~/") {
		return name, nil
	}
	if _, _, ok := inReadPath(w.env, p); ok {
		return "", errors.New("it is outside the workspace, where files can be read but not changed")
	}
	example := w.namesake(p)
	// A new file may get this name, but a made-up folder would not be found.
	if example == "" && filepath.Ext(p) != "" {
		example = filepath.Base(p)
	}
	if !filepath.IsLocal(example) {
		example = "."
	}
	return "", fmt.Errorf("%w; use a relative path, such as %q", errOutside, example)
}

// namesake gives the path of a file with the same last part as p, or "". Small
// models make up folders, and repeat the call unless they are told a path that works.
func (w workspace) namesake(p string) (found string) {
	visited := 0
	_ = fs.WalkDir(w.FS(), cmp.Or(w.env.Folder, "."), func(name string, d fs.DirEntry, err error) error {
		switch visited++; {
		case err != nil, d.IsDir() && isPassedOver(d.Name()):
			return fs.SkipDir
		case d.Type().IsRegular() && d.Name() == filepath.Base(p) && w.shown(name) != p:
			found = w.shown(name)
		}
		if found != "" || visited > maxNear {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// shown gives a name as the model would write it in a call.
func (w workspace) shown(name string) string {
	if w.readPath {
		return filepath.Join(w.Name(), name)
	}
	name, _ = filepath.Rel(filepath.Join(w.Name(), w.env.Folder), filepath.Join(w.Name(), name)) // Both are absolute.
	return filepath.ToSlash(name)
}

// label is shown, made safe for a line of a result.
func (w workspace) label(name string) string { return human.Name(w.shown(name)) }
