package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxDepth   = 6    // folders from the top of a collection to a skill
	maxFolders = 5000 // that are searched in one collection
)

// A listing is what one search of the folder found. It never changes afterwards.
type listing struct {
	skills   []skill // the user's by folder name, then the built-in ones
	problems []error
}

// scan finds the skills in dir's subfolders, and in collections there, and adds the built-in ones.
func scan(dir string) *listing {
	s := new(listing)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.problems = append(s.problems, err)
	}
	var collections []string
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		switch info, err := os.Stat(path); {
		case strings.HasPrefix(e.Name(), "."):
		case err != nil:
			s.problems = append(s.problems, err)
		case info.IsDir() && exists(filepath.Join(path, manifest)):
			s.note(path, s.add(skill{name: e.Name(), folder: path}, ""))
		case info.IsDir():
			collections = append(collections, path)
		case e.Name() == manifest:
			s.problems = append(s.problems, fmt.Errorf("%s: move it into a subfolder named after the skill", path))
		}
	}
	for _, collection := range collections { // These come second, so that the user's own skill keeps its name.
		s.addCollection(collection)
	}
	entries, _ = builtin.ReadDir("builtin")
	for _, e := range entries {
		_ = s.add(skill{name: e.Name()}, "") // refused if the user has one of that name
	}
	return s
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s *listing) note(folder string, err error) {
	if err != nil {
		s.problems = append(s.problems, fmt.Errorf("%s: %w", filepath.Join(folder, manifest), err))
	}
}

// addCollection adds the skills anywhere below a folder.
func (s *listing) addCollection(collection string) {
	folders, complete := skillFolders(collection)
	for _, folder := range folders {
		s.note(folder, s.add(skill{name: filepath.Base(folder), folder: folder}, collection))
	}
	entries, err := os.ReadDir(collection)
	switch {
	case err != nil:
		s.problems = append(s.problems, err)
	case !complete:
		s.problems = append(s.problems, fmt.Errorf("%s: only its first %d folders were searched; "+
			"link to the skills that you want", collection, maxFolders))
	case len(folders) == 0 && len(entries) > 0:
		s.note(collection, errors.New("the file is missing; each skill's folder needs one, spelt just so"))
	}
}

// skillFolders searches level by level, and follows no link. Hidden folders, such as
// .claude/skills, come last, as they often hold copies for one agent.
func skillFolders(top string) (found []string, complete bool) {
	level, searched := []string{top}, 0
	for range maxDepth + 1 {
		var next []string
		for _, folder := range level {
			searched++
			if searched > maxFolders {
				return found, false
			}
			entries, _ := os.ReadDir(folder) // One that cannot be read holds no skill that could be.
			if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == manifest }) {
				found = append(found, folder)
				continue
			}
			for _, e := range entries {
				if e.IsDir() && !slices.Contains([]string{".git", ".venv", "node_modules", "__pycache__"}, e.Name()) {
					next = append(next, filepath.Join(folder, e.Name()))
				}
			}
		}
		level = next
	}
	hidden := func(folder string) int { return strings.Count(filepath.ToSlash(folder), "/.") }
	slices.SortStableFunc(found, func(a, b string) int { return hidden(a) - hidden(b) })
	return found, true
}

// add reads and lists a skill, which until then has its folder's name. A second copy within one
// collection is passed over.
func (s *listing) add(found skill, collection string) error {
	doc, err := found.document()
	if err != nil {
		return err
	}
	switch other, taken := s.named(doc.Name); {
	case taken && collection != "" && other.collection == collection:
		return nil
	case taken:
		return fmt.Errorf("%s has the name %q too; rename one", other.folder, doc.Name)
	case len(s.skills) >= maxSkills:
		return fmt.Errorf("there are over %d skills; remove some", maxSkills)
	}
	found.name, found.description, found.collection = doc.Name, doc.Description, collection
	found.manual, found.saved = doc.manual(), doc.saved() && collection == ""
	s.skills = append(s.skills, found)
	return nil
}

func (s *listing) named(name string) (skill, bool) {
	if i := slices.IndexFunc(s.skills, func(one skill) bool { return strings.EqualFold(one.name, name) }); i >= 0 {
		return s.skills[i], true
	}
	return skill{}, false
}

// forModel lists the skills that the model may choose by itself.
func (s *listing) forModel() []skill {
	return slices.DeleteFunc(slices.Clone(s.skills), func(one skill) bool { return one.manual })
}
