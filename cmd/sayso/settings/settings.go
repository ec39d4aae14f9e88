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
	"github.com/sayso/sayso/providers"
)

// Telegram configures that platform, which is on when Token is set.
type Telegram struct {
	Token      string   `env:"TELEGRAM_BOT_TOKEN"`
	APIURL     string   `env:"TELEGRAM_API_URL" envDefault:"https://api.telegram.org"`
	WebhookURL string   `env:"TELEGRAM_WEBHOOK_URL"`
	Users      []string `env:"TELEGRAM_ALLOWED_USERS"`
	Chats      []string `env:"TELEGRAM_ALLOWED_CHATS"`
	Drafts     bool     `env:"TELEGRAM_DRAFTS" envDefault:"false"`
}

// Discord configures that platform, which is on when Token is set.
type Discord struct {
	Token    string   `env:"DISCORD_BOT_TOKEN"`
	APIURL   string   `env:"DISCORD_API_URL" envDefault:"https://discord.com"`
	Users    []string `env:"DISCORD_ALLOWED_USERS"`
	Channels []string `env:"DISCORD_ALLOWED_CHANNELS"`
	Guilds   []string `env:"DISCORD_ALLOWED_GUILDS"`
}

// Settings is the configuration that docs/configuration.md describes. Its paths are absolute.
type Settings struct {
	Telegram Telegram
	Discord  Discord

	Model           string              `env:"SAYSO_MODEL"`
	HelperModel     string              `env:"SAYSO_HELPER_MODEL"`
	TranscribeModel string              `env:"SAYSO_TRANSCRIBE_MODEL"`
	FallbackModels  []string            `env:"SAYSO_FALLBACK_MODELS"`
	Reasoning       providers.Reasoning `env:"SAYSO_REASONING" envDefault:"medium"`
	CatalogURL      string              `env:"SAYSO_MODELS_DEV_URL" envDefault:"https://models.dev/api.json"`
	Offline         bool                `env:"SAYSO_OFFLINE" envDefault:"false"`
	ProvidersConfig string              `env:"SAYSO_PROVIDERS_CONFIG"`
	KeepResults     int                 `env:"SAYSO_KEEP_RESULTS" envDefault:"32000"` // tokens; 0 keeps none
	AgentsDir       string              `env:"SAYSO_AGENTS_DIR"`

	Policy          approval.Tier `env:"SAYSO_APPROVAL_POLICY" envDefault:"low-risk"`
	AutoApprove     []string      `env:"SAYSO_AUTO_APPROVE"`
	ApprovalTimeout time.Duration `env:"SAYSO_APPROVAL_TIMEOUT" envDefault:"24h"`
	MaxIterations   int           `env:"SAYSO_MAX_ITERATIONS" envDefault:"100"`
	MaxRuns         int           `env:"SAYSO_MAX_RUNS" envDefault:"64"`
	DailyCap        *float64      `env:"SAYSO_DAILY_COST_CAP_USD"` // nil for none
	MemberDaily     float64       `env:"SAYSO_MEMBER_DAILY_USD" envDefault:"2"`
	GuestsDaily     float64       `env:"SAYSO_GUESTS_DAILY_USD" envDefault:"1"`

	DataDir      string   `env:"SAYSO_DATA_DIR"`
	Workspace    string   `env:"SAYSO_WORKSPACE"` // "" for one folder for each chat
	ReadOnlyFS   bool     `env:"SAYSO_READ_ONLY_FS"`
	Sandbox      bool     `env:"SAYSO_SANDBOX" envDefault:"true"`
	SandboxPaths []string `env:"SAYSO_SANDBOX_PATHS"`
	ReadPaths    []string `env:"SAYSO_READ_PATHS"`

	// SecretNames is the setting as written, and NamedSecrets is what it names.
	SecretNames  []string `env:"SAYSO_SECRETS"`
	NamedSecrets []NamedSecret

	CommandMemoryMB  int `env:"SAYSO_COMMAND_MEMORY_MB" envDefault:"1024"`
	CommandTempMB    int `env:"SAYSO_COMMAND_TEMP_MB" envDefault:"1024"`
	CommandProcesses int `env:"SAYSO_COMMAND_PROCESSES" envDefault:"512"`
	MaxCommands      int `env:"SAYSO_MAX_COMMANDS" envDefault:"8"`

	WebAllowedHosts []string `env:"SAYSO_WEB_ALLOWED_HOSTS"`
	BraveKey        string   `env:"BRAVE_API_KEY"`
	TavilyKey       string   `env:"TAVILY_API_KEY"`
	SearxngURL      string   `env:"SEARXNG_URL"`
	DisabledTools   []string `env:"SAYSO_DISABLED_TOOLS"`
	SkillsDir       string   `env:"SAYSO_SKILLS_DIR"`
	MCPConfig       string   `env:"SAYSO_MCP_CONFIG"`
	ToolsConfig     string   `env:"SAYSO_TOOLS_CONFIG"`

	HTTPAddr  string     `env:"SAYSO_HTTP_ADDR"`
	PublicURL string     `env:"SAYSO_PUBLIC_URL"` // with no slash at its end
	LogLevel  slog.Level `env:"SAYSO_LOG_LEVEL" envDefault:"info"`

	// DotEnv and UserFile are where the two settings files are, or would be. Either may be "".
	DotEnv, UserFile string
	// Files lists those of the two that were read.
	Files []string

	// Untrusted is set when the .env has settings that are not applied. Nothing may then start.
	Untrusted *UntrustedError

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
		if value = unwrap(value); name != "" && value != "" {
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
// An *UntrustedError comes alone, since other faults may only follow from it.
func Load(environ []string, dotenvPath string) (Settings, error) {
	s := fromEnviron(environ)
	problems := s.readFiles(dotenvPath)
	problems = append(problems, s.parse()...)
	if s.Telegram.WebhookURL != "" && s.Getenv("SAYSO_HTTP_ADDR") == "" {
		problems = append(problems, errors.New("TELEGRAM_WEBHOOK_URL needs SAYSO_HTTP_ADDR, the address to listen on, such as :8080"))
	}
	problems = append(problems, s.resolvePaths()...)
	problems = append(problems, s.resolveSecrets()...)
	if s.Untrusted = s.untrusted(); s.Untrusted != nil {
		return s, s.Untrusted
	}
	return s, errors.Join(problems...)
}

// unwrap removes the quotes and line ends that `docker run --env-file` leaves on a value.
func unwrap(value string) string {
	value = strings.TrimSpace(value)
	if n := len(value); n >= 2 && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == n-2 {
		return value[1 : n-1]
	}
	return value
}

// fold gives the form of a variable's name by which it is looked up. Windows ignores its case.
func fold(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// HasPlatform reports whether Telegram or Discord has a token.
func (s Settings) HasPlatform() bool { return s.Telegram.Token != "" || s.Discord.Token != "" }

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

// Secrets lists the bot tokens, the search keys, the named secrets and the passwords in URLs.
// Model providers' keys are not among them.
func (s Settings) Secrets() []string {
	secrets := []string{s.Telegram.Token, s.Discord.Token, s.BraveKey, s.TavilyKey}
	for _, named := range s.NamedSecrets {
		secrets = append(secrets, named.Value)
	}
	proxy := s.proxy()
	for _, address := range []string{s.SearxngURL, s.Telegram.APIURL, s.Discord.APIURL, s.CatalogURL, proxy.HTTPProxy, proxy.HTTPSProxy} {
		if u, err := url.Parse(address); err == nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password)
		}
	}
	return slices.DeleteFunc(secrets, func(v string) bool { return v == "" })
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
	return &httpproxy.Config{HTTPProxy: cmp.Or(either("HTTP_PROXY"), all), HTTPSProxy: cmp.Or(either("HTTPS_PROXY"), all), NoProxy: either("NO_PROXY")}
}
