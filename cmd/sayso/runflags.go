package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/providers"
)

// runFlags are the flags that sayso run and sayso chat share.
type runFlags struct {
	here           bool
	model, profile string
	reasoning      providers.Reasoning
	policy         approval.Tier
}

func defineRunFlags(flags *flag.FlagSet) *runFlags {
	f := new(runFlags)
	flags.BoolVar(&f.here, "here", false, "work in the current folder, and do not read its .env")
	flags.StringVar(&f.profile, "agent", "", "use the agent profile `NAME`")
	flags.StringVar(&f.model, "model", "", "use `PROVIDER/MODEL`, in place of SAYSO_MODEL")
	flags.Func("reasoning", "the `LEVEL`: disable, low, medium or high", func(s string) error { return f.reasoning.UnmarshalText([]byte(s)) })
	flags.Func("approval-policy", "the highest `TIER` that runs unasked: read-only, low-risk or high-risk", func(s string) error { return f.policy.UnmarshalText([]byte(s)) })
	return f
}

// load is process.load with the flags in place of the settings. It returns an app even with an error.
func (f *runFlags) load(ctx context.Context, p process, style logStyle) (*app, error) {
	if f.here {
		p.skipDotEnv, p.environ = true, append(slices.Clone(p.environ), "SAYSO_WORKSPACE=.")
	}
	a, err := p.load(style)
	if f.here && err != nil { // the user gave a flag, and has set no such variable
		err = errors.New(strings.ReplaceAll(err.Error(), "SAYSO_WORKSPACE:", "--here:"))
	}
	a.Model, a.Reasoning, a.Policy = cmp.Or(f.model, a.Model), cmp.Or(f.reasoning, a.Reasoning), cmp.Or(f.policy, a.Policy)
	a.profile = f.profile
	return a, a.refuse(err, a.checkModels(ctx))
}

// overrule drops each choice that was made in a chat, as with /policy, for which there is a flag now.
// A chat's own choice would otherwise win, unseen.
func (f *runFlags) overrule(db *store.Store, key string) error {
	chat, err := db.Chat(key)
	if err != nil || chat.Conversation == "" || *f == (runFlags{here: f.here}) {
		return err
	}
	if f.model != "" {
		chat.Model = ""
	}
	if f.reasoning != "" {
		chat.Reasoning = ""
	}
	if f.policy != "" {
		chat.Policy = ""
	}
	if f.profile != "" {
		chat.Profile = ""
	}
	return db.Commit(record.Change{Key: key, Chat: &chat})
}
