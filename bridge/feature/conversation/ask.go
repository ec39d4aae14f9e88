package conversation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

const maxOptions = 10

func askTool() tools.Tool {
	return tools.Define(tools.Spec{Name: "ask_user", Tier: approval.ReadOnly,
		Deferred: true, Members: true, Plain: true,
		Description: "Ask a question with buttons, and wait. The user may also type an answer."}, askUser)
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
