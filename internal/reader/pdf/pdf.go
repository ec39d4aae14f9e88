// Package pdf reads PDF files with PDFium, which runs as WebAssembly. It frees
// nothing and trusts its input with memory and time, so it belongs in the reader's child.
package pdf

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/sayso/sayso/internal/reader/picture"
)

const (
	maxPictures = 4
	// fewWords is as much text as a scanner's stamp and a page number make.
	fewWords = 12
	// enoughTime is when no further page is begun, so that a slow host gives fewer pages rather than none.
	enoughTime = 10 * time.Second
)

// A Range selects pages.
type Range struct {
	First int // from 1
	Count int // 0 is as many as fit
	Bytes int // of text; one page may have more
	// Pictures shows each page as a picture, even if it has text.
	Pictures bool
}

// Pages is the part of a document that was read.
type Pages struct {
	Text        string
	Images      []picture.Image
	Last, Total int
}

// Read gives the text, filled-in fields and notes of some pages, and a picture of
// each that has no text. Cache is a folder that Compile has filled, or "".
func Read(file *io.SectionReader, want Range, cache string) (Pages, error) {
	engine, err := load(cache)
	if err != nil {
		return Pages{}, err
	}
	d, total, err := open(engine, file)
	if err != nil {
		return Pages{}, err
	}
	if want.First > total {
		return Pages{}, fmt.Errorf("offset is past its last page, %d", total)
	}
	pages, began := Pages{Total: total}, time.Now()
	var all strings.Builder
	for n := want.First; n <= total && (want.Count == 0 || n-want.First < want.Count); n++ {
		text, err := d.text(n)
		show := err == nil && (want.Pictures || d.isPicture(n, text))
		text = strings.TrimSpace(text + d.fields(n) + d.notes(n))
		full := all.Len()+len(text) > want.Bytes || show && len(pages.Images) == maxPictures
		if n > want.First && (full || time.Since(began) > enoughTime) {
			break
		}
		label := ""
		if show {
			var shown picture.Image
			if shown, err = d.render(n); err == nil {
				pages.Images, label = append(pages.Images, shown), ", shown as a picture"
			}
		}
		if err != nil {
			label = " is damaged"
		} else if text == "" && !show {
			label = " is blank"
		}
		fmt.Fprintf(&all, "[Page %d%s]\n%s\n", n, label, text)
		pages.Last = n
	}
	pages.Text = strings.TrimSpace(all.String())
	return pages, nil
}

type document struct {
	engine pdfium.Pdfium
	handle references.FPDF_DOCUMENT
}

func open(engine pdfium.Pdfium, file *io.SectionReader) (d document, pages int, err error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{FileReader: file, FileReaderSize: file.Size()})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return d, 0, errors.New("this PDF needs a password; ask for a copy without one")
	}
	if err == nil {
		request := &requests.FPDF_GetPageCount{Document: opened.Document}
		if count, err := engine.FPDF_GetPageCount(request); err == nil && count.PageCount > 0 {
			return document{engine, opened.Document}, count.PageCount, nil
		}
	}
	return d, 0, errors.New("this PDF is damaged; ask for another copy")
}

func (d document) page(n int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: d.handle, Index: n - 1}}
}

func (d document) text(n int) (string, error) {
	page, err := d.engine.GetPageText(&requests.GetPageText{Page: d.page(n)})
	if err != nil {
		return "", err
	}
	// PDFium marks a hyphen at the end of a line with U+0002 or U+FFFE, and joins the lines.
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\x02", "", "\ufffe", "").Replace(page.Text)), nil
}

// isPicture reports whether a page says little in text, and holds a picture or only drawings.
func (d document) isPicture(n int, text string) bool {
	if len(text) > 20*fewWords || len(strings.Fields(text)) > fewWords {
		return false
	}
	objects, err := d.engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: d.page(n)})
	if err != nil {
		return true
	}
	if text == "" { // a page with nothing on it is not worth a picture
		notes, err := d.engine.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: d.page(n)})
		return err != nil || objects.Count+notes.Count > 0
	}
	for i := range objects.Count {
		object, err := d.engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: d.page(n), Index: i})
		if err != nil {
			continue
		}
		kind, err := d.engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err == nil && (kind.Type == enums.FPDF_PAGEOBJ_IMAGE || kind.Type == enums.FPDF_PAGEOBJ_FORM) {
			return true
		}
	}
	return false
}

func (d document) render(n int) (picture.Image, error) {
	page := requests.RenderPageInPixels{Page: d.page(n), Width: picture.MaxSide, Height: picture.MaxSide,
		RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: true}
	rendered, err := d.engine.RenderToFile(&requests.RenderToFile{RenderPageInPixels: &page, OutputQuality: 85,
		OutputFormat: requests.RenderToFileOutputFormatJPG, OutputTarget: requests.RenderToFileOutputTargetBytes})
	if err != nil {
		return picture.Image{}, err
	}
	return picture.Image{MediaType: "image/jpeg", Data: *rendered.ImageBytes}, nil
}
