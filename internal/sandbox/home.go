package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/fspath"
)

// LinkNames returns the opened paths that lie in the operator's home, relative to it, and none inside another.
func LinkNames(operatorHome string, opened []string) (names []string) {
	for _, path := range opened {
		if name, ok := fspath.Below(path, operatorHome); ok && name != "." {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool {
			return other != name && fspath.Inside(name, other)
		})
	})
}

// Link makes the named parts of the operator's home appear at the same
// places in a confined program's home, and removes the links of earlier calls.
func Link(home, operatorHome string, names []string) error {
	// The program writes its home, so a link in it must not lead these changes elsewhere.
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	list := home + ".links" // beside the home, where the program cannot change it
	earlier, _ := os.ReadFile(list)
	for name := range strings.SplitSeq(string(earlier), "\n") {
		if _, err := root.Readlink(name); err == nil && !slices.Contains(names, name) {
			_ = root.Remove(name)
		}
	}
	for _, name := range names {
		target := filepath.Join(operatorHome, name)
		if current, _ := root.Readlink(name); current != target {
			// If the program has put something in the way, only this link is missing.
			_ = root.MkdirAll(filepath.Dir(name), 0o700)
			_ = root.Rename(name, name+".before")
			_ = root.Symlink(target, name)
		}
	}
	if now := strings.Join(names, "\n"); now != string(earlier) {
		return os.WriteFile(list, []byte(now), 0o600)
	}
	return nil
}

// GitIdentity returns git settings with the operator's name and address, and nothing else of theirs.
func GitIdentity(environ []string) string {
	setting := func(key, variable, fallback string) string {
		value := child.Getenv(environ, variable)
		if value == "" {
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
			defer cancel()
			git := exec.CommandContext(ctx, "git", "config", "--global", "--includes", "--get", key)
			git.Dir, git.Env = "/", []string{"HOME=" + child.Getenv(environ, "HOME"),
				"XDG_CONFIG_HOME=" + child.Getenv(environ, "XDG_CONFIG_HOME")}
			out, _ := git.Output() // without git, or without the setting, the fallback holds
			value = strings.TrimSpace(string(out))
		}
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace(cmp.Or(value, fallback)) + `"`
	}
	return fmt.Sprintf("[user]\n\tname = %s\n\temail = %s\n",
		setting("user.name", "GIT_AUTHOR_NAME", "Sayso"), setting("user.email", "GIT_AUTHOR_EMAIL", "sayso@localhost"))
}
