package reader

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/sandbox"
)

const (
	// maxOutput bounds a child's reply, whose JSON can be several times its text.
	maxOutput  = 32 << 20
	maxThreads = 64
	// interpretedTime allows for a scan, which PDFium draws very slowly without its machine code.
	interpretedTime = 3 * time.Minute
)

// An allowance is what one child may use up.
type allowance struct {
	memory int64
	time   time.Duration
}

// allowanceFor lets two pages be read at once. Anything else gets all the memory.
func allowanceFor(kind format) allowance {
	if kind == formatPage {
		return allowance{sharedMemory / 2, 20 * time.Second}
	}
	return allowance{sharedMemory, time.Minute}
}

// inChild parses in, once it is its turn.
func inChild(ctx context.Context, in Input, kind format, r Request) (parsed, error) {
	limits, o := allowanceFor(kind), order{Source: r.Source}
	if r.CacheDir != "" {
		o.Cache, _ = filepath.Abs(filepath.Join(r.CacheDir, "pdfium"))
	}
	leave, err := sharedQueue.enter(ctx, limits.memory, r.Guest)
	if err != nil {
		return parsed{}, err
	}
	defer leave()
	if kind == formatPDF && o.Cache == "" {
		limits.time = interpretedTime
	}
	got, err := run(ctx, o, in, limits)
	if err == nil && got.NotCompiled {
		got, err = readUncompiled(ctx, o, in, limits, r.Progress)
	}
	if err == nil && got.Error != "" {
		err = errors.New(clip.Line(r.Secrets.Hide(got.Error), 300))
	}
	return got.Parsed, err
}

// run starts one child and waits for its reply.
func run(ctx context.Context, o order, in Input, limits allowance) (reply, error) {
	tooSlow := fmt.Errorf("reading it took over the limit of %.0f seconds", limits.time.Seconds())
	ctx, cancel := context.WithTimeoutCause(ctx, limits.time, tooSlow)
	defer cancel()
	self, err := child.Self()
	if err == nil && in != nil {
		_, err = in.Seek(0, io.SeekStart)
	}
	if err != nil {
		return reply{}, err
	}
	o.Memory = limits.memory
	encoded, _ := json.Marshal(o)
	var (
		pool sandbox.Pool
		out  boundedBuffer
	)
	defer pool.Close()
	outcome, err := pool.Run(ctx, sandbox.Program{
		Argv:   []string{self, childFlag},
		Env:    append(child.Environ(nil), orderVariable+"="+string(encoded), "GOMAXPROCS=2"),
		Input:  in,
		Output: &out,
		Limits: o.confinement(),
		Budget: sandbox.Budget{Memory: limits.memory, Processes: maxThreads},
	})
	var got reply
	switch {
	case ctx.Err() != nil:
		return got, context.Cause(ctx)
	case err != nil:
		return got, fmt.Errorf("the reader failed: %w", err)
	case outcome.Exceeded == sandbox.Memory:
		return got, fmt.Errorf("it is too large or too tangled to read within the limit of %s of memory",
			human.Size(limits.memory))
	case outcome.Status == 126:
		return got, errors.New("the reader could not be started; " +
			"the operator should check that Sayso may run its own binary")
	case outcome.Status != 0 || json.Unmarshal(out.data.Bytes(), &got) != nil:
		return reply{}, errors.New("it is damaged, or too tangled to read; ask for another copy")
	}
	return got, nil
}

// confinement is nil where the kernel cannot confine. The limits on memory and time hold all the same.
func (o order) confinement() *sandbox.Limits {
	switch {
	case sandbox.Check() != nil:
		return nil
	case o.Compile:
		return &sandbox.Limits{Bare: true, Write: []string{o.Cache}}
	case o.Cache != "":
		return &sandbox.Limits{Bare: true, Read: []string{o.Cache}}
	}
	return &sandbox.Limits{Bare: true}
}

// A boundedBuffer refuses to grow past maxOutput.
type boundedBuffer struct{ data bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxOutput {
		return 0, fmt.Errorf("it gave over %s", human.Size(maxOutput))
	}
	return b.data.Write(p)
}
