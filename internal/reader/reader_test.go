package reader

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/textfile"
)

// zipOf packs names and contents, given in turn.
func zipOf(entries ...string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for entry := range slices.Chunk(entries, 2) {
		w, _ := archive.Create(entry[0])
		_, _ = io.WriteString(w, entry[1])
	}
	_ = archive.Close()
	return packed.String()
}

func pngOf(width, height int) string {
	var out strings.Builder
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height)))
	return out.String()
}

// read gives the text, or else the error's.
func read(t *testing.T, data string, r Request) string {
	t.Helper()
	content, err := Read(t.Context(), strings.NewReader(data), r)
	if err != nil {
		return "error: " + err.Error()
	}
	return content.Text
}

func holds(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%.400q lacks %q", got, want)
		}
	}
}

var webPage = Source{URL: "https://a.test/", MediaType: "text/html"}

// tangledPage makes the HTML parser open 400 elements again for each paragraph.
func tangledPage() string {
	var page strings.Builder
	for i := range 400 {
		fmt.Fprintf(&page, "<b id=%d>", i)
	}
	return "<p>" + page.String() + strings.Repeat("<p>x", 20_000)
}

func TestTangledPageCostsOnlyItsOwnCall(t *testing.T) {
	holds(t, read(t, tangledPage(), Request{Source: webPage}), "error:", "limit of 160 MB of memory")
	holds(t, read(t, "<p>next", Request{Source: webPage}), "next")
}

func TestReadEndsWithItsContext(t *testing.T) {
	cause := errors.New("stopped")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 20*time.Millisecond, cause)
	defer cancel()
	if _, err := Read(ctx, strings.NewReader(tangledPage()), Request{Source: webPage}); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestChildHasALimitOnTime(t *testing.T) {
	limits := allowance{sharedMemory, time.Millisecond}
	_, err := run(t.Context(), order{Source: webPage}, strings.NewReader(tangledPage()), limits)
	holds(t, fmt.Sprint(err), "took over the limit")
}

func TestQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue()
		leave, _ := q.enter(t.Context(), sharedMemory, false)
		served := make(chan string, 2*maxWaiting)
		join := func(who string) {
			go func() {
				if leave, err := q.enter(t.Context(), sharedMemory, who == "guest"); err == nil {
					served <- who
					leave()
				}
			}()
			synctest.Wait()
		}
		for range maxWaiting {
			join("guest")
		}
		_, err := q.enter(t.Context(), 1, true)
		holds(t, fmt.Sprint(err), "128 files are waiting")
		join("owner")
		leave()
		synctest.Wait()
		if first, second := <-served, <-served; first != "guest" || second != "owner" || len(served) != maxWaiting-1 {
			t.Errorf("served %s, %s and %d more", first, second, len(served))
		}

		_, _ = q.enter(t.Context(), sharedMemory, false)
		_, err = q.enter(t.Context(), 1, true)
		holds(t, fmt.Sprint(err), "busy with other files for 5 minutes")
	})
}

func TestZipMembers(t *testing.T) {
	archive := zipOf("d/", "", "d/cafe\u0301.txt", "un caf\xe9 et de la tarte",
		`win\old.txt`, "1", "win/old.txt", "2", "\x82.txt", "dos", "../up.txt", "up",
		"__MACOSX/._x", "", "inner.zip", zipOf("deep.txt", "a\nb\nc"))
	list := read(t, archive, Request{Address: "a.zip/"})
	holds(t, list, "Files in this zip: 6\nd/café.txt (22 B)\nwin/old.txt (1 B)\n"+
		"win/old-2.txt (1 B)\né.txt (3 B)\nup.txt (2 B)\n", "read a.zip/NAME")
	for member, want := range map[string]string{
		"d/café.txt":    "un café et de la tarte\n[This is not UTF-8",
		"win/old-2.txt": "2", "win": "old.txt (1 B)\nold-2.txt", "none": "error: it holds no file",
	} {
		holds(t, read(t, archive, Request{Source: Source{Member: member}}), want)
	}
	deep := Source{Member: "inner.zip/deep.txt", Offset: 2, Limit: 1}
	holds(t, read(t, archive, Request{Source: deep}), "b\n[Lines 2-2 of 3. Go on with offset=3.]")
}

