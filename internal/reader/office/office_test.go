package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

type parts map[string]string

func (p parts) read() (string, error) { return p.readUpTo(1 << 16) }

func (p parts) readUpTo(limit int) (string, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, content := range p {
		part, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(part, content)
	}
	_ = w.Close()
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		return "", err
	}
	document, err := Read(archive, limit)
	return strings.TrimSpace(document.Text), err
}

func (p parts) gives(t *testing.T, want string) {
	t.Helper()
	if got, err := p.read(); got != want || err != nil {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}

// rels lists relations, each as "kind target". Their ids count from 0.
func rels(entries ...string) (list string) {
	for i, entry := range entries {
		kind, target, _ := strings.Cut(entry, " ")
		mode := map[bool]string{true: "External"}[kind == "hyperlink"]
		list += fmt.Sprintf(`<Relationship Id="%d" Type="http://x/%s" Target="%s" TargetMode="%s"/>`,
			i, kind, target, mode)
	}
	return "<Relationships>" + list + "</Relationships>"
}

func root(content string) string { return `<x xmlns:r="http://x/relationships">` + content + "</x>" }

func para(properties, text string) string {
	return "<p><pPr>" + properties + "</pPr><r><t>" + text + "</t></r></p>"
}

func item(list, depth int, text string) string {
	return para(fmt.Sprintf(`<numPr><ilvl val="%d"/><numId val="%d"/></numPr>`, depth, list), text)
}

var wordBody = para(`<pStyle val="berschrift2"/>`, "Terms") +
	item(1, 0, "Rent") + item(1, 1, "Due") + item(1, 1, "Late") + item(1, 0, "Keys") + item(2, 0, "Anew") +
	`<p><del><r><delText>old</delText></r></del><ins><r><t>new </t></r></ins>` +
	`<hyperlink r:id="2"><r><t>site</t></r></hyperlink>` +
	`<r><instrText>PAGE</instrText><footnoteReference id="2"/></r></p>` +
	`<AlternateContent><Choice>` + para("", "box") +
	`</Choice><Fallback>` + para("", "box") + `</Fallback></AlternateContent>` +
	`<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr>` + para("", "wide") + `</tc><tc>` + para("", "c") + `</tc></tr>` +
	`<tr><tc>` + para("", "a|b") + para("", "more") + `</tc><tc/><tc>` + para("", "3") + `</tc></tr></tbl>`

func wordFile(body string) parts {
	return parts{
		"_rels/.rels":        rels("officeDocument /word/document2.xml"),
		"word/document2.xml": root(body),
		"word/_rels/document2.xml.rels": rels("styles s.xml", "numbering n.xml", "hyperlink https://a.test/",
			"footnotes f.xml", "header h.xml", "header h.xml"),
		"word/s.xml": root(`<style styleId="berschrift2">` +
			`<name val="heading 2"/><basedOn val="berschrift2"/></style>`),
		"word/n.xml": root(`<abstractNum abstractNumId="7"><lvl ilvl="0"><lvlText val="%1."/></lvl>` +
			`<lvl ilvl="1"><numFmt val="lowerRoman"/><lvlText val="%1(%2)"/></lvl></abstractNum>` +
			`<num numId="1"><abstractNumId val="7"/></num>` +
			`<num numId="2"><abstractNumId val="7"/>` +
			`<lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>`),
		"word/f.xml": root(`<footnote id="0"><p/></footnote><footnote id="2">` + para("", "See above") + `</footnote>`),
		"word/h.xml": root(para("", "ACME")),
	}
}

func TestWord(t *testing.T) {
	wordFile(wordBody).gives(t, "## Terms\n1. Rent\n  1(i) Due\n  1(ii) Late\n2. Keys\n"+
		"1. Anew\nnew [site](https://a.test/)[^footnote2]\nbox\n\n"+
		"| wide |  | c |\n|---|---|---|\n| a\\|b<br>more |  | 3 |\n\n\n[^footnote2]: See above\nPage header: ACME")
}

func TestSlidesComeInTheOrderOfTheShow(t *testing.T) {
	shape := func(role, text string) string {
		return `<sp><nvPr><ph type="` + role + `"/></nvPr>` + para("", text) + "</sp>"
	}
	parts{
		"_rels/.rels":                 rels("officeDocument ppt/p.xml"),
		"ppt/p.xml":                   root(`<sldIdLst><sldId id="0" r:id="1"/><sldId id="1" r:id="0"/></sldIdLst>`),
		"ppt/_rels/p.xml.rels":        rels("slide slides/1.xml", "slide slides/2.xml"),
		"ppt/slides/1.xml":            `<sld show="0">` + shape("body", "Spare") + "</sld>",
		"ppt/slides/2.xml":            root(shape("body", "Point") + shape("title", "Plan") + shape("sldNum", "1")),
		"ppt/slides/_rels/2.xml.rels": rels("notesSlide ../notes.xml"),
		"ppt/notes.xml":               root(shape("body", "Smile")),
	}.gives(t, "## Slide 1: Plan\nPoint\nNotes: Smile\n\n## Slide 2 (hidden)\nSpare")
}

func openDocument(content string) parts {
	return parts{"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": root(content)}
}

const (
	odfText = `<list-style name="L"><list-level-style-number level="1" num-format="a" num-suffix=")"/></list-style>` +
		`<body><text>
		<tracked-changes><p>gone</p></tracked-changes><h outline-level="2">Title</h>
		<p>a<s c="2"/><span>b</span><note><note-body><p>why</p></note-body></note></p>
		<list style-name="L"><list-item><p>one</p><list><list-item><p>inner</p></list-item></list></list-item>
		<list-item><p>two</p></list-item></list></text></body>`
	odfSheet = `<body><spreadsheet><table name="S"><table-row number-rows-repeated="2">
		<table-cell value="0.5"><p>50%</p></table-cell><covered-table-cell/>
		<table-cell number-columns-repeated="2"><p>x</p></table-cell>
		<table-cell number-columns-repeated="16000"/></table-row>
		<table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/>
		</table-row></table></spreadsheet></body>`
)

func TestOpenDocument(t *testing.T) {
	openDocument(odfText).gives(t, "## Title\na  b [Note: why]\na) one\n  - inner\nb) two")
	openDocument(odfSheet).gives(t,
		"Sheets: S (rows: 2, at line 3)\n\n## S\n| 50% |  | x | x |\n|---|---|---|---|\n| 50% |  | x | x |")
}

func TestRefusals(t *testing.T) {
	locked := openDocument("")
	locked["META-INF/manifest.xml"] = root("<encryption-data/>")
	for want, p := range map[error]parts{ErrPassword: locked, ErrDamaged: wordFile("<p>"), ErrOtherZip: {"a.txt": ""}} {
		if _, err := p.read(); !errors.Is(err, want) {
			t.Errorf("got %v; want %v", err, want)
		}
	}
}

func FuzzParts(f *testing.F) {
	for _, seed := range []string{wordBody, odfText, odfSheet, excelRows} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, p := range []parts{wordFile(content), openDocument(content), excelFile("", content)} {
			if _, err := p.read(); err != nil && !errors.Is(err, ErrDamaged) {
				t.Errorf("got %v", err)
			}
		}
	})
}
