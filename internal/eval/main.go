// Eval gives a real model a dozen short exercises through the real program and a
// stand-in for Telegram, and reports which of them were done.
//
//	go run ./internal/eval -model ollama/qwen3
//
// See docs/evaluation.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

type options struct {
	model, reasoning string
	binary           string
	out              string        // the folder for transcripts
	timeout          time.Duration // for each exercise
	calls            int           // of the model, for each exercise
	environ          []string
}

func main() {
	o := options{environ: os.Environ()}
	chosen := exercises()
	flag.StringVar(&o.model, "model", "", "`provider/model` to evaluate")
	flag.StringVar(&o.reasoning, "reasoning", "disable", "disable, low, medium or high")
	flag.StringVar(&o.binary, "sayso", "", "the `program` to run (default: build it from this checkout)")
	flag.StringVar(&o.out, "out", "", "`folder` for the transcripts (default: a new temporary one)")
	flag.DurationVar(&o.timeout, "timeout", 10*time.Minute, "time for each exercise")
	flag.IntVar(&o.calls, "calls", 10, "model calls for each exercise")
	flag.Func("run", "run only the exercises whose names match this `regexp`", func(s string) error {
		pattern, err := regexp.Compile(s)
		if err != nil {
			return err
		}
		chosen = slices.DeleteFunc(chosen, func(t exercise) bool { return !pattern.MatchString(t.name) })
		if len(chosen) == 0 {
			return errors.New("no exercise has such a name; docs/evaluation.md lists them")
		}
		return nil
	})
	flag.Parse()
	if o.model == "" || flag.NArg() > 0 || o.timeout <= 0 || o.calls <= 0 {
		fmt.Fprintln(os.Stderr, "Usage: go run ./internal/eval -model PROVIDER/MODEL [flags]")
		flag.PrintDefaults()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := evaluate(ctx, o, chosen, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

// evaluate prints a line for each exercise as it ends. An exercise that the model fails
// is no error; an error means that there is no score.
func evaluate(ctx context.Context, o options, chosen []exercise, report io.Writer) error {
	scratch, err := os.MkdirTemp("", "sayso-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := o.prepare(ctx, scratch); err != nil {
		return err
	}

	const row = "%-10s %-6s %6v %6v %8v %7v %7v  %s\n"
	line := func(name, verdict string, c cost, note string) {
		fmt.Fprintf(report, row, name, verdict, c.usage.Calls, c.toolCalls, c.usage.Input, c.usage.Output,
			c.took.Round(time.Second), note)
	}
	fmt.Fprintf(report, row, "NAME", "RESULT", "CALLS", "TOOLS", "INPUT", "OUTPUT", "TIME", o.model)
	var total cost
	passed := 0
	for _, t := range chosen {
		got, err := attempt(ctx, o, t, filepath.Join(scratch, t.name))
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		verdict, why := "pass", ""
		if fault := t.judge(got); fault != nil {
			verdict, why = "FAIL", fault.Error()
		} else {
			passed++
		}
		title := fmt.Sprintf("%s with %s: %s %s", t.name, o.model, verdict, why)
		if err := os.WriteFile(filepath.Join(o.out, t.name+".txt"), transcript(title, got), 0o600); err != nil {
			return err
		}
		total.add(got)
		line(t.name, verdict, got.cost(), clip.Line(why, 100))
	}
	price := ""
	if total.usage.Cost != nil {
		price = human.Dollars(*total.usage.Cost)
	}
	line("total", fmt.Sprint(passed, "/", len(chosen)), total, price)
	fmt.Fprintln(report, "\nThe transcripts are in", o.out)
	return nil
}

// prepare builds the program and makes the folder for transcripts, unless they were given.
func (o *options) prepare(ctx context.Context, scratch string) (err error) {
	if o.binary == "" {
		o.binary = filepath.Join(scratch, "sayso.exe") // Windows needs the suffix, and others ignore it
		build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", o.binary,
			"github.com/sayso/sayso/cmd/sayso")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("building sayso: %w\n%sRun this in a checkout, or name a program with -sayso", err, out)
		}
	}
	if o.binary, err = exec.LookPath(o.binary); err != nil {
		return fmt.Errorf("-sayso: %w", err)
	}
	if o.binary, err = filepath.Abs(o.binary); err != nil {
		return err
	}
	if o.out != "" {
		return os.MkdirAll(o.out, 0o700)
	}
	o.out, err = os.MkdirTemp("", "sayso-transcripts-")
	return err
}
