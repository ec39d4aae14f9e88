package confine

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/internal/textfile"
)

// npx and uvx write to their caches on every start. In the operator's, a server could plant code that then runs
// unconfined. So its home gets caches of its own, which start with what the operator has installed.
// None of this has to succeed, since both programs download whatever they miss.

// maxMirrored is the most entries of one folder of a cache that a home gets.
const maxMirrored = 100_000

// npmSettings are passed on to a server, as are the addresses of registries.
const npmSettings = "cafile proxy https-proxy offline prefer-offline fetch-retries"

// bringNpx copies the packages that the server names, with what the registry last said of them.
// They are copied because some servers keep their data among their own files.
func (p *plan) bringNpx(home *os.Root) {
	cache := p.inHome(".npm")
	if cache == "" {
		return
	}
	p.bringNpmSettings(home)
	for _, installed := range entries(filepath.Join(cache, "_npx"), "*") {
		packages := p.namedPackages(installed)
		if len(packages) > 0 && p.mirror(home, installed, copyFile) {
			p.bringAnswers(home, filepath.Join(cache, "_cacache"), packages)
		}
	}
}

// namedPackages returns those of an npx folder's packages that stand on the server's command line.
func (p *plan) namedPackages(dir string) (names []string) {
	var manifest struct{ Dependencies map[string]string }
	_ = json.Unmarshal([]byte(readStart(filepath.Join(dir, "package.json"), maxScript)), &manifest)
	for name := range manifest.Dependencies {
		isPackage := func(word string) bool { return word == name || strings.HasPrefix(word, name+"@") }
		if slices.ContainsFunc(p.words, isPackage) {
			names = append(names, name)
		}
	}
	return names
}

// bringAnswers copies the registry's answers about packages, without which npx does not start while it is offline.
func (p *plan) bringAnswers(home *os.Root, cache string, packages []string) {
	_ = filepath.WalkDir(filepath.Join(cache, "index-v5"), func(path string, _ fs.DirEntry, _ error) error {
		// A line is a checksum, a tab and a record.
		for line := range strings.Lines(readStart(path, maxScript)) {
			var record struct{ Key, Integrity string }
			_, text, _ := strings.Cut(line, "\t")
			_ = json.Unmarshal([]byte(text), &record)
			address := strings.ReplaceAll(record.Key, "%2f", "/")
			if slices.ContainsFunc(packages, func(name string) bool { return strings.HasSuffix(address, "/"+name) }) {
				p.mirror(home, path, copyFile)
				p.mirror(home, contentPath(cache, record.Integrity), copyFile)
			}
		}
		return nil
	})
}

// contentPath is where npm's cache keeps the content with a checksum such as "sha512-…".
func contentPath(cache, integrity string) string {
	algorithm, encoded, _ := strings.Cut(integrity, "-")
	sum, _ := base64.StdEncoding.DecodeString(encoded)
	digits := fmt.Sprintf("%05x", sum)
	return filepath.Join(cache, "content-v2", filepath.Base(algorithm), digits[:2], digits[2:4], digits[4:])
}

// bringNpmSettings tells npm where the operator gets packages, and leaves out any credentials.
func (p *plan) bringNpmSettings(home *os.Root) {
	var kept strings.Builder
	for line := range strings.Lines(readStart(p.inHome(".npmrc"), maxScript)) {
		name, value, _ := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		wanted := strings.HasSuffix(name, "registry") || slices.Contains(strings.Fields(npmSettings), name)
		if wanted && !strings.Contains(value, "@") {
			kept.WriteString(line)
		}
	}
	if _, err := home.Lstat(".npmrc"); err != nil && kept.Len() > 0 {
		_ = home.WriteFile(".npmrc", []byte(kept.String()), 0o600)
	}
}

// bringUv links to uv's tools, Pythons and environments. It replaces files and never changes them, so links will do.
func (p *plan) bringUv(home *os.Root) {
	if p.operatorHome == "" {
		return
	}
	cache, data := p.inHome(".cache/uv"), p.inHome(".local/share/uv")
	indexes := slices.Concat(entries(cache, "simple-*"), entries(cache, "wheels-*"), entries(cache, "environments-*"))
	for _, dir := range indexes {
		p.read = append(p.read, dir)
		p.mirror(home, dir, linkTo)
	}
	var lent []string
	// Only whole environments are lent. uv cannot build a new one from linked packages, so it downloads those again.
	for _, dir := range append(entries(cache, "archive-*"), filepath.Join(data, "tools")) {
		p.read = append(p.read, dir)
		for _, path := range entries(dir, "*") {
			if holdsAny(path, "pyvenv.cfg") {
				lent = append(lent, path)
			}
		}
	}
	// uv overlooks a Python that is itself a link, so the links are to its parts.
	for _, python := range entries(filepath.Join(data, "python"), "[^.]*") {
		p.read, lent = append(p.read, python), append(lent, entries(python, "*")...)
	}
	for _, path := range lent {
		name, _ := filepath.Rel(p.operatorHome, path)
		_ = errors.Join(home.MkdirAll(filepath.Dir(name), 0o700), home.Symlink(path, name))
	}
	for _, tool := range entries(filepath.Join(data, "tools"), "*") {
		startsWithTool := func(word string) bool { return strings.HasPrefix(word, filepath.Base(tool)) }
		if slices.ContainsFunc(p.words, startsWithTool) {
			p.openEnvironment(tool)
		}
	}
}

// mirror repeats a tree of the operator's home at the same place in the server's, and reports whether it did.
// It leaves alone one that is there already. The tree appears whole or not at all.
func (p *plan) mirror(home *os.Root, tree string, bring func(home *os.Root, from, to string) error) bool {
	final, _ := filepath.Rel(p.operatorHome, tree)
	if _, err := home.Lstat(final); err == nil {
		return false
	}
	draft, count := final+".draft", 0
	_ = errors.Join(home.RemoveAll(draft), home.MkdirAll(filepath.Dir(final), 0o700))
	defer func() { _ = home.RemoveAll(draft) }()
	err := filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		name := draft + strings.TrimPrefix(path, tree)
		switch count++; {
		case err != nil:
			return err
		case count > maxMirrored:
			return fs.SkipAll
		case entry.IsDir():
			return cmp.Or(room.Folder{Path: home.Name()}.Fit(1), home.Mkdir(name, 0o700))
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			return cmp.Or(err, home.Symlink(target, name))
		}
		return bring(home, path, name)
	})
	return err == nil && home.Rename(draft, final) == nil
}

// linkTo leaves out locks, which have to be writable.
func linkTo(home *os.Root, from, to string) error {
	if filepath.Ext(from) == ".lock" {
		return nil
	}
	return home.Symlink(from, to)
}

func copyFile(home *os.Root, from, to string) error {
	source, _, err := textfile.Open(os.OpenFile, from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	file, err := home.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(room.Folder{Path: home.Name()}.Writer(file), source)
	return errors.Join(err, file.Close())
}
