// Package skills reads folders in the Agent Skills format. The prompt carries
// one line for each; the model loads a skill's instructions and files on demand.
package skills

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

//go:embed builtin
var builtin embed.FS

const (
	manifest  = "SKILL.md"
	maxSkills = 1000
	maxFile   = 64 << 10 // what is loaded never leaves the conversation
	maxIndex  = 4000     // bytes
	maxBlurb  = 250      // characters of a description in the index
)

// A Library is the skills that were found at start. Their texts are read at each load.
type Library struct {
	skills   []skill // the user's by folder name, then the built-in ones
	problems []error
}

type skill struct {
	name, description string
	folder            string // on disk; "" for a built-in skill
}

// Open finds the skills in the subfolders of dir, which may be missing, and
// adds the built-in ones. A broken skill is logged and left out.
func Open(dir string, log *slog.Logger) *Library {
	l := new(Library)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.problems = append(l.problems, err)
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		switch info, err := os.Stat(path); {
		case strings.HasPrefix(e.Name(), "."):
		case err != nil:
			l.problems = append(l.problems, err)
		case info.IsDir():
			if err := l.add(skill{name: e.Name(), folder: path}); err != nil {
				l.problems = append(l.problems, fmt.Errorf("%s: %w", filepath.Join(path, manifest), err))
			}
		case e.Name() == manifest:
			l.problems = append(l.problems, fmt.Errorf("%s: move it into a subfolder named after the skill", path))
		}
	}
	entries, _ = builtin.ReadDir("builtin")
	for _, e := range entries {
		_ = l.add(skill{name: e.Name()}) // refused if the user has one of that name
	}
	for _, problem := range l.problems {
		log.Warn("skill skipped", "reason", problem)
	}
	return l
}

// add takes a skill that is named after its folder so far.
func (l *Library) add(s skill) error {
	text, err := s.read(manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the file is missing; each folder needs one, spelt just so")
	} else if err != nil {
		return err
	}
	doc, err := parse(text, s.name)
	if err != nil {
		return err
	}
	if other, err := l.named(doc.Name); err == nil {
		return fmt.Errorf("%s has the name %q too; rename one", other.folder, doc.Name)
	}
	if len(l.skills) == maxSkills {
		return fmt.Errorf("there are over %d skills; remove some", maxSkills)
	}
	s.name, s.description = doc.Name, doc.Description
	l.skills = append(l.skills, s)
	return nil
}

func (l *Library) named(name string) (skill, error) {
	if i := slices.IndexFunc(l.skills, func(s skill) bool { return strings.EqualFold(s.name, name) }); i >= 0 {
		return l.skills[i], nil
	}
	return skill{}, fmt.Errorf("there is no skill named %q; find_skills lists them", clip.Line(name, 80))
}

// read returns one of the skill's text files. No name or link leads out of its folder.
func (s skill) read(name string) (string, error) {
	if s.folder == "" {
		data, err := builtin.ReadFile("builtin/" + s.name + "/" + name)
		return string(data), err
	}
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	data, err := textfile.Read(root.OpenFile, name, maxFile)
	if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}

// Index gives the prompt's line "- name: description" for as many skills as
// fit, each ending in a newline. It never changes.
func (l *Library) Index() string {
	var index strings.Builder
	for i, s := range l.skills {
		line := fmt.Sprintf("- %s: %s\n", s.name, clip.Line(s.description, maxBlurb))
		if index.Len()+len(line) > maxIndex {
			fmt.Fprintf(&index, "- and %d more: use find_skills\n", len(l.skills)-i)
			break
		}
		index.WriteString(line)
	}
	return index.String()
}

// Problems says why each skipped skill was skipped.
func (l *Library) Problems() []error { return slices.Clone(l.problems) }
