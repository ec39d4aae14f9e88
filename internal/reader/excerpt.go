package reader

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

const (
	// maxDownload is how much of a downloaded text is given at once. It is more
	// than MaxShown, as paging through a saved result spares a second download.
	maxDownload = 256 << 10
	maxLine     = 1<<20 - 16<<10 // a result may have 1 MB, with its notes
)

// WholePage is the URL fragment with which the model asks for more than a page's article.
const WholePage = "whole-page"

// excerpt is the part of the text that was asked for, followed by the notes that lead on from it.
func (p parsed) excerpt(r Request) (string, error) {
	hide := r.Secrets.Hide
	if p.Cut {
		hide = r.Secrets.HideSoFar
	}
	text, most, longest := hide(p.Text), MaxShown, maxLine
	if r.URL != "" && (p.Format == formatText || p.Format == formatPage) {
		most, longest = maxDownload, maxDownload
	}
	unit, first, last, total := "Pages", p.FirstPage, p.LastPage, p.Pages
	switch {
	case p.Format == formatPDF:
	case text == "" && r.URL == "" && p.Format == formatText:
		return "(empty file)", nil
	default:
		unit, first = "Lines", r.Offset
		if text, last, total = lines(cmp.Or(text, "(no text)"), first, r.Limit, most); first > total {
			return "", fmt.Errorf("offset is past its last line, %d", total)
		}
	}
	var notes []string
	if len(text) > longest {
		text = clip.Head(text, longest)
		notes = append(notes, fmt.Sprintf("[This is cut at the limit of %s.]", human.Size(int64(longest))))
	} else if p.Cut && last == total {
		notes = append(notes, "[The rest is over the size limit.]")
	}
	notes = append(notes, p.hints(r)...)
	switch position := fmt.Sprintf("%s %d-%d of %d.", unit, first, last, total); {
	case last < total && !r.Raw: // a call to an API takes no offset
		notes = append(notes, fmt.Sprintf("[%s Go on with offset=%d.]", position, last+1))
	case last < total || first > 1:
		notes = append(notes, "["+position+"]")
	}
	if len(notes) == 0 {
		return text, nil
	}
	return strings.TrimSuffix(text, "\n") + "\n" + strings.Join(notes, "\n"), nil
}

// hints tell the model what else can be had from the same input.
func (p parsed) hints(r Request) (hints []string) {
	switch {
	case p.Assumed == nil:
	case p.Assumed.Unknown && r.URL != "":
		hints = append(hints,
			"[No encoding was declared, and none could be told, so \uFFFD stands for what is not UTF-8.]")
	case p.Assumed.Unknown:
		hints = append(hints, "[This is not UTF-8, and its encoding cannot be told, so \uFFFD stands for what could "+
			"not be read. Read it again with an encoding, such as windows-1252.]")
	case r.URL != "":
		hints = append(hints, "[No encoding was declared, so "+p.Assumed.Name+" was assumed.]")
	default:
		hints = append(hints, "[This is not UTF-8, so the encoding "+p.Assumed.Name+" was assumed. "+
			"If it looks garbled, read it again with the right encoding.]")
	}
	switch {
	case !p.HasMore || r.Address == "":
	case p.Format == formatPage:
		hints = append(hints, "[For menus, comments and the rest, add #"+WholePage+" to the URL.]")
	case p.Format == formatPDF:
		hints = append(hints, "[To see page N as a picture, read "+r.Address+"N.png]")
	default:
		hints = append(hints, "[To open a file named above, read "+r.Address+"NAME]")
	}
	return hints
}

// lines gives whole lines from first on: limit of them, or as many as fit in most bytes, but at least one.
func lines(text string, first, limit, most int) (part string, last, total int) {
	var from, to, shown int
	for line := range strings.Lines(text) {
		total++
		fits := shown == 0 || to-from+len(line) <= most && (limit == 0 || shown < limit)
		if total < first {
			from += len(line)
			to = from
		} else if total == first+shown && fits {
			to += len(line)
			shown++
		}
	}
	return text[from:to], first + shown - 1, total
}
