package hub

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const maxOptions = 10

// Tools returns the tools that need a chat.
func (h *Hub) Tools() []tools.Tool {
	spec := func(name, description string) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: approval.ReadOnly, Deferred: true, Members: true}
	}
	return slices.Concat([]tools.Tool{
		tools.Simple(spec("send_file", "Send a workspace file or picture to the chat."), "Send", func(a sendArgs) string { return a.Path }, h.sendFile),
		tools.Define(spec("ask_user", "Ask a question with buttons, and wait. The user may also type an answer."), askUser),
	}, h.scheduler.Tools(), h.jobs.Tools())
}

type sendArgs struct {
	Path string `json:"path"`
}

// sendFile only makes a copy, which joins the outbox in the transaction that records the result.
func (h *Hub) sendFile(ctx context.Context, env tools.Env, args sendArgs) (tools.Result, error) {
	content, err := files.Open(env, args.Path)
	if err != nil {
		return tools.Result{}, err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return tools.Result{}, err
	}
	if err := checkPacked(ctx, h.cfg.Secrets, content, info.Size()); err != nil {
		return tools.Result{}, err
	}
	file, err := h.running.Load().sender.Keep(ctx, bridge.Address{Platform: record.PlatformOf(env.Chat)}, filepath.Base(args.Path), content, info.Size())
	return tools.Result{Text: "Sent.", File: &file}, err
}

type askArgs struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty" jsonschema:"short answers to tap"`
}

func askUser(_ context.Context, _ tools.Env, args askArgs) (tools.Proposal, error) {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	if blank(args.Question) || len(args.Options) > maxOptions || slices.ContainsFunc(args.Options, blank) {
		return tools.Proposal{}, fmt.Errorf("give a question and at most %d options, none of them empty", maxOptions)
	}
	p := tools.Proposal{Question: &tools.Question{Text: args.Question, Options: args.Options}}
	p.Action, p.Target = "Ask", args.Question
	return p, nil
}
