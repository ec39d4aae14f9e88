package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/ledongthuc/pdf"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	maxPDF       = 64 << 20
	maxPDFMemory = 384 << 20
	maxPDFTime   = 20 * time.Second

	pdfProcess = "sayso-read-pdf" // the child's argv[0]
	pdfRefused = 3                // its exit code when its output is an error message
)

// A damaged PDF can make the parser loop, overflow its stack or eat all
// memory, and no recover stops those. So it runs in a copy of this program,
// which turns off here before main.
func init() {
	if len(os.Args) == 3 && os.Args[0] == pdfProcess {
		os.Exit(pdfMain(os.Args[1], os.Args[2]))
	}
}

// readPDF gives the text of limit pages from first on, or of as many as fit.
func readPDF(ctx context.Context, f *os.File, size int64, first, limit int) (string, error) {
	if size > maxPDF {
		return "", fmt.Errorf("this PDF has %s, over the limit of %s", clip.Size(size), clip.Size(maxPDF))
	}
	self, err := child.Self()
	if err != nil {
		return "", fmt.Errorf("the PDF reader did not start: %w", cause(err))
	}
	timed, cancel := context.WithTimeout(ctx, maxPDFTime)
	defer cancel()
	cmd := exec.CommandContext(timed, self)
	cmd.Args = []string{pdfProcess, strconv.Itoa(first), strconv.Itoa(limit)}
	var out strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stdout = child.Environ(nil), f, &out
	wait, err := child.Start(cmd)
	if err == nil {
		err = wait()
	}
	switch {
	case err == nil:
		return out.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case cmd.ProcessState == nil:
		return "", fmt.Errorf("the PDF reader did not start: %w", cause(err))
	case cmd.ProcessState.ExitCode() == pdfRefused:
		return "", errors.New(out.String())
	}
	return "", errors.New("this PDF is damaged, or too complex to read; ask for another copy")
}

func pdfMain(first, limit string) (exitCode int) {
	out := os.Stdout
	os.Stdout = os.Stderr // the parser prints remarks
	debug.SetMaxStack(16 << 20)
	go func() {
		var memory runtime.MemStats
		for ; memory.HeapAlloc < maxPDFMemory; time.Sleep(20 * time.Millisecond) {
			runtime.ReadMemStats(&memory)
		}
		os.Exit(1)
	}()
	from, _ := strconv.Atoi(first)
	count, _ := strconv.Atoi(limit)
	data, _ := io.ReadAll(io.LimitReader(os.Stdin, maxPDF))
	text, err := pdfPages(data, from, count)
	if err != nil {
		text, exitCode = clip.Line(err.Error(), 300), pdfRefused
	}
	_, _ = out.WriteString(text)
	return exitCode
}

func pdfPages(data []byte, first, limit int) (string, error) {
	// The parser refuses version 2 and trailing bytes, though it can read both.
	copy(data, "%PDF-1.7\n")
	if end := bytes.LastIndex(data, []byte("%%EOF")); end >= 0 {
		data = data[:end+len("%%EOF")]
	}
	document, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if errors.Is(err, pdf.ErrInvalidPassword) {
		return "", errors.New("this PDF needs a password; ask for a copy without one")
	} else if err != nil {
		return "", fmt.Errorf("this PDF cannot be read; ask for another copy (%w)", err)
	}
	total := document.NumPage()
	if first > total {
		return "", fmt.Errorf("offset is past its last page, %d", total)
	}
	var text strings.Builder
	n := first
	for ; n <= total && (limit == 0 || n-first < limit); n++ {
		page := cmp.Or(pageText(document, n), "(no text; it may be a scan or a picture)")
		if n > first && text.Len()+len(page) > maxShown {
			break
		}
		fmt.Fprintf(&text, "[Page %d]\n%s\n", n, clip.Head(page, tools.MaxResult/2))
	}
	if n-first < total {
		text.WriteString(position("Pages", first, n-1, total))
	}
	return text.String(), nil
}
