package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/htmlindex"
)

// ErrGuessed says that a text was not encoded, because a wrong guess would damage its file.
var ErrGuessed = errors.New("its encoding is not known for sure")

// merelyPossible is the confidence that chardet gives an encoding when nothing speaks for or against it.
const merelyPossible = 10

// guess names the likeliest encoding of data, or gives "".
func guess(data []byte) string {
	all, err := chardet.NewTextDetector().DetectAll(data)
	if err != nil {
		return ""
	}
	// DetectBest settles a tie by chance, so an edit could see other text than the read before it.
	best := slices.MinFunc(all, func(a, b chardet.Result) int {
		return cmp.Or(b.Confidence-a.Confidence, strings.Compare(a.Charset, b.Charset))
	})
	codec, err := htmlindex.Get(best.Charset)
	if err != nil || best.Confidence <= merelyPossible {
		return ""
	}
	name, _ := htmlindex.Name(codec)
	return name
}

// checkGuess allows ASCII and the characters that the file already had. Only
// those are sure to get the right bytes if its encoding was guessed wrong.
func (e Encoding) checkGuess(text string) error {
	had := map[string]bool{}
	for character := range strings.SplitSeq(e.original, "") {
		if !isASCII(character) {
			had[character] = true
		}
	}
	for character := range strings.SplitSeq(text, "") {
		if !isASCII(character) && !had[character] {
			if e.Unknown() {
				return fmt.Errorf("%w, so %q might be written wrongly", ErrGuessed, character)
			}
			return fmt.Errorf("%w (it looks like %s), so %q might be written wrongly", ErrGuessed, e, character)
		}
	}
	return nil
}

func isASCII(character string) bool { return character[0] < 0x80 }
