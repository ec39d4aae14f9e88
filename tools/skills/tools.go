package skills

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	maxFound  = 20
	maxListed = 40 // of a skill's files
)

type findArgs struct {
	Query string `json:"query,omitempty" jsonschema:"a few words about the task"`
}

type loadArgs struct {
	Name string `json:"name"`
}

type sectionArgs struct {
	Name    string `json:"name" jsonschema:"the skill"`
	Section string `json:"section" jsonschema:"a file in its folder, such as references/api.md"`
}

// Tools returns find_skills, load_skill, load_skill_section and, unless the library is read-only, save_skill.
func (l *Library) Tools() []tools.Tool {
	spec := func(name, description string, deferred bool) tools.Spec {
		return tools.Spec{
			Name: name, Description: description, Tier: approval.ReadOnly, Deferred: deferred, Plain: true,
		}
	}
	all := []tools.Tool{
		tools.Simple(spec("find_skills", "Search all skills by keyword.", true),
			"Find skills", func(a findArgs) string { return a.Query }, l.find),
		tools.Simple(spec("load_skill", "Load a skill's instructions before a task that it fits.", false),
			"Load skill", func(a loadArgs) string { return a.Name }, l.load),
		tools.Simple(spec("load_skill_section", "Load one of a skill's other files.", true),
			"Load skill", func(a sectionArgs) string { return a.Name + "/" + a.Section }, l.loadSection),
	}
	if l.config.ReadOnly {
		return all
	}
	return append(all, l.saveTool())
}

func (l *Library) find(_ context.Context, _ tools.Env, args findArgs) (tools.Result, error) {
	words := strings.Fields(strings.ToLower(args.Query))
	score := func(s skill) (points int) {
		for _, word := range words {
			if strings.Contains(strings.ToLower(s.name), word) {
				points += 3
			} else if strings.Contains(strings.ToLower(s.description), word) {
				points++
			}
		}
		return points
	}
	found := slices.DeleteFunc(l.listing.Load().forModel(), func(s skill) bool {
		return len(words) > 0 && score(s) == 0
	})
	slices.SortStableFunc(found, func(a, b skill) int { return score(b) - score(a) })
	var text strings.Builder
	for _, s := range found[:min(len(found), maxFound)] {
		fmt.Fprintf(&text, "- %s: %s\n", s.name, s.description)
	}
	if len(found) > maxFound {
		fmt.Fprintf(&text, "[%d more. Narrow the query.]", len(found)-maxFound)
	}
	return tools.Result{Text: cmp.Or(text.String(), "No skill matches. Try other words, or go on without one.")}, nil
}

func (l *Library) load(_ context.Context, _ tools.Env, args loadArgs) (tools.Result, error) {
	s, err := l.named(args.Name)
	if err != nil {
		return tools.Result{}, err
	}
	text, manual, err := s.instructions()
	if manual {
		return tools.Result{}, errManual(s)
	}
	return tools.Result{Text: text, Keep: true}, err
}

func errManual(s skill) error {
	return fmt.Errorf("only the user can start this skill, by sending /skills %s", s.name)
}

// instructions reads the skill as it is now.
func (s skill) instructions() (text string, manual bool, err error) {
	doc, err := s.document()
	if err != nil {
		return "", false, fmt.Errorf("the skill %s can no longer be read: %w", s.name, err)
	}
	text = s.heading() + cmp.Or(doc.body, doc.Description)
	if s.folder != "" { // Published skills name their own folder in these ways.
		text = strings.NewReplacer("${CLAUDE_SKILL_DIR}", s.folder, "{baseDir}", s.folder).Replace(text)
	}
	if files := s.files(); files != "" {
		text += "\n\n[Files for load_skill_section: " + files + "]"
	}
	return text, doc.manual(), nil
}

func (l *Library) loadSection(_ context.Context, _ tools.Env, args sectionArgs) (tools.Result, error) {
	s, err := l.named(args.Name)
	if err != nil {
		return tools.Result{}, err
	}
	name := path.Clean(strings.TrimPrefix(args.Section, s.folder+"/"))
	if s.manual && strings.EqualFold(name, manifest) {
		return tools.Result{}, errManual(s)
	}
	text, err := "", fs.ErrNotExist
	if !strings.Contains("/"+name, "/.") { // a skill may keep its scripts' keys in a .env
		text, err = s.read(name)
	}
	if err != nil {
		return tools.Result{}, fmt.Errorf("cannot load %q: %w. The skill's files: %s",
			clip.Line(name, 80), err, cmp.Or(s.files(), "none"))
	}
	return tools.Result{Text: s.heading() + text, Keep: true}, nil
}

func (s skill) heading() string {
	if s.folder == "" {
		return ""
	}
	return fmt.Sprintf("[This skill's folder is %s. "+
		"Commands start in the workspace, so give its scripts by full path.]\n", s.folder)
}

// files names what else the folder holds, apart from hidden files.
func (s skill) files() string {
	if s.folder == "" {
		return ""
	}
	var names []string
	_ = fs.WalkDir(os.DirFS(s.folder), ".", func(name string, d fs.DirEntry, _ error) error {
		switch {
		case name == "." || name == manifest:
		case strings.HasPrefix(d.Name(), ".") || d.Name() == "node_modules" || d.Name() == "__pycache__":
			if d.IsDir() {
				return fs.SkipDir
			}
		case len(names) == maxListed:
			names = append(names, "and more")
			return fs.SkipAll
		case !d.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return strings.Join(names, ", ")
}
