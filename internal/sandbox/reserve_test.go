//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/internal/roomtest"
)

func diskProgram(dir, script string) Program {
	program := shellProgram(dir, script)
	program.Budget.DataDir = dir
	return program
}

func TestWritersLeaveRoom(t *testing.T) {
	roomtest.Run(t, 128, func(dir string) {
		pool := newPool(t)
		for _, script := range []string{
			"yes > big; while :; do yes >> big; done",
			"setsid sh -c 'while :; do yes >> big; done' & wait",
			"i=0; while :; do i=$((i+1)); head -c 300000 /dev/zero > f$i; done",
			"i=0; while :; do i=$((i+1)); printf %60000s > f$i; done",
			"i=0; while :; do i=$((i+1)); fallocate -l 20M f$i || fallocate -l 512K f$i; done",
		} {
			for _, confined := range []bool{true, false} {
				program := diskProgram(dir, script)
				if !confined {
					program.Limits = nil
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				outcome, err := pool.Run(ctx, program)
				cancel()
				if free := room.On(dir).Free; outcome.Exceeded != Disk || free < maxBallast/4 {
					t.Errorf("%s: ended with %+v, %v, and left %d bytes", script, outcome, err, free)
				}
				run(t, diskProgram(dir, "du -s . && sleep 0.05 && echo small > note && find . -type f -delete"))
			}
		}
	})
}

func TestOneCallCannotTakeAllTheRoom(t *testing.T) {
	roomtest.Run(t, 64, func(dir string) {
		for range 5 {
			program := diskProgram(dir, `fallocate -l $(($(stat -f -c '%a*%S' .))) $(mktemp -p .)`)
			must(newPool(t).Run(t.Context(), program))
		}
		if free := room.On(dir).Free; free < 1<<20 {
			t.Errorf("%d bytes are left", free)
		}
	})
}

func TestBystandersAreSpared(t *testing.T) {
	roomtest.Run(t, 128, func(dir string) {
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		for _, script := range []string{"sleep 600", "yes", "yes > /dev/null", "exec 3> log; echo a >&3; sleep 600"} {
			program := diskProgram(dir, "echo; "+script)
			output, printed := io.Pipe()
			program.Output = printed
			running.Go(func() {
				defer printed.Close()
				if outcome, err := newPool(t).Run(ctx, program); !errors.Is(err, context.Canceled) {
					t.Errorf("%s: ended with %+v, %v", script, outcome, err)
				}
			})
			must(output.Read(make([]byte, 1)))
			running.Go(func() { _, _ = io.Copy(io.Discard, output) })
		}
		filler := diskProgram(dir, "while :; do head -c 1000000 /dev/zero; done > big")
		if outcome := must(newPool(t).Run(t.Context(), filler)); outcome.Exceeded != Disk {
			t.Errorf("the writer ended with %+v", outcome)
		}
		run(t, diskProgram(dir, "sleep 0.2"))
		stop()
		running.Wait()
		must(0, os.Remove(filepath.Join(dir, "big")))
	})
}

func TestAProgramThatSeldomStirsIsNotBlamed(t *testing.T) {
	var b blame
	for look := range 1000 {
		if b.add(1<<20, trace{reaped: look / 10}, trace{reaped: (look + 1) / 10}); b.exceeds(64 << 10) {
			t.Fatalf("it is blamed at look %d: %+v", look, b)
		}
	}
}

// TestOutputIsPaced reads a device that never pauses, by a clock that moves only while the reader rests.
func TestOutputIsPaced(t *testing.T) {
	endless := must(os.Open("/dev/zero"))
	defer endless.Close()
	synctest.Test(t, func(t *testing.T) {
		out := &clockedWriter{began: time.Now()}
		_ = (&drain{pipe: endless, ended: make(chan struct{})}).copy(out)
		if out.atOnce < outputBurst*9/10 || out.total > outputBurst+11*outputRate {
			t.Errorf("%d bytes came at once, and %d in ten seconds", out.atOnce, out.total)
		}
	})
}

type clockedWriter struct {
	began         time.Time
	atOnce, total int
}

func (w *clockedWriter) Write(p []byte) (int, error) {
	if w.total += len(p); time.Since(w.began) == 0 {
		w.atOnce = w.total
	}
	if time.Since(w.began) > 10*time.Second || w.total > 1<<30 {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}
