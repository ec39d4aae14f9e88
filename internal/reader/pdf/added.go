package pdf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"

	"github.com/sayso/sayso/internal/clip"
)

// maxAnnotations is how many of a page's links, fields and notes are looked through.
const maxAnnotations = 1000

// fields lists what was filled into the page's form, which is no part of its text.
func (d document) fields(n int) string {
	form, err := d.engine.GetForm(&requests.GetForm{Page: d.page(n)})
	if err != nil {
		return ""
	}
	var lines []string
	for _, field := range form.Fields {
		if value := fieldValue(field); strings.TrimSpace(value) != "" {
			lines = append(lines, cmp.Or(field.ToolTip, field.Name)+": "+strings.ReplaceAll(value, "\r", "\n"))
		}
	}
	return titled("Filled-in fields", lines)
}

func fieldValue(field responses.FormField) string {
	switch {
	case field.IsChecked != nil && !*field.IsChecked, field.Type == enums.FPDF_FORMFIELD_TYPE_PUSHBUTTON:
		return ""
	case len(field.Values) > 0:
		return strings.Join(slices.Compact(field.Values), ", ")
	case field.Value != nil:
		return *field.Value
	case field.IsChecked != nil:
		return "checked"
	}
	return ""
}

// notes lists comments, and what was typed onto the page. That is how a form without fields is filled in.
func (d document) notes(n int) string {
	var lines []string
	for i := range maxAnnotations {
		found, err := d.engine.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: d.page(n), Index: i})
		if err != nil { // There are no more.
			break
		}
		kind, err := d.engine.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation})
		// The words of a link or a field only describe it, and a pop-up repeats its comment.
		unread := []enums.FPDF_ANNOTATION_SUBTYPE{
			enums.FPDF_ANNOT_SUBTYPE_LINK, enums.FPDF_ANNOT_SUBTYPE_WIDGET, enums.FPDF_ANNOT_SUBTYPE_POPUP,
		}
		if err != nil || slices.Contains(unread, kind.Subtype) {
			continue
		}
		words, err := d.engine.FPDFAnnot_GetStringValue(
			&requests.FPDFAnnot_GetStringValue{Annotation: found.Annotation, Key: "Contents"})
		if err == nil && strings.TrimSpace(words.Value) != "" {
			lines = append(lines, clip.OneLine(words.Value))
		}
	}
	return titled("Notes added to the page", lines)
}

func titled(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n[" + title + "]\n" + strings.Join(lines, "\n")
}
