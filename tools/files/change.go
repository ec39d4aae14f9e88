package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

func changeTools() []tools.Tool {
	turn := make(chan struct{}, 1)
	return []tools.Tool{
		changer(turn, tools.Spec{Name: "write_file", Plain: true,
			Description: "Create a file, with its folders, or replace all of it."}, planWrite),
		// An edit that fails shows the lines that are most like the passage.
		changer(turn, tools.Spec{Name: "edit_file", Description: "Replace one passage of a text file."}, planEdit),
		changer(turn, tools.Spec{Name: "move_file", Deferred: true, Plain: true,
			Description: "Move or rename a file or folder. It never overwrites."}, planMove),
		changer(turn, tools.Spec{Name: "delete_file", Deferred: true, Plain: true,
			Description: "Delete a file or folder. A folder goes with all that it holds."}, planDelete),
	}
}

// errDependent ends a card before a call that cannot be previewed until the earlier ones have run.
var errDependent = errors.New("it depends on an earlier change in this reply; make this one afterwards")

// A change is planned once for its card, and again just before it is made.
type change struct {
	action, detail string
	name           string
	before         snapshot // of name
	to             string   // where name moves to, if it does
	written        bool     // name gets content
	content        []byte
	apply          func() error // nil if there is nothing to change
	report         string       // the model's result
}

func (c change) proposal() tools.Proposal {
	p := tools.Proposal{Seen: c.before.sum, Request: approval.Request{
		Action: c.action, Target: human.Name(c.name), Detail: c.detail, Syntax: "diff",
		Reach: approval.Reach{Changes: approval.Workspace},
	}}
	if c.apply == nil {
		p.Tier = approval.ReadOnly
		return p
	}
	p.Effects = []tools.Effect{{Path: c.name, Written: c.written, Content: c.content}}
	p.Changes.Named = []undo.Named{{Path: c.name, Use: undo.Removed}}
	if c.to != "" {
		p.Target += " → " + human.Name(c.to)
		p.Effects = append(p.Effects, tools.Effect{Path: c.to})
		p.Changes.Named = []undo.Named{{Path: c.name, Use: undo.Moved}, {Path: c.to, Use: undo.Moved}}
	}
	return p
}

// changer makes a tool that changes files. Turn is a lock that all these tools share, so that
// no chat writes between another's check and its write. It is a channel so that waiting can be cancelled.
func changer[A located](
	turn chan struct{}, spec tools.Spec, plan func(context.Context, workspace, A) (change, error),
) tools.Tool {
	spec.Tier, spec.Members = approval.HighRisk, true
	return tools.Define(spec, func(ctx context.Context, env tools.Env, args A) (tools.Proposal, error) {
		p, err := within(env, args.path(), func(w workspace) (tools.Proposal, error) {
			c, err := plan(ctx, w, args)
			return c.proposal(), cmp.Or(context.Cause(ctx), err)
		})
		shown := p.Fingerprint()
		env.Earlier = nil // By the time this call runs, the earlier changes on its card are on the disk.
		p.Execute = func(ctx context.Context, _ approval.Reach) (tools.Result, error) {
			select {
			case turn <- struct{}{}:
				defer func() { <-turn }()
			case <-ctx.Done():
				return tools.Result{}, context.Cause(ctx)
			}
			return within(env, args.path(), func(w workspace) (tools.Result, error) {
				c, err := plan(ctx, w, args)
				if err = cmp.Or(context.Cause(ctx), err); err != nil {
					return tools.Result{}, err
				}
				if c.proposal().Fingerprint() != shown {
					return tools.Result{}, errors.New("it changed after the preview, so nothing was done; " +
						"read it again")
				}
				if c.apply != nil {
					err = c.apply()
				}
				return tools.Result{Text: c.report}, err
			})
		}
		return p, err
	})
}

// existing starts a change to something that must be there. A link is not followed.
func (w workspace) existing(action, p string) (c change, err error) {
	c.action = action
	if c.name, err = w.locate(p); err != nil {
		return c, err
	}
	if w.followsEarlier(c.name) {
		return c, errDependent
	}
	if c.before, err = w.snapshot(c.name); err == nil && !c.before.exists() {
		err = fs.ErrNotExist
	}
	return c, err
}

// followsEarlier reports whether a call before this one on its card has to do with name.
func (w workspace) followsEarlier(name string) bool {
	return slices.ContainsFunc(w.env.Earlier, func(e tools.Effect) bool { return overlap(e.Path, name) })
}

// overlap reports whether two names are the same, or one is inside the other.
func overlap(a, b string) bool {
	return fspath.Inside(a, b) || fspath.Inside(b, a)
}
