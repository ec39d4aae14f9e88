package reader

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/reader/office"
	"github.com/sayso/sayso/internal/reader/page"
	"github.com/sayso/sayso/internal/reader/pdf"
	"github.com/sayso/sayso/internal/reader/picture"
	"github.com/sayso/sayso/internal/textfile"
)

// parsed is all the text of an input or, of a PDF, that of the pages asked for.
type parsed struct {
	Format format
	Text   string
	Images []Image
	// Assumed is set if nothing named the encoding.
	Assumed *assumption
	// Cut says that the text went on.
	Cut bool
	// HasMore says that the input holds something else that can be asked for.
	HasMore                    bool
	FirstPage, LastPage, Pages int
}

// An assumption is the encoding that a text was read in for want of a named one.
type assumption struct {
	Name string
	// Unknown says that there was not even a guess.
	Unknown bool
}

// decode turns data into valid UTF-8. The name of its encoding may be empty.
func decode(data []byte, name string) (string, *assumption, error) {
	text, encoding, err := textfile.DecodeAs(data, name)
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !encoding.Assumed() {
		return text, nil, err
	}
	return text, &assumption{encoding.String(), encoding.Unknown()}, err
}

var errNoMembers = errors.New("there is no such file: only a zip, a mail or a document holds others")

func parse(file *io.SectionReader, o order) (parsed, error) {
	switch kind := identify(file, o.Source); {
	case kind == formatZip:
		return parseZip(file, o)
	case kind == formatMail:
		return parseMail(file, o)
	case kind == formatPDF:
		return parsePDF(file, o)
	case kind == formatHEIC:
		return parsed{}, errors.New("it is a HEIC or AVIF picture, which cannot be read; " +
			"ask for it as JPEG or PNG, or sent as a photo")
	case kind == formatOldOffice:
		return parsed{}, refuseOldOffice(file)
	case o.namesMember():
		return parsed{}, errNoMembers
	case kind == formatPicture:
		fitted, size, err := picture.Fit(file)
		text := fmt.Sprintf("A picture of %d×%d pixels.", size.X, size.Y)
		return parsed{Format: kind, Text: text, Images: []Image{fitted}}, err
	case kind == formatPage:
		return parsePage(file, o.Source)
	}
	return parseText(file, o.Source)
}

func parseText(file *io.SectionReader, source Source) (parsed, error) {
	if file.Size() > MaxText {
		return parsed{}, fmt.Errorf("%w for text; use a command such as head, tail or grep",
			tooLarge(file.Size(), MaxText))
	}
	data := make([]byte, file.Size())
	n, err := file.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return parsed{}, err
	}
	text, assumed, err := decode(data[:n], source.Encoding)
	if errors.Is(err, textfile.ErrBinary) {
		err = refuseBinary(data[:n])
	}
	got := parsed{Text: text, Assumed: assumed, Cut: source.Cut}
	// A file keeps its layout, which an edit has to match.
	if compact := new(bytes.Buffer); source.URL != "" && json.Compact(compact, []byte(got.Text)) == nil {
		got.Text = compact.String()
	}
	return got, err
}

func refuseBinary(data []byte) error {
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	advice := ""
	switch {
	case kind == "application/x-gzip", kind == "application/x-rar-compressed",
		bytes.HasPrefix(data, []byte("7z\xbc\xaf")):
		advice = "; unpack it with a command, or ask for a zip"
	case kind == "application/octet-stream":
		advice = "; if it is UTF-16, give that encoding"
	}
	return fmt.Errorf("%w (%s, %s)%s", textfile.ErrBinary, kind, human.Size(int64(len(data))), advice)
}

// refuseOldOffice tells the formats before 2007 from newer ones with a password, which are stored alike.
func refuseOldOffice(file *io.SectionReader) error {
	if container, err := mscfb.New(file); err == nil {
		for _, entry := range container.File {
			if entry.Name == "EncryptedPackage" {
				return office.ErrPassword
			}
		}
	}
	return errors.New("it is in an old binary format (.doc, .xls, .ppt or .msg), which cannot be read; " +
		"ask for it as .docx, .xlsx, .pptx, .eml or PDF")
}

func parsePage(file *io.SectionReader, source Source) (parsed, error) {
	base, err := url.Parse(source.URL)
	if err != nil {
		return parsed{}, err
	}
	got, err := parseText(file, source)
	if err != nil {
		return parsed{}, err
	}
	p, err := page.Parse(got.Text, base)
	if err != nil {
		return parsed{}, err
	}
	if _, err := textfile.Lookup(p.Charset()); got.Assumed != nil && err == nil {
		source.Encoding = p.Charset()
		return parsePage(file, source)
	}
	if got.Format = formatPage; source.Whole {
		got.Text = p.Whole()
	} else {
		got.Text, got.HasMore = p.Read()
	}
	return got, nil
}

func parsePDF(file *io.SectionReader, o order) (parsed, error) {
	want := pdf.Range{First: o.Offset, Count: o.Limit, Bytes: MaxShown}
	var n int
	if _, err := fmt.Sscanf(path.Base(o.Member), "%d.png", &n); err == nil && n > 0 {
		want = pdf.Range{First: n, Count: 1, Pictures: true}
	} else if _, err := fmt.Sscanf(o.Member, "page=%d", &n); err == nil && o.Offset == 1 {
		// That is how links to a page are written.
		want.First = max(n, 1)
	} else if o.namesMember() {
		return parsed{}, errors.New("a PDF holds only its pages, as 1.png, 2.png and so on")
	}
	pages, err := pdf.Read(file, want, o.Cache)
	got := parsed{Format: formatPDF, Text: pages.Text, Images: pages.Images}
	if !want.Pictures {
		got.FirstPage, got.LastPage, got.Pages, got.HasMore = want.First, pages.Last, pages.Total, true
	}
	return got, err
}
