// Package settings reads Sayso's configuration from the environment, a .env file and the user's own file.
package settings

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/setting"
)

// Settings is the configuration that docs/configuration.md describes. Its paths are absolute.
type Settings struct {
	KeepResults int // tokens; 0 keeps none
	AgentsDir   string

	Policy          approval.Tier
	AutoApprove     []string
	ApprovalTimeout time.Duration
	MaxIterations   int
	MaxRuns         int
	DailyCap        *float64 // nil for none

	DataDir      string
	Workspace    string // "" for one folder for each chat
	ReadOnlyFS   bool
	Sandbox      bool
	SandboxPaths []string
	ReadPaths    []string

	// SecretNames is the setting as written, and NamedSecrets is what it names.
	SecretNames  []string
	NamedSecrets []secret.Named

	CommandMemoryMB  int
	CommandTempMB    int
	CommandProcesses int
	MaxCommands      int

	DisabledTools []string
	ToolsConfig   string

	HTTPAddr  string
	PublicURL string // with no slash at its end
	LogLevel  slog.Level

	// DotEnv and UserFile are where the two settings files are, or would be. Either may be "".
	DotEnv, UserFile string
	// Files lists those of the two that were read.
	Files []string

	// Untrusted is set when the .env has settings that are not applied. Nothing may then start.
	Untrusted *UntrustedError

	// Places are the files and folders that settings name, but for the data folder and the agent's own.
	Places []Place

	secrets      []string
	local        LocalFile
	trustRecords string
	environment  map[string]string
	variables    map[string]string // the environment's and the files'
	origins      map[string]string // the file that gave each variable; none for the environment
}

// fromEnviron returns what the environment alone decides.
func fromEnviron(environ []string) Settings {
	s := Settings{environment: map[string]string{}, origins: map[string]string{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if value = setting.Unwrap(value); name != "" && value != "" {
			s.environment[fold(name)] = value
		}
	}
	s.variables = maps.Clone(s.environment)
	s.UserFile = s.userFile()
	s.trustRecords = s.trustFolder()
	return s
}

// Load reads environ, then the file at dotenvPath if that is trusted, and then the user's own file.
// The first to give a variable a value wins, and either file may be missing.
// It joins one error for each bad setting, and leaves that setting at its
// default. No error quotes a value, since a secret may be in the wrong place.
// The fields of the further settings are filled in, and judged, like those of Settings.
// An *UntrustedError comes alone, since other faults may only follow from it.
func Load(environ []string, dotenvPath string, further ...setting.Setting) (Settings, error) {
	s := fromEnviron(environ)
	all := roster(append(s.core(), further...))
	problems := s.readFiles(dotenvPath)
	problems = append(problems, s.parse(all)...)
	problems = append(problems, s.resolvePaths(all)...)
	problems = append(problems, s.resolveSecrets(all)...)
	if s.Untrusted = s.untrusted(all); s.Untrusted != nil {
		return s, s.Untrusted
	}
	return s, errors.Join(problems...)
}

// fold gives the form of a variable's name by which it is looked up. Windows ignores its case.
func fold(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// Getenv returns any variable from the environment or, failing that, from the settings files.
func (s Settings) Getenv(name string) string { return s.variables[fold(name)] }

// Environ lists all that Getenv knows as NAME=value, secrets included.
func (s Settings) Environ() []string {
	names := slices.Sorted(maps.Keys(s.variables))
	for i, name := range names {
		names[i] = name + "=" + s.variables[name]
	}
	return names
}

// Proxy is http.ProxyFromEnvironment with the settings files and ALL_PROXY taken into account.
func (s Settings) Proxy() func(*http.Request) (*url.URL, error) {
	proxy := s.proxy().ProxyFunc()
	return func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }
}

func (s Settings) proxy() *httpproxy.Config {
	either := func(name string) string {
		return cmp.Or(s.Getenv(name), s.Getenv(strings.ToLower(name)))
	}
	all := either("ALL_PROXY")
	return &httpproxy.Config{HTTPProxy: cmp.Or(either("HTTP_PROXY"), all),
		HTTPSProxy: cmp.Or(either("HTTPS_PROXY"), all), NoProxy: either("NO_PROXY")}
}
