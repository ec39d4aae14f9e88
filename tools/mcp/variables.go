package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/dotenv"
	"github.com/sayso/sayso/internal/textfile"
)

// An expander fills in the variables of one entry.
type expander struct {
	entry  *entry
	getenv func(string) string
	folder string // of the file
	unset  []string
}

func (e *entry) expand(getenv func(string) string, folder string) error {
	x := expander{entry: e, getenv: getenv, folder: folder}
	e.program, e.Cwd, e.EnvFile = x.text(e.program), x.text(e.Cwd), x.text(e.EnvFile)
	e.URL = strings.TrimSpace(x.text(e.URL))
	for i, arg := range e.Args {
		e.Args[i] = scalar(x.text(string(arg)))
	}
	for _, paths := range []list{e.Paths, e.ReadPaths} {
		for i, path := range paths {
			paths[i] = x.text(path)
		}
	}
	for name, value := range e.Headers { // Pasted from a web page, they may hold no-break spaces.
		e.Headers[name] = scalar(clip.OneLine(string(value)))
	}
	for _, values := range []map[string]scalar{e.Env, e.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = scalar(x.setting(name, string(values[name])))
		}
	}
	o := &e.OAuth
	o.ClientID, o.ClientSecret = x.setting("", o.ClientID), x.setting("secret", o.ClientSecret)
	o.RedirectURI = x.text(o.RedirectURI)
	if len(x.unset) > 0 {
		return fmt.Errorf("set %s in the environment or in .env", strings.Join(slices.Compact(x.unset), " and "))
	}
	return e.readEnvFile(folder)
}

func (x *expander) text(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "${env:", "${"), "{env:", "${")
	text = textfile.ExpandVariables(text, x.value)
	x.entry.noteSecret("", text)
	return text
}

// setting expands a named value. There alone, a last word $NAME counts as a variable too, if one of that name is set.
func (x *expander) setting(name, text string) string {
	start := strings.LastIndexByte(text, ' ') + 1
	if variable, ok := strings.CutPrefix(text[start:], "$"); ok && x.getenv(variable) != "" {
		text = text[:start] + "${" + variable + "}"
	}
	text = x.text(text)
	x.entry.noteSecret(name, text)
	return text
}

func (x *expander) value(name, fallback string, optional bool) string {
	switch name {
	case "workspaceFolder", "workspaceRoot", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR", "extensionPath", "__dirname":
		return cmp.Or(x.getenv(name), x.folder)
	case "pathSeparator", "/":
		return string(filepath.Separator)
	case "userHome":
		name = "HOME"
	}
	// Other clients ask the user for these. The prefix keeps a published file from getting Sayso's own keys that way.
	for _, kind := range []string{"input:", "user_config."} {
		if asked, ok := strings.CutPrefix(name, kind); ok {
			name = "MCP_" + strings.ToUpper(strings.ReplaceAll(clip.Slug(asked), "-", "_"))
		}
	}
	value := x.getenv(name)
	if value == "" && !optional {
		x.unset = append(x.unset, name)
	}
	x.entry.noteSecret(name, value)
	return cmp.Or(value, fallback)
}

// readEnvFile adds the file's variables to those in env, which win.
func (e *entry) readEnvFile(folder string) error {
	if e.EnvFile == "" || e.program == "" {
		return nil
	}
	if !filepath.IsAbs(e.EnvFile) {
		e.EnvFile = filepath.Join(folder, e.EnvFile)
	}
	data, err := textfile.Read(os.OpenFile, e.EnvFile, maxConfig)
	text, decodeErr := textfile.Decode(data)
	if err = cmp.Or(err, decodeErr); err != nil {
		return fmt.Errorf(`"envFile": %w`, err)
	}
	values := map[string]string{}
	above := func(name string) string { return values[name] } // Sayso's own variables stay out of reach.
	if faults := dotenv.Parse(text, above, func(name, value string) { values[name] = value }); len(faults) > 0 {
		return fmt.Errorf(`"envFile": %w`, faults[0])
	}
	env := map[string]scalar{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env[name] = scalar(values[name])
		e.noteSecret(name, values[name])
	}
	maps.Copy(env, e.Env)
	e.Env = env
	return nil
}
