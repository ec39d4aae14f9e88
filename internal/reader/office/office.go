// Package office turns word-processing files, spreadsheets and slides, in
// Microsoft's and in the OpenDocument formats, into light Markdown. It trusts
// its input with memory and time, so it belongs in the reader's child.
package office

import (
	"archive/zip"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/sayso/sayso/internal/clip"
)

// ErrOtherZip says that an archive is no office document.
var ErrOtherZip = errors.New("it is no office document")

// ErrPassword says that a document is encrypted.
var ErrPassword = errors.New("it needs a password; ask for a copy without one")

// A Document is what an office file says.
type Document struct {
	Text string
	// Pictures is set when Text names pictures, by their paths in the archive.
	Pictures bool
}

// Read reads the archive. A workbook's sheets share about limit bytes of text.
func Read(archive *zip.Reader, limit int) (Document, error) {
	p := &pack{parts: map[string]*zip.File{}, limit: limit}
	for _, f := range archive.File {
		p.parts[partKey(f.Name)] = f
	}
	var (
		text string
		err  error
	)
	switch main := p.mainPart(); {
	case p.isOpenDocument():
		text, err = p.openDocument()
	case strings.HasPrefix(main, "word/"):
		text, err = p.word(main)
	case strings.HasPrefix(main, "ppt/"):
		text, err = p.slides(main)
	case main == "xl/workbook.bin":
		err = errors.New("it is a binary Excel workbook, which cannot be read; ask for it as .xlsx or CSV")
	case strings.HasPrefix(main, "xl/"):
		text, err = p.excel(main)
	default:
		err = ErrOtherZip
	}
	return Document{Text: text, Pictures: p.pictures}, err
}

// A pack is the zip archive that holds a document's parts.
type pack struct {
	parts    map[string]*zip.File
	limit    int
	pictures bool
}

// partKey ignores case and the kind of slash, as Office does. Some programs that export workbooks rely on that.
func partKey(name string) string {
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

func (p *pack) has(name string) bool { return p.parts[partKey(name)] != nil }

func (p *pack) open(name string) (io.ReadCloser, error) {
	if f := p.parts[partKey(name)]; f != nil {
		return f.Open()
	}
	return nil, ErrDamaged
}

func (p *pack) parse(name string) (*node, error) { return p.stream(name, "", nil) }

// stream parses a part, but hands each element of one name to take, and keeps none of those.
func (p *pack) stream(name, element string, take func(*node) bool) (*node, error) {
	f, err := p.open(name)
	if err != nil {
		return nil, ErrDamaged
	}
	defer f.Close()
	return parseXML(f, element, take)
}

// optional gives nil for a part that the document can do without.
func (p *pack) optional(name string) *node {
	root, _ := p.parse(name)
	return root
}

func (p *pack) isOpenDocument() bool {
	const family = "application/vnd.oasis.opendocument."
	f, err := p.open("mimetype")
	if err != nil {
		return false
	}
	defer f.Close()
	kind, _ := io.ReadAll(io.LimitReader(f, int64(len(family))))
	return string(kind) == family
}

func (p *pack) mainPart() string { return p.relations("").first("officeDocument") }

// A relation leads from one part to another, or to a URL.
type relation struct{ id, kind, target string }

type relations []relation

func (p *pack) relations(part string) (all relations) {
	dir, name := path.Split(part)
	for n := range p.optional(dir + "_rels/" + name + ".rels").all("Relationship") {
		target := n.attr("Target")
		if absolute, ok := strings.CutPrefix(target, "/"); ok {
			target = absolute
		} else if n.attr("TargetMode") != "External" {
			target = path.Join(dir, target)
		}
		all = append(all, relation{n.attr("Id"), path.Base(n.attr("Type")), target})
	}
	return all
}

func (all relations) target(id string) string {
	for _, r := range all {
		if r.id == id {
			return r.target
		}
	}
	return ""
}

func (all relations) first(kind string) string {
	for _, r := range all {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}

// picture names a picture so that it can be asked for.
func (p *pack) picture(description, target string) string {
	if !p.has(target) {
		return ""
	}
	p.pictures = true
	return "![" + clip.OneLine(description) + "](" + target + ")"
}
