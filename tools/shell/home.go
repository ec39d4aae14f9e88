package shell

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/sandbox"
)

// A home is what a workspace's commands keep from one to the next.
type home struct {
	store string // the folder that holds all homes and caches
	dir   string // $HOME, which only approved commands may write
	cache string // for commands that ran without a card of their own, and for no others
	// ownGit says that the operator has opened their own git settings, which are then linked into dir.
	ownGit bool
}

// homes makes each workspace's home when its first command runs.
type homes struct {
	dataDir  func() string
	environ  []string // the operator's, without secrets
	identity func() string

	mu        sync.Mutex
	links     map[string][]string // the links that each home has been given since Sayso started
	temp      string              // stands in for a data folder that cannot be written
	closeTemp func()
}

// open returns the workspace's home. Those of the opened paths that lie in the
// operator's own home, such as ~/.ssh, appear at the same place in it.
func (hs *homes) open(workspace string, opened []string) (home, error) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h, err := makeHome(hs.dataDir(), workspace)
	if err != nil {
		if hs.temp == "" {
			hs.temp, hs.closeTemp = sandbox.TempFolder()
		}
		if h, err = makeHome(hs.temp, workspace); err != nil {
			return home{}, errors.New("commands need a home, " +
				"and neither the data folder nor a temporary one can be written; " +
				"the operator can set TMPDIR")
		}
	}
	if !fspath.Inside(workspace, h.store) {
		opened = append([]string{workspace}, opened...)
	}
	names := sandbox.LinkNames(child.Getenv(hs.environ, "HOME"), opened)
	h.ownGit = slices.ContainsFunc(names, func(name string) bool {
		return name == ".gitconfig" || fspath.Inside(".config/git/config", name)
	})
	made, prepared := hs.links[h.dir]
	if _, err := os.Lstat(h.gitSeed()); err != nil {
		prepared = false // The folder was cleared while Sayso ran.
	}
	wanted := slices.Compact(slices.Sorted(slices.Values(slices.Concat(made, names))))
	if !prepared || len(wanted) > len(made) {
		if err := hs.populate(h, wanted); err != nil {
			return home{}, fmt.Errorf("cannot prepare the home of commands: %w", err)
		}
		hs.links[h.dir] = wanted
	}
	return h, nil
}

func (hs *homes) close() {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.temp != "" {
		hs.closeTemp()
		hs.temp = ""
	}
}

func makeHome(store, workspace string) (home, error) {
	if store == "" {
		return home{}, os.ErrNotExist
	}
	// A workspace in the data folder keeps its home when that folder is moved or restored.
	place := workspace
	if name, ok := fspath.Below(workspace, store); ok {
		place = name
	}
	digest := sha256.Sum256([]byte(place))
	name := fmt.Sprintf("%.40s-%x", filepath.Base(workspace), digest[:6])
	h := home{
		store: store,
		dir:   filepath.Join(store, "homes", name),
		cache: filepath.Join(store, "cache", "commands", name),
	}
	return h, errors.Join(os.MkdirAll(h.dir, 0o700), os.MkdirAll(h.cache, 0o700))
}

// gitSeed holds the git identity. It stands beside the home, where no command can change it.
func (h home) gitSeed() string { return h.dir + ".gitconfig" }

// populate makes the named links, and gives git an identity.
func (hs *homes) populate(h home, names []string) error {
	if err := sandbox.Link(h.dir, child.Getenv(hs.environ, "HOME"), names); err != nil {
		return err
	}
	// Commands write the home, so a link in it must not lead this change elsewhere.
	root, err := os.OpenRoot(h.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Lstat(".gitconfig"); err != nil && !h.ownGit {
		_ = root.WriteFile(".gitconfig", []byte(hs.identity()), 0o600)
	}
	return os.WriteFile(h.gitSeed(), []byte(hs.identity()), 0o600)
}

// variables tell a command where its home and caches are.
func (h home) variables(a access, path string) []string {
	in := func(dir string, parts ...string) string { return filepath.Join(append([]string{dir}, parts...)...) }
	all := []string{"HOME=" + h.dir, "PATH=" + strings.Join([]string{
		cmp.Or(path, "/usr/local/bin:/usr/bin:/bin"),
		in(h.dir, ".local", "bin"), in(h.dir, "go", "bin"), in(h.dir, ".cargo", "bin"),
	}, string(filepath.ListSeparator))}
	if a == approved {
		return all
	}
	if h.ownGit { // git gives up on a settings file that it may not read
		all = append(all, "GIT_CONFIG_GLOBAL="+h.gitSeed())
	}
	return append(all,
		"XDG_CACHE_HOME="+h.cache, "GOCACHE="+in(h.cache, "go-build"), "npm_config_cache="+in(h.cache, "npm"),
		// These would follow XDG_CACHE_HOME, and so miss what approved commands have downloaded.
		"COREPACK_HOME="+in(h.dir, ".cache", "node", "corepack"), "POETRY_CACHE_DIR="+in(h.dir, ".cache", "pypoetry"),
		"PLAYWRIGHT_BROWSERS_PATH="+in(h.dir, ".cache", "ms-playwright"),
		// With no network, trying it would only end in a slower and less clear error.
		"GOPROXY=off", "npm_config_update_notifier=false", "npm_config_fetch_retries=0", "PIP_RETRIES=0")
}

// emptyCache keeps the folder itself, to which running commands hold their rights.
func (h home) emptyCache() {
	entries, _ := os.ReadDir(h.cache)
	for _, entry := range entries {
		sandbox.RemoveAll(filepath.Join(h.cache, entry.Name()))
	}
}
