package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

const maxPrompt = 4 << 20 // bytes on standard input

// run does one thing in a fresh conversation. Only the payload goes to stdout.
func (p process) run(flags *flag.FlagSet) action {
	shared := defineRunFlags(flags)
	asJSON := flags.Bool("json", false, "print one JSON object with the answer, model, usage, cost and denials")
	events := flags.Bool("events", false, "print progress to standard error, one JSON object a line")
	return func(ctx context.Context, words []string) error {
		h := &headless{app: &app{logs: &logSink{out: p.stderr}}, events: *events, strict: shared.policy != ""}
		if err := p.answer(ctx, h, shared, words); err != nil {
			h.tell("error", h.logs.secrets.Hide(err.Error()))
			return errors.Join(errReported, err)
		}
		if !*asJSON {
			_, err := fmt.Fprintln(p.stdout, h.result.Answer)
			return err
		}
		h.result.Cost, h.result.Usage.Cost = h.result.Usage.Cost, nil
		return json.NewEncoder(p.stdout).Encode(h.result)
	}
}

func (p process) answer(ctx context.Context, h *headless, flags *runFlags, words []string) (err error) {
	if h.prompt, err = p.prompt(ctx, words); err != nil {
		return err
	}
	style := textLog(slog.LevelWarn)
	if h.events {
		style = eventLog
	}
	if h.app, err = flags.load(ctx, p, style); err != nil {
		return err
	}
	err = h.run(ctx)
	// This is asked last, since the other end of a pipe may be slow to write.
	if words[len(words)-1] != "-" && p.hasInput() {
		h.tell("notice", "Standard input was not read. To add it, end the command with -, as in: sayso run \"Review this\" -")
	}
	return err
}

// prompt joins the words. A final - stands for standard input.
func (p process) prompt(ctx context.Context, words []string) (string, error) {
	prompt := strings.Join(words, " ")
	if last := len(words) - 1; last >= 0 && words[last] == "-" {
		input, err := p.readInput(ctx)
		if err != nil {
			return "", err
		}
		if prompt = input; last > 0 {
			prompt = strings.Join(words[:last], " ") + "\n\n" + input
		}
	}
	if strings.TrimSpace(prompt) == "" {
		return "", usagef("sayso run needs a prompt, or - to read one from standard input")
	}
	return prompt, nil
}

func (p process) readInput(ctx context.Context) (string, error) {
	defer p.leaveOnInterrupt(ctx)()
	data, err := io.ReadAll(io.LimitReader(p.stdin, maxPrompt+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxPrompt {
		return "", usagef("standard input is over %s; put it in the workspace, and name the file", human.Size(maxPrompt))
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", usagef("standard input: %w", err)
	}
	return text, nil
}

// hasInput reports whether a pipe or a file waits on standard input. It reads nothing, since the input may be a calling script's.
func (p process) hasInput() bool {
	f, ok := p.stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	if err != nil {
		return false
	}
	if info.Mode()&os.ModeNamedPipe != 0 {
		return pipeHasInput(f)
	}
	at, _ := f.Seek(0, io.SeekCurrent)
	return info.Mode().IsRegular() && at == 0 && info.Size() > 0
}
