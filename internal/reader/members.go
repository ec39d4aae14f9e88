package reader

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/reader/office"
	"github.com/sayso/sayso/internal/reader/page"
)

// A member is a file inside an archive or a mail.
type member struct {
	name string
	size int64
	read func() ([]byte, error)
}

type members []member

// add gives m a name that the model can type, and that no other member has.
func (all members) add(m member, taken map[string]bool) members {
	name := norm.NFC.String(clip.OneLine(m.name)) // macOS stores accents apart from their letters
	name = strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(name, `\`, "/")), "/")
	m.name = name
	for n := 2; taken[m.name]; n++ {
		m.name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, path.Ext(name)), n, path.Ext(name))
	}
	taken[m.name] = true
	return append(all, m)
}

func (all members) String() string {
	var list strings.Builder
	for _, m := range all {
		fmt.Fprintf(&list, "%s (%s)\n", m.name, human.Size(m.size))
	}
	return list.String()
}

// open parses the member that the order names, or lists the folder that it names.
func (all members) open(o order) (parsed, error) {
	want := norm.NFC.String(o.Member)
	var folder members
	for _, m := range all {
		if strings.HasPrefix(m.name, want+"/") {
			m.name = m.name[len(want)+1:]
			folder = append(folder, m)
		} else if rest, ok := strings.CutPrefix(want+"/", m.name+"/"); ok {
			if m.size > MaxFile {
				return parsed{}, tooLarge(m.size, MaxFile)
			}
			data, err := m.read()
			if err != nil {
				return parsed{}, err
			}
			o.Source = Source{Name: m.name, Member: strings.TrimSuffix(rest, "/"),
				Offset: o.Offset, Limit: o.Limit, Encoding: o.Encoding}
			return parse(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), o)
		}
	}
	if len(folder) == 0 {
		return parsed{}, errors.New("it holds no file of that name; read it whole to see the names")
	}
	return parsed{Format: formatZip, Text: folder.String(), HasMore: true}, nil
}

func parseZip(file *io.SectionReader, o order) (parsed, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return parsed{}, office.ErrDamaged
	}
	if o.Member == "" {
		if document, err := office.Read(archive, maxReply); !errors.Is(err, office.ErrOtherZip) {
			return parsed{Format: formatZip, Text: strings.TrimSpace(document.Text), HasMore: document.Pictures}, err
		}
	}
	all, taken := members{}, map[string]bool{}
	for _, f := range archive.File {
		name := f.Name
		if !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // the format's own default
		}
		if !f.FileInfo().IsDir() && !strings.HasPrefix(name, "__MACOSX/") {
			read := func() ([]byte, error) { return unzip(f) }
			all = all.add(member{name, int64(min(f.UncompressedSize64, 1<<62)), read}, taken)
		}
	}
	if o.Member != "" {
		return all.open(o)
	}
	text := fmt.Sprintf("Files in this zip: %d\n%s", len(all), all)
	return parsed{Format: formatZip, Text: text, HasMore: len(all) > 0}, nil
}

func unzip(f *zip.File) ([]byte, error) {
	const encrypted = 1
	if f.Flags&encrypted != 0 {
		return nil, office.ErrPassword
	}
	r, err := f.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, errors.New("it is packed by a rare method; unpack it with a command")
	} else if err != nil {
		return nil, office.ErrDamaged
	}
	defer r.Close()
	data := bytes.NewBuffer(make([]byte, 0, f.UncompressedSize64+bytes.MinRead))
	if _, err := data.ReadFrom(r); err != nil { // it also fails if there is more than was declared
		return nil, office.ErrDamaged
	}
	return data.Bytes(), nil
}

func parseMail(file *io.SectionReader, o order) (parsed, error) {
	parser := enmime.NewParser(enmime.DisableTextConversion(true), enmime.DisableCharacterDetection(true),
		enmime.SkipMalformedParts(true))
	withoutBOM := transform.NewReader(io.NewSectionReader(file, 0, file.Size()), unicode.BOMOverride(transform.Nop))
	mail, err := parser.ReadEnvelope(withoutBOM)
	if err != nil || len(mail.GetHeaderKeys()) < 2 { // its source is text, and better than nothing
		return parseText(file, o.Source)
	}
	all, taken := members{}, map[string]bool{}
	for _, part := range slices.Concat(mail.Attachments, mail.Inlines, mail.OtherParts) {
		read := func() ([]byte, error) { return part.Content, nil }
		all = all.add(member{attachmentName(part), int64(len(part.Content)), read}, taken)
	}
	if o.Member != "" {
		return all.open(o)
	}
	var text strings.Builder
	for _, name := range []string{"From", "Reply-To", "To", "Cc", "Date", "Subject"} {
		if value := mail.GetHeader(name); value != "" {
			fmt.Fprintf(&text, "%s: %s\n", name, clip.OneLine(value))
		}
	}
	if len(all) > 0 {
		text.WriteString("Attachments:\n" + all.String())
	}
	body, assumed := mailText(strings.TrimSpace(strings.ReplaceAll(mail.Text, "\r\n", "\n")), o.Encoding)
	markup, assumedForMarkup := mailText(mail.HTML, o.Encoding)
	// Where both are there, the HTML is what the recipient saw. The plain text is often a stub.
	if p, err := page.Parse(markup, new(url.URL)); err == nil {
		if whole := p.Whole(); whole != "" {
			body, assumed = whole, assumedForMarkup
		}
	}
	return parsed{Format: formatMail, Text: text.String() + "\n" + body, Assumed: assumed, HasMore: len(all) > 0}, nil
}

// mailText decodes a part that declared no charset. Any other is UTF-8 by now, and stays as it is.
func mailText(part, encoding string) (string, *assumption) {
	if utf8.ValidString(part) {
		encoding = ""
	}
	text, assumed, _ := decode([]byte(part), encoding) // A part that is no text is left out.
	return text, assumed
}

func attachmentName(part *enmime.Part) string {
	name := strings.NewReplacer("/", "_", `\`, "_").Replace(strings.Trim(part.FileName, ". "))
	if part.ContentType == "message/rfc822" {
		return strings.TrimSuffix(cmp.Or(name, "message"), ".eml") + ".eml"
	}
	if endings, _ := mime.ExtensionsByType(part.ContentType); name == "" && len(endings) > 0 {
		return "attachment" + endings[len(endings)-1]
	}
	return cmp.Or(name, "attachment")
}