func TestRefusalsNameTheirCause(t *testing.T) {
	declared := func(header zip.FileHeader) string {
		var packed strings.Builder
		archive := zip.NewWriter(&packed)
		_, _ = archive.CreateRaw(&header)
		_ = archive.Close()
		return packed.String()
	}
	for _, c := range []struct{ data, member, want string }{
		{zipOf("a", "text")[:40], "", "it is damaged"},
		{declared(zip.FileHeader{Name: "a", Flags: 1}), "a", "needs a password"},
		{declared(zip.FileHeader{Name: "a", UncompressedSize64: 1 << 30}), "a", "over the limit of 64 MB"},
		{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "", "ask for it as .docx"},
		{"\x00\x00\x00\x18ftypheic", "", "ask for it as JPEG"},
		{pngOf(9, 9)[:50], "", "picture is damaged"},
		{"h\x00i\x00", "", "if it is UTF-16, give that encoding"},
	} {
		holds(t, read(t, c.data, Request{Source: Source{Member: c.member}}), "error: ", c.want)
	}
	f, err := os.Create(filepath.Join(t.TempDir(), "large.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	_, _ = f.WriteString("%PDF-")
	_ = f.Truncate(MaxFile + 1<<20)
	_, err = Read(t.Context(), f, Request{})
	holds(t, fmt.Sprint(err), "it has 65 MB, over the limit of 64 MB")
}

func TestTextThatStartsLikeAnotherFormatIsText(t *testing.T) {
	for _, text := range []string{
		"BMW,320d,2019\n", "The magic is %PDF-1.7", "<html><p>source", "{\n  \"kept\": true\n}",
	} {
		if got := read(t, text, Request{Source: Source{Name: "a.txt"}}); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMail(t *testing.T) {
	mail := strings.Join([]string{"\uFEFFFrom: =?utf-8?q?Zo=C3=AB?= <z@a.test>", "Subject: =?koi8-r?b?897F1A==?=",
		"Content-Type: multipart/mixed; boundary=b", "",
		"--b", "Content-Type: text/html; charset=iso-8859-1", "Content-Transfer-Encoding: quoted-printable", "",
		`<p>Caf=E9 <a href=3D"https://a.test/pay">bill</a>`,
		"--b", `Content-Type: application/zip; name="a/b.zip"`, "Content-Disposition: attachment",
		"Content-Transfer-Encoding: base64", "",
		base64.StdEncoding.EncodeToString([]byte(zipOf("total.txt", "55 EUR"))),
		"--b", "Content-Type: message/rfc822", "", "To: z@a.test", "Subject: Older", "", "forwarded",
		"--b--", ""}, "\r\n")
	holds(t, read(t, mail, Request{Source: Source{Name: "m.EML"}}),
		"From: Zoë <z@a.test>\nSubject: Счет\nAttachments:\na_b.zip (", "message.eml (",
		"Café [bill](https://a.test/pay)")
	holds(t, read(t, "From: a\rTo: b\r\rold line ends", Request{Source: Source{Name: "m.eml"}}), "old line ends")
	holds(t, read(t, mail, Request{Source: Source{Name: "m.eml", Member: "a_b.zip/total.txt"}}), "55 EUR")
	holds(t, read(t, mail, Request{Source: Source{Name: "m.eml", Member: "message.eml"}}),
		"Subject: Older\n\nforwarded")
	undeclared := "From: a\nContent-Type: text/plain\n\n\xd2\xee\xe2\xe0\xf0;\xd6\xe5\xed\xe0\n\xd5\xeb\xe5\xe1;45"
	holds(t, read(t, undeclared, Request{Source: Source{Name: "m.eml"}}), "Хлеб;45", "Windows-1251 was assumed")
	named := Source{Name: "m.eml", Encoding: "koi8-r"}
	holds(t, read(t, "From: a\nContent-Type: text/plain\n\n\xe4\xc1", Request{Source: named}), "Да")
}

func TestSecretsAreHiddenBeforeAnyCut(t *testing.T) {
	const key = "madeUpKey0123456789"
	secrets := secret.NewSet(key)
	for name, got := range map[string]string{
		"long line": read(t, strings.Repeat("x", maxLine-12)+key+strings.Repeat("x", 99), Request{Secrets: secrets}),
		"cut download": read(t, "a "+key[:12],
			Request{Source: Source{URL: "https://a.test", Cut: true}, Secrets: secrets}),
		"large member": read(t, zipOf("a", strings.Repeat("\n", maxReply+64<<10-12)+key),
			Request{Source: Source{Member: "a", Offset: maxReply + 60<<10}, Secrets: secrets}),
	} {
		if strings.Contains(got, key[:6]) || !strings.Contains(got, "limit") {
			t.Errorf("%s ends in %q", name, got[max(len(got)-120, 0):])
		}
	}
}

func TestPictureFromAStream(t *testing.T) {
	got, err := Picture(t.Context(), bytes.NewBufferString(pngOf(3136, 20)))
	config, _, _ := image.DecodeConfig(bytes.NewReader(got.Data))
	if err != nil || got.MediaType != "image/png" || config.Width != 1568 || config.Height != 10 {
		t.Errorf("got %s of %d×%d, %v", got.MediaType, config.Width, config.Height, err)
	}
	for _, other := range []string{"", "text", zipOf("a", "b")} {
		if _, err := Picture(t.Context(), strings.NewReader(other)); !errors.Is(err, ErrNoPicture) {
			t.Errorf("%q: %v", other, err)
		}
	}
}

func TestRoomToCompile(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"other", "", true},
		{"proc/meminfo", "MemTotal: 480000 kB\nMemAvailable:   310000 kB\n", false},
		{"proc/meminfo", "MemAvailable:   900000 kB\n", true},
		{"sys/fs/cgroup/memory.max", "max\n", true},
		{"sys/fs/cgroup/memory.max", "536870912\n", true},
		{"sys/fs/cgroup/memory/memory.limit_in_bytes", "402653184\n", false},
	} {
		root := t.TempDir()
		if err := os.CopyFS(root, fstest.MapFS{c.file: {Data: []byte(c.text)}}); err != nil {
			t.Fatal(err)
		}
		if got := roomToCompile(root); got != c.want {
			t.Errorf("%s of %q: %v", c.file, c.text, got)
		}
	}
}

func TestOnlyTheCompilerMayWrite(t *testing.T) {
	reading, compiling := order{Cache: "/cache"}.confinement(), order{Cache: "/cache", Compile: true}.confinement()
	if sandbox.Check() != nil {
		if reading != nil {
			t.Error("a kernel that cannot confine is asked to")
		}
	} else if !reading.Bare || reading.Network || len(reading.Write) > 0 ||
		!slices.Equal(compiling.Write, []string{"/cache"}) {
		t.Errorf("reading has %+v, compiling %+v", reading, compiling)
	}
}

// A changingInput has other content after its first read.
type changingInput struct {
	*strings.Reader
	later string
}

func (c changingInput) ReadAt(p []byte, offset int64) (int, error) {
	defer c.Reset(c.later)
	return c.Reader.ReadAt(p, offset)
}

func TestAFileThatStopsBeingTextIsNotParsedOutsideTheChild(t *testing.T) {
	archive := zipOf("a.txt", "hello")
	in := changingInput{strings.NewReader(strings.Repeat("x", len(archive))), archive}
	if content, err := Read(t.Context(), in, Request{}); !errors.Is(err, textfile.ErrBinary) {
		t.Errorf("got %q, %v", content.Text, err)
	}
}
