package settings

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/providers/directory"
)

// Concerns returns a test for whether Sayso reads a variable by its own choice: a setting or a
// slip in the name of one, a provider's key or address, a proxy, or the place of the data folder.
func Concerns() func(name string) bool {
	own := slices.Collect(maps.Keys(rules(new(Settings))))
	others := append(directory.Variables(), "XDG_DATA_HOME")
	return func(name string) bool {
		upper := strings.ToUpper(name)
		meant := func(setting string) bool { return oneSlipApart(upper, setting) }
		return strings.HasPrefix(upper, "SAYSO_") || isProxy(name) ||
			slices.Contains(own, fold(name)) || slices.Contains(others, fold(name)) ||
			inOwnFamily(name) && slices.ContainsFunc(own, meant)
	}
}

func isProxy(name string) bool {
	return slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}, strings.ToUpper(name))
}

// inOwnFamily reports whether a name starts as Sayso's own settings do.
func inOwnFamily(name string) bool {
	family, _, _ := strings.Cut(strings.ToUpper(name), "_")
	return family == "SAYSO" || family == "TELEGRAM" || family == "DISCORD"
}

// reference matches each way in which the MCP and providers files name a variable, or ask for an input.
var reference = regexp.MustCompile(`(?:\$\{?(?:env:)?|\{env:)(input:|user_config\.)?([\w.-]+)`)

// referenced lists the variables that SAYSO_SECRETS, the MCP file and the providers file name.
func (s Settings) referenced() (names []string) {
	for _, entry := range s.SecretNames {
		name, _, _ := strings.Cut(entry, "@")
		names = append(names, fold(name))
	}
	for _, path := range []string{s.MCPConfig, s.ProvidersConfig} {
		// Whoever reads these files for their content reports their faults.
		data, _ := textfile.Read(os.OpenFile, path, maxConfigFile)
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
