package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
)

const maxPrompt = 4 << 20 // bytes on standard input

type runCommand struct {
	Prompt []string `arg:"" optional:"" help:"What to do. A final - adds standard input"`
	Flags  runFlags `embed:""`
	JSON   bool     `help:"Print one JSON object with the answer, model, usage, cost and denials"`
	Events bool     `help:"Print progress to standard error, one JSON object a line"`
}

func (runCommand) Help() string {
	return `Does one thing in a fresh conversation, and prints only the answer. Nobody is
asked: what the policy does not allow is denied.

  sayso run --here "What does this project do?"
  git diff | sayso run "Review this" -`
}

func (c runCommand) Run(ctx context.Context, p process) error {
	h := &headless{app: &app{logs: &logSink{out: p.stderr}}, events: c.Events, strict: c.Flags.ApprovalPolicy != ""}
	if err := p.answer(ctx, h, &c.Flags, c.Prompt); err != nil {
		h.tell("error", h.logs.secrets.Hide(err.Error()))
		return errors.Join(errReported, err)
	}
	if !c.JSON {
		_, err := fmt.Fprintln(p.stdout, h.result.Answer)
		return err
	}
	h.result.Cost, h.result.Usage.Cost = h.result.Usage.Cost, nil
	return json.NewEncoder(p.stdout).Encode(h.result)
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
	if words[len(words)-1] != "-" && p.hasInput() {
		h.tell("notice", "Standard input was not read. "+
			`To add it, end the command with -, as in: sayso run "Review this" -`)
	}
	return err
}

// prompt joins the words. A final - stands for standard input, which anyone may have written.
func (p process) prompt(ctx context.Context, words []string) (in agent.Input, err error) {
	var piped string
	if last := len(words) - 1; last >= 0 && words[last] == "-" {
		if piped, err = p.readInput(ctx); err != nil {
			return in, err
		}
		words = words[:last]
	}
	said := strings.Join(words, " ")
	in = agent.Input{Text: said + piped, Outside: piped != "",
		Authors: journal.Authors{Said: said, Links: place.Links(piped)}}
	if said != "" && piped != "" {
		in.Text = said + "\n\n" + piped
	}
	if strings.TrimSpace(in.Text) == "" {
		return in, usagef("sayso run needs a prompt, or - to read one from standard input")
	}
	return in, nil
}

func (p process) readInput(ctx context.Context) (string, error) {
	defer p.leaveOnInterrupt(ctx)()
	data, err := io.ReadAll(io.LimitReader(p.stdin, maxPrompt+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxPrompt {
		return "", usagef("standard input is over %s; put it in the workspace, and name the file",
			human.Size(maxPrompt))
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", usagef("standard input: %w", err)
	}
	return text, nil
}

// hasInput reports whether standard input is a pipe or a file with content, and so may have been meant for Sayso.
func (p process) hasInput() bool {
	f, ok := p.stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Mode().IsRegular() && info.Size() > 0)
}
