package files

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

// Open opens a regular file that the file tools could read in env.
func Open(env tools.Env, path string) (*os.File, error) {
	return reading(env, path, func(w workspace, name string) (*os.File, error) {
		f, _, err := textfile.Open(w.OpenFile, name)
		return f, err
	})
}

// Folder checks that p, taken from env.Folder, is a folder of the workspace,
// and returns it in the form of Env.Folder. "/" and "~" stand for the workspace's top.
func Folder(env tools.Env, p string) (string, error) {
	if p == "/" || p == "~" {
		return "", nil
	}
	return within(env, p, func(w workspace) (string, error) {
		name, err := w.resolve(p)
		if err != nil {
			name, err = w.fromTop(p)
		}
		if err != nil {
			return "", errOutside // without the advice that is meant for a model
		} else if name == "." {
			return "", nil
		}
		switch info, err := w.Stat(name); {
		case errors.Is(err, fs.ErrNotExist):
			return "", errors.New("there is no such folder")
		case err != nil:
			return "", err
		case !info.IsDir():
			return "", errors.New("it is a file, not a folder")
		}
		return name, nil
	})
}

// fromTop resolves "/docs" or "~/docs" as the docs at the workspace's top, if there is one.
func (w workspace) fromTop(p string) (string, error) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(p, "~"), "/")
	if !ok {
		return "", errOutside
	}
	name, err := w.resolve(filepath.Join(w.Name(), rest))
	if err == nil {
		_, err = w.Stat(name)
	}
	return name, err
}

// Subfolders returns the first folders in env.Folder by name, at most limit of
// them, each in the form of Env.Folder. It leaves out those that start with a dot.
func Subfolders(env tools.Env, limit int) ([]string, error) {
	return reading(env, ".", func(w workspace, name string) (folders []string, err error) {
		entries, err := fs.ReadDir(w.FS(), name)
		for _, e := range entries {
			if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && len(folders) < limit {
				folders = append(folders, path.Join(name, e.Name()))
			}
		}
		return folders, err
	})
}
