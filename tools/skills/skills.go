// Package skills reads and writes folders in the Agent Skills format. The prompt carries
// one line for each; the model loads a skill's instructions and files on demand.
package skills

import (
	"cmp"
	"embed"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

//go:embed builtin
var builtin embed.FS

const (
	manifest  = "SKILL.md"
	maxSkills = 1000
	maxFile   = 256 << 10
	maxIndex  = 4000 // bytes
	maxBlurb  = 250  // characters of a description in the index
)

// Config says where the skills are.
type Config struct {
	Dir string // may be missing
	// ReadOnly leaves out save_skill, and refuses every other change.
	ReadOnly bool
	Log      *slog.Logger
}

// A Library is the skills of one folder. Their texts are read at each load. It is safe for concurrent use.
type Library struct {
	config   Config
	listing  atomic.Pointer[listing]
	changing sync.Mutex // held while the folder is changed or searched
}

type skill struct {
	name, description string
	folder            string // on disk; "" for a built-in skill
	collection        string // the folder at the top, if that is not its own
	manual            bool   // only a person may start it
	saved             bool   // by the agent
}

// Open finds the skills in the subfolders of dir, which may be missing, and
// adds the built-in ones. A broken skill is logged and left out.
func Open(config Config) *Library {
	l := &Library{config: config}
	l.rescan()
	for _, problem := range l.Problems() {
		cmp.Or(config.Log, slog.Default()).Warn("skill skipped", "reason", problem)
	}
	return l
}

// rescan searches the folder again. l.changing is held, so that an older search cannot replace a newer one.
func (l *Library) rescan() { l.listing.Store(scan(l.config.Dir)) }

func (l *Library) named(name string) (skill, error) {
	s, ok := l.listing.Load().named(strings.TrimSpace(name))
	if !ok {
		return s, fmt.Errorf("there is no skill named %q; find_skills lists them", clip.Line(name, 80))
	}
	return s, nil
}

// read returns one of the skill's text files. No name or link leads out of its folder.
func (s skill) read(name string) (string, error) {
	if s.folder == "" {
		data, err := builtin.ReadFile("builtin/" + s.name + "/" + name)
		return string(data), err
	}
	data, err := readIn(s.folder, name)
	if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}

func readIn(folder, name string) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return textfile.Read(root.OpenFile, name, maxFile)
}

func (s skill) document() (document, error) {
	text, err := s.read(manifest)
	if err != nil {
		return document{}, err
	}
	return parse(text, s.name)
}

// Index gives the prompt's line "- name: description" for as many skills as fit,
// each ending in a newline. It changes only when a skill is saved or removed, and with List.
func (l *Library) Index() string {
	var index strings.Builder
	offered := l.listing.Load().forModel()
	for i, s := range offered {
		line := fmt.Sprintf("- %s: %s\n", s.name, clip.Line(s.description, maxBlurb))
		if index.Len()+len(line) > maxIndex {
			fmt.Fprintf(&index, "- and %d more: use find_skills\n", len(offered)-i)
			break
		}
		index.WriteString(line)
	}
	return index.String()
}

// Problems says why each skipped skill was skipped.
func (l *Library) Problems() []error { return slices.Clone(l.listing.Load().problems) }

// An Info describes a skill to a person.
type Info struct {
	Name, Description string
	// Saved says that the agent wrote it, and Manual that only a person may start it.
	Saved, Manual, BuiltIn bool
}

// List searches the folder again, and gives every skill.
func (l *Library) List() (all []Info) {
	l.changing.Lock()
	defer l.changing.Unlock()
	l.rescan()
	for _, s := range l.listing.Load().skills {
		all = append(all, Info{
			Name: s.name, Description: s.description, Saved: s.saved, Manual: s.manual, BuiltIn: s.folder == "",
		})
	}
	return all
}

// Request words a person's message that starts a skill. It holds the
// instructions, since the model may not load those of a manual skill.
func (l *Library) Request(name, input string) (string, error) {
	s, err := l.named(name)
	if err != nil {
		return "", err
	}
	text, _, err := s.instructions()
	request := "Follow the skill " + s.name + " now. Its instructions are below, so do not load it.\n"
	if input != "" {
		request += "My input for it: " + input + "\n"
	}
	return request + "\n" + strings.ReplaceAll(text, "$ARGUMENTS", input), err
}
