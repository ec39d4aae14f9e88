package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/providers"
)

// runFlags are the flags that sayso run and sayso chat share.
type runFlags struct {
	Here  bool   `help:"Work in the current folder, and do not read its .env"`
	Agent string `placeholder:"NAME" help:"Use this agent profile"`
	Model string `placeholder:"PROVIDER/MODEL" help:"Use this model in place of SAYSO_MODEL"`

	Reasoning providers.Reasoning `placeholder:"LEVEL" help:"One of disable, low, medium and high"`

	ApprovalPolicy approval.Tier `placeholder:"TIER" help:"What runs unasked: read-only, low-risk or high-risk"`
}

// load is process.load with the flags in place of the settings. It returns an app even with an error.
func (f *runFlags) load(ctx context.Context, p process, style logStyle) (*app, error) {
	if f.Here {
		p.skipDotEnv, p.environ = true, append(slices.Clone(p.environ), "SAYSO_WORKSPACE=.")
	}
	a, err := p.load(style)
	if f.Here && err != nil { // The user gave a flag, and would not know the variable's name.
		err = errors.New(strings.ReplaceAll(err.Error(), "SAYSO_WORKSPACE:", "--here:"))
	}
	a.models.Model, a.models.Reasoning = cmp.Or(f.Model, a.models.Model), cmp.Or(f.Reasoning, a.models.Reasoning)
	a.Policy, a.profile = cmp.Or(f.ApprovalPolicy, a.Policy), f.Agent
	return a, a.refuse(err, a.checkModels(ctx))
}

// overrule drops each choice that was made in a chat, as with /policy, for which there is a flag now.
// A chat's own choice would otherwise win, unseen.
func (f *runFlags) overrule(db *store.Store, key string) error {
	chat, err := db.Chat(key)
	if err != nil || chat.Conversation == "" || *f == (runFlags{Here: f.Here}) {
		return err
	}
	if f.Model != "" {
		chat.Model = ""
	}
	if f.Reasoning != "" {
		chat.Reasoning = ""
	}
	if f.ApprovalPolicy != "" {
		chat.Policy = ""
	}
	if f.Agent != "" {
		chat.Profile = ""
	}
	return db.Commit(record.Change{Key: key, Chat: &chat})
}
