package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const (
	maxOptions = 10
	maxSent    = 50 << 20 // bytes of a file, where the platform sets no lower limit
)

// Tools returns the tools that need a chat.
func (b *Bridge) Tools() []tools.Tool {
	spec := func(name, description string, tier approval.Tier) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: tier, Deferred: true}
	}
	return []tools.Tool{
		tools.Simple(spec("send_file", "Send a workspace file or picture to the chat.", approval.ReadOnly),
			"Send", func(a sendArgs) string { return a.Path }, b.sendFile),
		tools.Define(spec("ask_user", "Ask a question with buttons, and wait. The user may also type an answer.", approval.ReadOnly), askUser),
		tools.Define(spec("set_reminder", "Schedule a reminder or a task, once or repeating.", approval.LowRisk), b.proposeReminder),
		tools.Simple(spec("list_reminders", "List what is scheduled.", approval.ReadOnly), "List reminders", nil, b.tellReminders),
		tools.Define(spec("cancel_reminder", "Cancel one by id.", approval.LowRisk), b.proposeCancel),
	}
}

type sendArgs struct {
	Path string `json:"path"`
}

// sendFile only reads: the file joins the outbox in the transaction that records the result.
func (b *Bridge) sendFile(_ context.Context, env tools.Env, args sendArgs) (tools.Result, error) {
	platform, _, _ := strings.Cut(env.Chat, ":")
	data, err := files.Load(env.Workspace, args.Path, min(cmp.Or(b.links[platform].MaxUpload, maxSent), maxSent))
	if err != nil || len(data) == 0 {
		return tools.Result{}, cmp.Or(err, errors.New("the file is empty, so it cannot be sent"))
	}
	return tools.Result{Text: "Sent.", File: &tools.File{Name: filepath.Base(args.Path), Data: data}}, nil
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
