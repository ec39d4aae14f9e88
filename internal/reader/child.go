package reader

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/reader/pdf"
)

const (
	childFlag = "-sayso-read"
	// orderVariable carries the order. Arguments would show one chat's URLs to another's ps.
	orderVariable = "SAYSO_READ_ORDER"
	// maxReply is the most text that a child makes of one input.
	maxReply = 4 << 20
)

// An order is what a child is started for. The input is its standard input.
type order struct {
	Source
	Cache string
	// Compile fills Cache, and has no input.
	Compile bool
	Memory  int64
}

// A reply is the child's standard output.
type reply struct {
	Parsed      parsed
	Error       string
	NotCompiled bool
}

// A child carries out its order here and exits before main runs, so a program that uses
// the web and file tools needs no hook of its own.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childFlag {
		syscall.Exit(childMain()) // os.Exit would linger for a second in a build with the race detector
	}
}

func childMain() (exitCode int) {
	var o order
	if json.Unmarshal([]byte(os.Getenv(orderVariable)), &o) != nil {
		return 2
	}
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	os.Stdout = os.Stderr // in case a library prints
	debug.SetMaxStack(32 << 20)
	debug.SetMemoryLimit(o.Memory * 3 / 4) // collect garbage well before the supervisor ends the child

	got, err := o.do()
	r := reply{Parsed: got}
	if err != nil {
		r = reply{Error: err.Error(), NotCompiled: errors.Is(err, pdf.ErrNotCompiled)}
	} else if most := maxReply + 64<<10; len(got.Text) > most {
		// A workbook keeps to maxReply itself, give or take a row.
		r.Parsed.Text, r.Parsed.Cut = clip.Head(got.Text, most), true
	}
	if out.Encode(r) != nil {
		return 1
	}
	return 0
}

func (o order) do() (parsed, error) {
	if o.Compile {
		return parsed{}, pdf.Compile(o.Cache)
	}
	if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
		return parse(io.NewSectionReader(os.Stdin, 0, info.Size()), o)
	}
	data, err := io.ReadAll(os.Stdin)
	if err != nil {
		return parsed{}, err
	}
	return parse(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), o)
}
