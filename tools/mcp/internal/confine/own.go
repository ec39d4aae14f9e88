package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/fspath"
)

// dataNames match what Sayso keeps in its data folder. All of that folder is closed unless an entry
// names something in it, as one does whose script lies beside mcp.json. These stay closed even then.
const dataNames = `sayso* .sayso-* *.lock *.before-restore* restored-* .env mcp_*tools.json models-dev.json
	cache checkpoints downloads history homes outbox tmp undo workspaces`

// Own says where Sayso's own files are. All paths are absolute, and any may be "".
type Own struct {
	// DataDir and SettingsDir may also hold files that the operator put there for a server.
	DataDir, SettingsDir string
	// Files are closed whatever an entry says.
	Files []string
	// Workspace is the one that owners share. Like any other, it is open only to an entry that names it.
	Workspace string
	// Skills may be read by an entry that names them, and never changed.
	Skills string
}

// Holds reports whether path is Sayso's, so that no entry can open it.
func (o Own) Holds(path string) bool {
	place := fspath.FollowLinks(path)
	if name, ok := fspath.Below(place, o.realDataDir()); ok {
		top, rest, _ := strings.Cut(name, "/")
		if top == "workspaces" && rest != "" {
			return false
		}
		if isDataName(top) {
			return true
		}
	}
	return slices.ContainsFunc(append([]string{o.DataDir, o.SettingsDir}, o.Files...), func(own string) bool {
		shared := own == o.DataDir || own == o.SettingsDir
		return fspath.LeadsInto(place, own) && (!shared || fspath.LeadsInto(own, place))
	})
}

func (o Own) realDataDir() string {
	if o.DataDir == "" {
		return ""
	}
	return fspath.FollowLinks(o.DataDir)
}

func isDataName(name string) bool {
	return slices.ContainsFunc(strings.Fields(dataNames), func(pattern string) bool {
		matched, _ := filepath.Match(pattern, strings.ToLower(name))
		return matched
	})
}

// hidden lists what is cut out of the opened paths.
func (o Own) hidden(opened []string) []string {
	// Whoever can read a disk's device can read every file on it. A device that an entry names stays usable.
	all := append([]string{o.DataDir, o.SettingsDir, "/dev"}, o.Files...)
	for _, path := range entries(o.DataDir, "*") {
		if isDataName(filepath.Base(path)) {
			all = append(all, path)
		}
	}
	isWorkspace := func(path string) bool { return fspath.FollowLinks(path) == fspath.FollowLinks(o.Workspace) }
	if !slices.ContainsFunc(opened, isWorkspace) {
		all = append(all, o.Workspace)
	}
	return slices.DeleteFunc(all, func(path string) bool { return path == "" })
}

// frozen lists what stays as it is, even in a folder that may be written.
func (o Own) frozen() []string {
	self, _ := os.Executable()
	return slices.DeleteFunc([]string{o.Skills, self, "/proc", "/sys"}, func(path string) bool { return path == "" })
}
