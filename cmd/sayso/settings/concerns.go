package settings

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/providers/directory"
)

// Concerns returns a test for whether Sayso reads a variable by its own choice: a setting or a
// slip in the name of one, a provider's key or address, a proxy, or the place of the data folder.
func Concerns(further ...setting.Setting) func(name string) bool {
	return roster(Declared(further...)).concerns
}

func (r roster) concerns(name string) bool {
	_, known := r.find(fold(name))
	return known || strings.HasPrefix(strings.ToUpper(name), "SAYSO_") || len(r.nearlySpelt(name)) > 0 ||
		isProxy(name) || slices.Contains(append(directory.Variables(), "XDG_DATA_HOME"), fold(name))
}

func isProxy(name string) bool {
	return slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}, strings.ToUpper(name))
}

// reference matches each way in which the MCP and providers files name a variable, or ask for an input.
var reference = regexp.MustCompile(`(?:\$\{?(?:env:)?|\{env:)(input:|user_config\.)?([\w.-]+)`)

// referenced lists the variables that SAYSO_SECRETS names, and those that files such as the MCP file refer to.
func (s Settings) referenced() (names []string) {
	for _, entry := range s.SecretNames {
		name, _, _ := strings.Cut(entry, "@")
		names = append(names, fold(name))
	}
	for _, place := range s.Places {
		if !place.namesVariables {
			continue
		}
		// Whoever reads these files for their content reports their faults.
		data, _ := textfile.Read(os.OpenFile, place.Path, maxConfigFile)
		text, _ := textfile.Decode(data)
		for _, match := range reference.FindAllStringSubmatch(text, -1) {
			name := match[2]
			if isInput := match[1] != ""; isInput {
				name = "MCP_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
			}
			names = append(names, fold(name))
		}
	}
	return names
}
