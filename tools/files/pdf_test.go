package files

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// makePDF writes a document with one page for each content stream.
func makePDF(contents ...string) string {
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}, ""
	for _, content := range contents {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d/Resources<</Font<</F<</Type/Font/Encoding/WinAnsiEncoding>>>>>>>>", kids, len(contents))
	body, index := "%PDF-2.0\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n\x00", body, index, len(objects)+1, len(body))
}

func TestPDFByPage(t *testing.T) {
	d := newDesk(t, tree{"a.pdf": makePDF(
		`BT /F 10 Tf [(Ca)-20(f\351)-300(open)] TJ 0 -12 Td (se) Tj 10 0 Td (cond) Tj 90 0 Td (line) Tj ET`,
		"", "BT /F 10 Tf (three) Tj ET end")})
	d.gives("[Page 1]\nCafé open\nsecond line\n[Pages 1-1 of 3. Go on with offset=2.]", "read_file", args{"path": "a.pdf", "limit": 1})
	d.gives("[Page 2]\n(no text; it may be a scan or a picture)\n[Page 3]\nthree\n(the rest of this page cannot be read)\n[Pages 2-3 of 3.]",
		"read_file", args{"path": "a.pdf", "offset": 2})
	d.refuses("last page, 3", "read_file", args{"path": "a.pdf", "offset": 4})
}

func TestDamagedPDFCostsOneError(t *testing.T) {
	whole := makePDF("BT ET")
	d := newDesk(t, tree{"cut.pdf": whole[:len(whole)/2], "endless.pdf": makePDF("BT <41")})
	d.refuses("another copy", "read_file", args{"path": "cut.pdf"})

	// The parser never returns from a string that is not closed.
	p, _ := d.propose("read_file", args{"path": "endless.pdf"})
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if r, err := p.Execute(ctx, false); !errors.Is(err, context.DeadlineExceeded) || strings.Contains(r.Text, "Page") {
		t.Errorf("got %q, %v", r.Text, err)
	}
}
