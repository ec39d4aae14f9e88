//go:build !race

// The race detector multiplies the memory that PDFium takes, past the child's limit.

package reader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// pdfOf writes a document with one page for each content stream.
// The first page has a filled-in field, a typed note and a link.
func pdfOf(contents ...string) string {
	objects := []string{"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[3 0 R]>>>>", "",
		"<</Type/Annot/Subtype/Widget/FT/Tx/T(Name)/V(Alice)/Rect[0 0 50 20]>>"}
	kids, notes := "", "3 0 R<</Subtype/Link/Contents(Home)/Rect[0 0 9 9]>>"+
		"<</Subtype/FreeText/Contents(Signed, Bob)/Rect[60 0 99 20]>>"
	for _, content := range contents {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/Annots[%s]/Contents %d 0 R>>", notes, len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
		notes = ""
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 600 100]"+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>>>",
		kids, len(contents))
	body, index := "%PDF-1.7\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n",
		body, index, len(objects)+1, len(body))
}

var threePages = pdfOf(`BT /F 10 Tf 9 50 Td (Caf\351 open) Tj 0 -12 Td (second line) Tj ET`, "", "9 9 50 50 re f")

// TestPDF is one test, so that PDFium is compiled no more often than it must be.
func TestPDF(t *testing.T) {
	var setUps int
	r := Request{CacheDir: t.TempDir(), Address: "a.pdf/", Progress: func(string) { setUps++ }}
	with := func(source Source) Request { r.Source = source; return r }

	// Whatever an earlier version left in the cache makes way.
	stale := filepath.Join(r.CacheDir, "pdfium", "stale")
	if err := os.MkdirAll(stale, 0o700); err != nil {
		t.Fatal(err)
	}
	holds(t, read(t, threePages, with(Source{Limit: 1})),
		"[Page 1]\nCafé open\nsecond line\n[Filled-in fields]\nName: Alice\n[Notes added to the page]\nSigned, Bob\n",
		"[Pages 1-1 of 3. Go on with offset=2.]")
	if _, err := os.Stat(stale); err == nil {
		t.Error("the stale entry is still there")
	}

	for source, want := range map[Source]string{
		{Offset: 2}:       "[Page 2 is blank]\n\n[Page 3, shown as a picture]",
		{Member: "1.png"}: "[Page 1, shown as a picture]",
	} {
		content, err := Read(t.Context(), strings.NewReader(threePages), with(source))
		holds(t, content.Text, want)
		if err != nil || len(content.Images) != 1 || !strings.HasPrefix(string(content.Images[0].Data), "\xff\xd8") {
			t.Errorf("%+v: %d pictures, %v", source, len(content.Images), err)
		}
	}
	holds(t, read(t, threePages, with(Source{Offset: 4})), "error: offset is past its last page, 3")
	holds(t, read(t, threePages[:60], with(Source{})), "error: this PDF is damaged")
	encryption := "/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O(" +
		strings.Repeat("o", 32) + ")/U(" + strings.Repeat("u", 32) + ")>>/Root"
	locked := strings.Replace(threePages, "/Root", encryption, 1)
	holds(t, read(t, locked, with(Source{})), "error: this PDF needs a password")
	holds(t, read(t, zipOf("a.pdf", threePages), with(Source{Member: "a.pdf", Limit: 1})), "Café open")
	if setUps != 1 {
		t.Errorf("the reader was set up %d times", setUps)
	}
}

func TestTheFirstPDFDoesNotWaitForTheCompiler(t *testing.T) {
	r := Request{CacheDir: t.TempDir(), Source: Source{Limit: 1}}
	compiled := func() bool {
		entries, _ := filepath.Glob(filepath.Join(r.CacheDir, "pdfium", "*", "*", "*"))
		return len(entries) > 0
	}
	// The request waits in this channel, so that nothing is compiled until the test has looked.
	defer func(usual chan string) { sharedQueue.toCompile = usual }(sharedQueue.toCompile)
	sharedQueue.toCompile = make(chan string, 1)
	holds(t, read(t, threePages, r), "Café open")
	if compiled() {
		t.Fatal("the read compiled by itself")
	}

	ctx, stop := context.WithCancel(t.Context())
	var compiler sync.WaitGroup
	defer compiler.Wait()
	defer stop()
	compiler.Go(func() { CompileInBackground(ctx) })
	for range 2 { // The second of these finds room only once the read's request has been served.
		sharedQueue.toCompile <- t.TempDir()
	}
	if !compiled() {
		t.Error("nothing was compiled in the background")
	}
}

func TestPDFWhereNoCacheCanBeWritten(t *testing.T) {
	holds(t, read(t, threePages, Request{Source: Source{Limit: 1}, CacheDir: os.DevNull}), "Café open")
}
