package files

import (
	"cmp"
	"math"
	"strings"
	"unicode"

	"github.com/ledongthuc/pdf"
)

// pageText follows the pen across a page. The parser's own extraction joins
// words, since most PDFs have gaps where text would have spaces.
func pageText(document *pdf.Reader, n int) (text string) {
	var t typesetter
	defer func() {
		if recover() != nil { // the parser's way to report a fault
			t.out.WriteString("\n(the rest of this page cannot be read)")
		}
		ligatures := strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")
		text = ligatures.Replace(strings.TrimSpace(t.out.String()))
	}()
	page := document.Page(n)
	if contents := page.V.Key("Contents"); !contents.IsNull() {
		t.run(contents, page.Resources(), pen{page: shift(0, 0)}, 0)
	}
	return
}

// A matrix is an affine transform, in the order that PDF gives it.
type matrix [6]float64

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// A pen is the graphics state, as far as it moves text.
type pen struct {
	page                   matrix
	font                   *font
	size, leading, spacing float64
}

type typesetter struct {
	out      strings.Builder
	line, at matrix
	x, y     float64 // where the last text ended on the page
}

func (t *typesetter) run(contents, resources pdf.Value, p pen, depth int) {
	var saved []pen
	fonts := map[string]*font{}
	pdf.Interpret(contents, func(stack *pdf.Stack, op string) {
		var args [6]pdf.Value
		var numbers matrix
		for stack.Len() > 0 {
			if i, v := stack.Len()-1, stack.Pop(); i < len(args) {
				args[i], numbers[i] = v, v.Float64()
			}
		}
		switch op {
		case "q":
			saved = append(saved, p)
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				p, saved = saved[last], saved[:last]
			}
		case "cm":
			p.page = numbers.then(p.page)
		case "Tf":
			name := args[0].Name()
			if fonts[name] == nil {
				fonts[name] = newFont(resources.Key("Font").Key(name))
			}
			p.font, p.size = fonts[name], numbers[1]
		case "TL":
			p.leading = numbers[0]
		case "Tc":
			p.spacing = numbers[0]
		case "TD":
			p.leading = -numbers[1]
			t.move(op, numbers, p)
		case "BT", "Tm", "Td", "T*":
			t.move(op, numbers, p)
		case "'", `"`:
			t.move(op, numbers, p)
			t.show(cmp.Or(args[2].RawString(), args[0].RawString()), p)
		case "Tj":
			t.show(args[0].RawString(), p)
		case "TJ":
			for i := range args[0].Len() {
				t.at = shift(-args[0].Index(i).Float64()/1000*p.size, 0).then(t.at)
				t.show(args[0].Index(i).RawString(), p)
			}
		case "Do":
			if form := resources.Key("XObject").Key(args[0].Name()); form.Key("Subtype").Name() == "Form" && depth < 4 {
				t.run(form, form.Key("Resources"), p, depth+1)
			}
		}
	})
}

// move starts a new line of text.
func (t *typesetter) move(op string, numbers matrix, p pen) {
	switch op {
	case "BT":
		t.line = shift(0, 0)
	case "Tm":
		t.line = numbers
	case "Td", "TD":
		t.line = shift(numbers[0], numbers[1]).then(t.line)
	default:
		t.line = shift(0, -p.leading).then(t.line)
	}
	t.at = t.line
}

func (t *typesetter) show(codes string, p pen) {
	if codes == "" || p.font == nil {
		return
	}
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, p.font.Decode(codes))
	// The gap since the last text, along the line and across it, in font sizes.
	m := t.at.then(p.page)
	dx, dy, scale := m[4]-t.x, m[5]-t.y, (m[0]*m[0]+m[1]*m[1])*p.size
	along, across := (dx*m[0]+dy*m[1])/scale, (dy*m[0]-dx*m[1])/scale
	if math.Abs(across) > 0.6 {
		t.out.WriteByte('\n')
	} else if (along > 0.15 || along < -2) && !strings.HasSuffix(t.out.String(), " ") && !strings.HasPrefix(text, " ") {
		t.out.WriteByte(' ')
	}
	t.out.WriteString(text)
	t.at = shift(p.font.width(codes)*p.size+p.spacing*float64(len(codes)/p.font.codeSize), 0).then(t.at)
	m = t.at.then(p.page)
	t.x, t.y = m[4], m[5]
}

type font struct {
	pdf.TextEncoding
	codeSize int
	widths   map[int]float64 // in thousandths of the font size
	usual    float64
}

func newFont(v pdf.Value) *font {
	f := &font{TextEncoding: (&pdf.Font{V: v}).Encoder(), codeSize: 1, widths: map[int]float64{}, usual: 500}
	note := func(first, widths pdf.Value) {
		for i := range widths.Len() {
			f.widths[int(first.Int64())+i] = widths.Index(i).Float64()
		}
	}
	note(v.Key("FirstChar"), v.Key("Widths"))
	if wide := v.Key("DescendantFonts").Index(0); !wide.IsNull() {
		f.codeSize, f.usual = 2, cmp.Or(wide.Key("DW").Float64(), 1000)
		// W holds runs of "first [widths]" and of "first last width".
		for w, i := wide.Key("W"), 0; i < w.Len(); i += 2 {
			if w.Index(i+1).Kind() == pdf.Array {
				note(w.Index(i), w.Index(i+1))
				continue
			}
			for code := w.Index(i).Int64(); code <= min(w.Index(i+1).Int64(), math.MaxUint16); code++ {
				f.widths[int(code)] = w.Index(i + 2).Float64()
			}
			i++
		}
	}
	return f
}

func (f *font) width(codes string) (sum float64) {
	for ; len(codes) >= f.codeSize; codes = codes[f.codeSize:] {
		code := int(codes[0])
		if f.codeSize == 2 {
			code = code<<8 | int(codes[1])
		}
		sum += cmp.Or(f.widths[code], f.usual) / 1000
	}
	return sum
}
