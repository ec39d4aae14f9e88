package reader

import (
	"io"
	"path"
	"slices"
	"strings"
)

// A format is a family of files that one parser reads.
type format int

const (
	formatText format = iota // and whatever is unknown
	formatPage
	formatPDF
	formatZip // office documents too
	formatMail
	formatPicture
	formatHEIC
	formatOldOffice
)

// headSize is how much of a file tells its format.
const headSize = 1024

// identify goes by the first bytes, and by the name or media type for formats that are text.
func identify(file io.ReaderAt, source Source) format {
	buffer := make([]byte, headSize)
	n, _ := file.ReadAt(buffer, 0) // whoever reads on will meet the error
	head, ending := string(buffer[:n]), strings.ToLower(path.Ext(source.Name))
	has := func(offset int, marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool {
			return strings.HasPrefix(head[min(offset, n):], mark)
		})
	}
	switch {
	case has(0, "PK\x03\x04", "PK\x05\x06"):
		return formatZip
	case has(0, "%PDF-"),
		(ending == ".pdf" || source.MediaType == "application/pdf") && strings.Contains(head, "%PDF-"):
		return formatPDF
	case has(0, "\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a", "II*\x00", "MM\x00*"),
		has(0, "RIFF") && has(8, "WEBP"), has(0, "BM") && has(6, "\x00\x00\x00\x00"):
		return formatPicture
	case has(4, "ftyphei", "ftyphev", "ftypmif1", "ftypmsf1", "ftypavi"):
		return formatHEIC
	case has(0, "\xd0\xcf\x11\xe0"):
		return formatOldOffice
	case source.Raw:
	case ending == ".eml", source.MediaType == "message/rfc822":
		return formatMail
	case strings.Contains(source.MediaType, "html"):
		return formatPage
	}
	return formatText
}
