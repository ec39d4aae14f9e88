package undo

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/sayso/sayso/internal/textfile"
)

const maxRefLog = 64 << 20

var (
	objectID = regexp.MustCompile(`\b[0-9a-f]{40,64}\b`)
	// A line of a remote branch's log gives the commit that was pushed. Git does not translate it.
	pushLine = regexp.MustCompile(`(?m)^\w+ (\w+) .*\tupdate by push$`)
)

// fateOfCommits says whether the commits that were made along with some changes have
// been pushed, or have become part of a branch or a tag that is not among those changes.
func (v *vault) fateOfCommits(repository string, cs changes) verdict {
	made := map[string]bool{}
	for name, c := range cs {
		// Git keeps a new object in a file of its own, such as objects/5e/1c309d….
		if dir, rest := path.Split(name); c.isNew() && isBelow(name, repository) && isImmutable(name) {
			made[path.Base(dir)+rest] = true
		}
	}
	fate := goes
	_ = fs.WalkDir(v.root.FS(), repository, func(name string, d fs.DirEntry, err error) error {
		if err != nil || len(made) == 0 || d.IsDir() && isImmutable(name) {
			return fs.SkipDir
		}
		_, part := inRepository(name)
		if _, own := cs[name]; !d.IsDir() && strings.Contains(name, "/refs/") && (part == gitStock || !own) {
			text, _ := textfile.Read(v.root.OpenFile, name, maxRefLog) // What cannot be read names no commit.
			fate = max(fate, fateIn(string(text), part, made))
		}
		return nil
	})
	return fate
}

// fateIn reads one branch or tag, or its log.
func fateIn(text string, part gitPart, made map[string]bool) verdict {
	switch part {
	case gitState:
		for _, id := range objectID.FindAllString(text, -1) {
			if made[id] {
				return changedSince
			}
		}
	case gitStock:
		for _, push := range pushLine.FindAllStringSubmatch(text, -1) {
			if made[push[1]] {
				return pushed
			}
		}
	}
	return goes
}
