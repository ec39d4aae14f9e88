// Package reader reads what strangers wrote: pages, documents, archives, mail
// and pictures. All of it is parsed in a child, which is this binary started
// again, confined by the kernel where that is possible. The children share one
// limit on memory, so a bad file costs its own call an error and nothing more.
// Only plain text is decoded in the calling process.
package reader

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/reader/picture"
	"github.com/sayso/sayso/internal/secret"
)

// The limits on what is read.
const (
	MaxFile = 64 << 20 // a document, archive or picture, and a member of one
	MaxText = 16 << 20 // a text file
	// MaxShown leaves room for closing notes in a result that enters the conversation whole.
	MaxShown = 31 << 10
)

// ErrNoPicture says that a file is of another kind.
var ErrNoPicture = errors.New("it is not a picture")

// An Image is a picture that a model can take. It converts to tools.Image.
type Image = picture.Image

// An Input is a file's content. The child reads an *os.File by itself, as it needs it.
type Input interface {
	io.ReaderAt
	io.ReadSeeker
}

// A Source says what an Input is, and which part of it is wanted.
type Source struct {
	// Name is the file's name. Its ending counts where the content leaves doubt.
	Name string
	// Member is a slash-separated path inside an archive, a mail or a document.
	Member string
	// Offset is the first line or PDF page, from 1, and Limit is how many. Both may be 0.
	Offset, Limit int
	// Encoding names the encoding of a text.
	Encoding string

	// URL and MediaType are set for a download. Its HTML is made readable, and its JSON compact.
	URL, MediaType string
	// Raw leaves HTML as it is, and Whole keeps more of a page than its article.
	Raw, Whole bool
	// Cut says that the input is only the start of the content.
	Cut bool
}

// namesMember reports whether Member must exist. In a URL it may be an ordinary fragment.
func (s Source) namesMember() bool { return s.Member != "" && s.URL == "" }

// A Request is one read.
type Request struct {
	Source
	// Address is what the model writes before the name of a member to get that member.
	Address string
	// CacheDir is a folder for the PDF reader's compiled code. With none, it is interpreted.
	CacheDir string
	// Guest makes the read wait behind those of other guests.
	Guest bool
	// Secrets are hidden before the text is cut. They never reach the child.
	Secrets secret.Set
	// Progress, if not nil, is told of a long wait.
	Progress func(line string)
}

// Content is what the model is shown. Text ends by saying how to get the rest.
type Content struct {
	Text   string
	Images []Image
}

// Read reads in, whatever its format. An error is one sentence about "it", and quotes nothing from the input.
func Read(ctx context.Context, in Input, r Request) (Content, error) {
	if r.Offset < 0 || r.Limit < 0 {
		return Content{}, errors.New("offset and limit cannot be negative")
	}
	r.Offset = max(r.Offset, 1)
	file, err := section(in)
	if err != nil {
		return Content{}, err
	}
	var got parsed
	switch kind := identify(file, r.Source); {
	case kind == formatText && r.namesMember():
		err = errNoMembers
	case kind == formatText: // Not through parse, which would identify a file anew that may have changed since.
		got, err = parseText(file, r.Source)
	case file.Size() > MaxFile:
		err = tooLarge(file.Size(), MaxFile)
	default:
		got, err = inChild(ctx, in, kind, r)
	}
	if err != nil {
		return Content{}, err
	}
	shown, err := got.excerpt(r)
	return Content{shown, got.Images}, err
}

// Picture makes a picture fit for a model: upright, and scaled down if it is
// large. It tells from the first bytes whether to return ErrNoPicture.
func Picture(ctx context.Context, r io.Reader) (Image, error) {
	stream := bufio.NewReader(r)
	head, err := stream.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return Image{}, err
	}
	if kind := identify(bytes.NewReader(head), Source{}); kind != formatPicture && kind != formatHEIC {
		return Image{}, ErrNoPicture
	}
	in, ok := r.(Input)
	if !ok {
		spooled, done, err := Spool(stream)
		if err != nil {
			return Image{}, err
		}
		defer done()
		in = spooled
	}
	content, err := Read(ctx, in, Request{})
	if err != nil {
		return Image{}, err
	}
	if len(content.Images) == 0 { // the file was changed meanwhile
		return Image{}, ErrNoPicture
	}
	return content.Images[0], nil
}

// NeedsWhole reports whether content that starts with head is of no use when cut short, unlike text.
func NeedsWhole(head []byte, source Source) bool {
	kind := identify(bytes.NewReader(head), source)
	return kind == formatPDF || kind == formatZip || kind == formatMail || kind == formatPicture
}

func section(in Input) (*io.SectionReader, error) {
	size, err := in.Seek(0, io.SeekEnd)
	return io.NewSectionReader(in, 0, size), err
}

func tooLarge(size, limit int64) error {
	return fmt.Errorf("it has %s, over the limit of %s", human.Size(size), human.Size(limit))
}
