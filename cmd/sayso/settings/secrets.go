package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/dotenv"
	"github.com/sayso/sayso/internal/secret"
)

// A NamedSecret is a variable that the agent may use without seeing it.
type NamedSecret struct {
	Name  string
	Hosts []string // in lower case; empty if the setting names none
	Value string
}

// resolveSecrets fills NamedSecrets. A faulty entry is named by its place, since it may be a value pasted for a name.
func (s *Settings) resolveSecrets() (problems []error) {
	for place, entry := range s.SecretNames {
		name, to, hasHost := strings.Cut(entry, "@")
		to, plainHost := host(to)
		value, fault := s.Getenv(name), ""
		switch {
		case !dotenv.IsName(name) || strings.Contains(name, ".") || hasHost && (to == "" || !plainHost):
			fault = fmt.Sprintf("entry %d must be NAME or NAME@host, such as GITHUB_TOKEN@api.github.com", place+1)
		case value == "" && (name != strings.ToUpper(name) || !strings.Contains(name, "_")):
			fault = fmt.Sprintf("entry %d is not the name of a variable that is set; set one to the secret, and list its name", place+1)
		case value == "":
			fault = name + " is not set; set it, or remove it from the list"
		case value == s.Telegram.Token || strings.TrimPrefix(value, "Bot ") == s.Discord.Token:
			fault = name + " holds the bot's own token, with which the agent could speak and listen as the bot; remove it from the list"
		case secret.NewSet(value).Hide(value) == value:
			fault = name + " is too short to be hidden; a secret needs at least 8 characters"
		}
		if fault != "" {
			problems = append(problems, fmt.Errorf("SAYSO_SECRETS: %s", fault))
			continue
		}
		i := slices.IndexFunc(s.NamedSecrets, func(n NamedSecret) bool { return n.Name == name })
		if i < 0 {
			i, s.NamedSecrets = len(s.NamedSecrets), append(s.NamedSecrets, NamedSecret{Name: name, Value: value})
		}
		if named := &s.NamedSecrets[i]; hasHost && !slices.Contains(named.Hosts, to) {
			named.Hosts = append(named.Hosts, to)
		}
	}
	return problems
}
