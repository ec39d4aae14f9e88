package hub

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

// SkillsPlace is the entry of the skills folder in Site.Places.
const SkillsPlace = "skills"

// A Site is how the operator has set Sayso up, as far as more than one feature needs to know.
type Site struct {
	Log     *slog.Logger
	Secrets secret.Set
	// NamedSecrets are those that tools may use without the model seeing them.
	NamedSecrets []secret.Named
	// Getenv and Environ include the settings files.
	Getenv  func(string) string
	Environ []string

	// Client has no time limit of its own, and reaches any address. Proxy picks the proxy for other connections.
	Client *http.Client
	Proxy  func(*http.Request) (*url.URL, error)
	// PublicURL is where the operator says that others reach the routes. URL is that, or else
	// their address on this machine. It is "" if nothing listens.
	PublicURL, URL string

	Models         Models
	DailyCap       *float64 // US dollars; nil for none
	DefaultProfile string

	// Confinement says why commands cannot be confined, if they cannot.
	Confinement func() error
	// Checks is nil where commands are switched off.
	Checks Checker

	DataDir string
	// Volatile says that DataDir is read-only, and the store lives in memory.
	Volatile bool
	// SharedWorkspace is the folder of all owners' chats, or "" if each has its own.
	SharedWorkspace string
	// SandboxPaths may be written by commands. OwnPaths and SettingsDir are Sayso's, and closed to all that it runs.
	SandboxPaths, OwnPaths []string
	SettingsDir            string
	// Places holds the files and folders that settings name, by their entry.
	Places map[string]string
}

// A Checker runs a command that an owner approved once, together with its schedule. A shell.Runner is one.
type Checker interface {
	// Check runs the command. It fails only if the command could not be run.
	Check(ctx context.Context, env tools.Env, command string) (output string, status int, err error)
	// DescribeCheck returns what the card must say beside the command's text, such as the secrets that it gets.
	DescribeCheck(env tools.Env, command string) (remarks string, err error)
}

// Writable returns a path in the data folder, or "" if that is read-only.
func (s Site) Writable(name ...string) string {
	if s.Volatile {
		return ""
	}
	return filepath.Join(s.DataDir, filepath.Join(name...))
}

// Workspace returns the folder of a chat's runs for a role, or "" if there is none. A member never gets the shared one.
func (s Site) Workspace(chat string, role record.Role) string {
	if s.SharedWorkspace != "" && role != record.Member {
		return s.SharedWorkspace
	}
	return s.Writable("workspaces", strings.ReplaceAll(chat, ":", "_"))
}

// HasWorkspace reports whether owners have a folder to work in.
func (s Site) HasWorkspace() bool { return s.SharedWorkspace != "" || !s.Volatile }

// AllWorkspaces lists the shared workspace, and those that chats have made for themselves.
func (s Site) AllWorkspaces() (all []string) {
	if s.SharedWorkspace != "" {
		all = append(all, s.SharedWorkspace)
	}
	own, _ := os.ReadDir(s.Writable("workspaces")) // There is no such folder until a chat needs one.
	for _, e := range own {
		all = append(all, s.Writable("workspaces", e.Name()))
	}
	return all
}
