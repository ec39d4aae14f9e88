package settings

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/dotenv"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/setting"
)

// Secrets lists the values of secret settings, the named secrets and the passwords in URLs.
// Model providers' keys are not among them.
func (s Settings) Secrets() []string { return slices.Clone(s.secrets) }

// resolveSecrets gathers what Secrets lists.
func (s *Settings) resolveSecrets(all roster) (problems []error) {
	for _, d := range all {
		switch d.Secrecy {
		case setting.Hidden, setting.BotToken:
			s.secrets = append(s.secrets, d.Text())
		case setting.PasswordInURL:
			s.secrets = append(s.secrets, password(d.Text()))
		case setting.Public:
		}
	}
	problems = s.resolveNamedSecrets(all)
	for _, named := range s.NamedSecrets {
		s.secrets = append(s.secrets, named.Value)
	}
	proxy := s.proxy()
	s.secrets = append(s.secrets, password(proxy.HTTPProxy), password(proxy.HTTPSProxy))
	s.secrets = slices.DeleteFunc(s.secrets, func(v string) bool { return v == "" })
	return problems
}

func password(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	password, _ := u.User.Password()
	return password
}

// holdsBotToken reports whether a value is a platform's token, in any way that its setting may be written.
func (r roster) holdsBotToken(value string) bool {
	return slices.ContainsFunc(r, func(d setting.Setting) bool {
		cleaned, _ := d.Clean(value)
		return d.Secrecy == setting.BotToken && cleaned != "" && cleaned == d.Text()
	})
}

// resolveNamedSecrets fills NamedSecrets.
// A faulty entry is named by its place, since it may be a value pasted for a name.
func (s *Settings) resolveNamedSecrets(all roster) (problems []error) {
	for place, entry := range s.SecretNames {
		name, to, hasHost := strings.Cut(entry, "@")
		to, plainHost := setting.Host(to)
		value, fault := s.Getenv(name), ""
		switch {
		case !dotenv.IsName(name) || strings.Contains(name, ".") || hasHost && (to == "" || !plainHost):
			fault = fmt.Sprintf("entry %d must be NAME or NAME@host, such as GITHUB_TOKEN@api.github.com", place+1)
		case value == "" && (name != strings.ToUpper(name) || !strings.Contains(name, "_")):
			fault = fmt.Sprintf(
				"entry %d is not the name of a variable that is set; set one to the secret, and list its name", place+1)
		case value == "":
			fault = name + " is not set; set it, or remove it from the list"
		case all.holdsBotToken(value):
			fault = name + " holds the bot's own token, with which the agent could speak and listen as the bot; " +
				"remove it from the list"
		case secret.NewSet(value).Hide(value) == value:
			fault = name + " is too short to be hidden; a secret needs at least 8 characters"
		}
		if fault != "" {
			problems = append(problems, fmt.Errorf("SAYSO_SECRETS: %s", fault))
			continue
		}
		i := slices.IndexFunc(s.NamedSecrets, func(n secret.Named) bool { return n.Name == name })
		if i < 0 {
			i, s.NamedSecrets = len(s.NamedSecrets), append(s.NamedSecrets, secret.Named{Name: name, Value: value})
		}
		if named := &s.NamedSecrets[i]; hasHost && !slices.Contains(named.Hosts, to) {
			named.Hosts = append(named.Hosts, to)
		}
	}
	return problems
}
