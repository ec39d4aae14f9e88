// Package prompt words what a model is told. The words are in the template files beside this one.
package prompt

import (
	"embed"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var files embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"trim": trim, "lines": lines, "list": list}).ParseFS(files, "*.tmpl"))

// trim takes off final line breaks, so that one empty line parts the sections whatever they hold.
func trim(text string) string { return strings.TrimRight(text, "\n") }

func lines(all []string) string { return trim(strings.Join(all, "\n")) }

func list(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return trim("- " + strings.Join(items, "\n- "))
}

// System is what a run's system prompt is made from. An empty field leaves its section out.
type System struct {
	SubAgent, Guest bool
	// Silence is what a scheduled run answers when it has nothing to say.
	Silence string

	// MoreTools and Skills are indexes, with one on each line.
	MoreTools, Skills  string
	Profiles           []Profile
	ReadPaths, Secrets []string

	Folder string
	// Guide is the folder's AGENTS.md, Role the profile's instructions, and Persona the chat's.
	Guide, Role, Persona string
	Notes                []string
}

// A Profile is an agent profile that a tool's argument can name.
type Profile struct{ Name, Description string }

// Text is the system prompt.
func (s System) Text() string { return render("system.tmpl", s) }

// Summary is the system prompt of the model that writes a summary.
func Summary() string { return render("summary.tmpl", nil) }

// Transcript gives that model one page of a conversation, along with the summary of all before it.
func Transcript(summary, page string) string {
	return render("transcript.tmpl", struct{ Summary, Page string }{summary, page})
}

// render panics on an error, since only a mistake in a built-in template can cause one.
func render(name string, data any) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.String()
}
