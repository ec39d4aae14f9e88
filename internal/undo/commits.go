package undo

import (
	"bytes"
	"encoding/hex"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/textfile"
)

const maxGitFile = 64 << 20 // bytes of a log or a pack's index that are searched

var (
	objectID = regexp.MustCompile(`\b[0-9a-f]{40,64}\b`)
	// A line of a remote branch's log gives the commit that was pushed. Git does not translate it.
	pushLine = regexp.MustCompile(`(?m)^\w+ (\w+) .*\tupdate by push$`)
)

// A repository is a git folder as it is now, with what a task did to it.
type repository struct {
	*vault
	top     string
	changes changes
	ended   time.Time // when the task last changed anything
	// made holds the objects that the task made, and tips the commits that it left its branches at.
	made, tips map[string]bool
}

// fateOfRepository says whether a repository's state can go back without harm to what has happened there since.
func (v *vault) fateOfRepository(top string, cs changes, ended time.Time) verdict {
	r := repository{vault: v, top: top, changes: cs, ended: ended, made: map[string]bool{}, tips: map[string]bool{}}
	fate := goes
	for name, c := range cs {
		// Git keeps a new object in a file of its own, such as objects/5e/1c309d….
		if start := path.Dir(name); c.isNew() && path.Dir(start) == top+"/objects" {
			r.made[path.Base(start)+path.Base(name)] = true
		}
		if _, part := inRepository(name); part == gitState && strings.HasPrefix(name, top+"/refs/") {
			r.tips[r.idIn(c.After)] = true
			if id := r.idIn(c.Before); id != "" && !r.willHave(id) {
				fate = entangled
			}
		}
	}
	_ = fs.WalkDir(v.root.FS(), top, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() && isImmutable(name) {
			return fs.SkipDir
		}
		if info, err := d.Info(); err == nil && !d.IsDir() && (strings.Contains(name, "/refs/") || d.Name() == "HEAD") {
			fate = max(fate, r.fateIn(name, info.ModTime()))
		}
		return nil
	})
	return fate
}

func (r repository) idIn(ref entry) string {
	content, _ := r.readAll(ref, maxGitFile)
	return objectID.FindString(string(content))
}

func (r repository) read(name string) []byte {
	content, _ := textfile.Read(r.root.OpenFile, name, maxGitFile) // What cannot be read names no commit.
	return content
}

// fateIn reads one branch, tag or HEAD, or its log.
func (r repository) fateIn(name string, modified time.Time) verdict {
	c, own := r.changes[name]
	_, part := inRepository(name)
	if own && part != gitStock {
		return goes
	}
	text := string(r.read(name))
	if part != gitStock {
		if branch, ok := strings.CutPrefix(strings.TrimSpace(text), "ref: "); ok && r.removes(r.top+"/"+branch) {
			return entangled
		}
		if slices.ContainsFunc(objectID.FindAllString(text, -1), func(id string) bool { return r.made[id] }) {
			return changedSince
		}
		return goes
	}
	for _, at := range pushLine.FindAllStringSubmatchIndex(text, -1) {
		id := text[at[2]:at[3]]
		byTask := own && int64(at[0]) >= c.Before.Size && int64(at[0]) < c.After.Size
		since := modified.After(r.ended) && at[1] == len(text)-1
		if byTask || r.made[id] || since && r.tips[id] {
			return pushed
		}
	}
	return goes
}

// removes reports whether going back would delete a branch that somebody has since switched to.
func (r repository) removes(branch string) bool {
	ref := strings.TrimPrefix(branch, r.top+"/")
	packed := bytes.Contains(r.read(r.top+"/packed-refs"), []byte(" "+ref+"\n"))
	_, switched := r.changes[r.top+"/logs/HEAD"] // Then the task itself committed to it, and it had no commit before.
	return r.changes[branch].isNew() && !packed && !switched
}

// willHave is false only of an object that git has surely pruned since.
func (r repository) willHave(id string) bool {
	objects := r.top + "/objects/"
	for _, name := range []string{objects + id[:2] + "/" + id[2:], objects + "info/alternates"} {
		if _, err := r.root.Lstat(name); err == nil || r.changes[name].Before.exists() {
			return true
		}
	}
	for name, c := range r.changes {
		if c.Before.exists() && strings.HasPrefix(name, objects+"pack/pack-") {
			return true
		}
	}
	raw, _ := hex.DecodeString(id)
	pattern := strings.NewReplacer("[", `\[`, "*", `\*`, "?", `\?`).Replace(objects) + "pack/*.idx"
	indexes, _ := fs.Glob(r.root.FS(), pattern)
	return slices.ContainsFunc(indexes, func(name string) bool {
		index := r.read(name)
		return index == nil || bytes.Contains(index, raw)
	})
}
