package settings

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/internal/dotenv"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/providers/directory"
)

const hidden = "(hidden)"

var (
	secretName = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASS|PWD|AUTH|CREDENTIAL`)
	// secretInURL matches what stands before the host, and the values of the query.
	secretInURL = regexp.MustCompile(`^(\w+://)?[^/?#]*(@)|([?&][^=&]*=)[^&]*`)
)

// Lines shows what the file sets, as NAME=value, and then names each line that is wrong.
// Keys, passwords and the values of variables that Sayso does not know are left out.
func (f LocalFile) Lines(further ...setting.Setting) (lines []string, faults []error) {
	all := roster(Declared(further...))
	values, secrets := map[string]string{}, secret.NewSet()
	// A reference to the environment or to a secret stays as it is written, which also shows where that would be sent.
	lookup := func(name string) string {
		if f.environment[fold(name)] != "" || values[fold(name)] != "" && all.isSecret(name) {
			return "${" + name + "}"
		}
		return values[fold(name)]
	}
	faults = dotenv.Parse(f.text, lookup, func(name, value string) {
		if value != "" {
			values[fold(name)] = value
		}
		if all.isSecret(name) {
			secrets.Add(value)
		}
	})
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := hidden
		if all.mayShow(name, values[name]) {
			value = printable(secrets.Hide(withoutPasswords(name, values[name])))
		}
		lines = append(lines, name+"="+value)
	}
	return lines, faults
}

func (r roster) isSecret(name string) bool {
	d, _ := r.find(fold(name))
	return d.Secrecy >= setting.Hidden || secretName.MatchString(name) && name != "SAYSO_SECRETS"
}

// mayShow is false for a setting whose value does not fit it too, since that may be a key in the wrong place.
func (r roster) mayShow(name, value string) bool {
	if r.isSecret(name) {
		return false
	}
	if d, known := r.find(name); known {
		_, fits := d.Clean(value)
		return fits || strings.Contains(value, "${")
	}
	return slices.Contains(directory.Variables(), name) || inherited(name) || strings.HasPrefix(name, "XDG_")
}

func withoutPasswords(name, value string) string {
	if !strings.Contains(value, "://") && !isProxy(name) {
		return value
	}
	return secretInURL.ReplaceAllString(value, "${1}${3}"+hidden+"${2}")
}

// printable spells out the characters with which text could rewrite the terminal, or hide a part of itself.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
