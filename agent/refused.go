package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
)

// maxProbes bounds the calls that look for what a provider refuses. That is enough to find one result among 200.
const maxProbes = 18

// A suspect is a picture or a text that a provider may have refused.
type suspect struct {
	name string // as in journal.Omissions.Refused
	kind noun
}

// A noun names a kind of suspect to the user.
type noun struct{ one, several string }

// suspects lists what the error may be about, among the entries from a Seq on.
// The user's present message is never among them: without it, there would be nothing to answer.
func suspects(log journal.Log, blame providers.Blame, from int) (all []suspect) {
	refused, earlierRun := log.Omissions().Refused, false
	for _, e := range slices.Backward(log.Entries) {
		if e.Seq < from {
			break
		}
		for _, image := range e.Images {
			if blame != providers.BlameText {
				all = append(all, suspect{image.Blob, noun{"a picture", "pictures"}})
			}
		}
		switch {
		case e.Kind == journal.Ended:
			earlierRun = true
		case e.Kind == journal.Finished && blame != providers.BlamePicture:
			kind := noun{"a result of " + e.Result.Tool, "results of " + e.Result.Tool}
			all = append(all, suspect{window.BlobName(e.Seq), kind})
		case e.Kind == journal.User && earlierRun && blame == providers.BlameText:
			all = append(all, suspect{window.BlobName(e.Seq), noun{"an earlier message", "earlier messages"}})
		}
	}
	return slices.DeleteFunc(all, func(s suspect) bool { return slices.Contains(refused, s.name) })
}

// A refusalSearch looks for the least that must be left out of a refused request.
// Providers seldom say what they object to, so it has to try.
type refusalSearch struct {
	req    *request
	resend func(context.Context, *request) (*answer, error)
	probes int
	// out is what the last accepted request left out, and answer is the reply to that request.
	out    []suspect
	answer *answer
}

// askWithout repeats a refused request without what offends. If that cannot be found, it returns refusal.
func (c consultant) askWithout(ctx context.Context, req *request, refusal error) (*answer, error) {
	cause, ok := errors.AsType[*providers.Error](refusal)
	if !ok {
		return nil, refusal
	}
	unexplained := cause.Kind == providers.BadRequest && cause.Setting == ""
	if cause.Blame == "" && !unexplained {
		return nil, refusal
	}
	// The offender is most likely new since the last reply. It can be older after a change of model.
	q, log := refusalSearch{req: req, resend: c.resend}, c.conv.log
	recent, all := suspects(log, cause.Blame, log.LastReply().Seq), suspects(log, cause.Blame, 0)
	found, err := q.try(ctx, recent)
	if !found && err == nil && cause.Blame != "" && len(all) > len(recent) {
		found, err = q.try(ctx, all)
	}
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, refusal
	case cause.Blame == "": // The error may have been a passing one, with nothing to blame.
		q.restore(ctx, q.out)
	default:
		q.split(ctx, q.out)
	}
	if len(q.out) > 0 {
		q.answer.notices = []string{fmt.Sprintf("%s refused %s, which I left out: %s",
			req.model.Name, describe(q.out), cause.Message)}
	}
	return q.answer, nil
}

// resend makes a call again, after a change to what its view leaves out.
func (c consultant) resend(ctx context.Context, req *request) (*answer, error) {
	if err := c.composer.render(ctx, req); err != nil {
		return nil, err
	}
	return c.send(ctx, req)
}

// try reports whether the provider takes the request without out.
func (q *refusalSearch) try(ctx context.Context, out []suspect) (taken bool, err error) {
	q.probes++
	if q.probes > maxProbes || len(out) == 0 && q.out == nil {
		return false, nil
	}
	q.req.view.Refused = nil
	for _, s := range out {
		q.req.view.Refused = append(q.req.view.Refused, s.name)
	}
	got, err := q.resend(ctx, q.req)
	if kind := providers.KindOf(err); kind == providers.BadRequest || kind == providers.Refusal {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if q.answer != nil {
		got.usage = append(q.answer.usage, got.usage...) // The answers that this one replaces were paid for too.
	}
	q.out, q.answer = out, got
	return true, nil
}

// restore puts back as much of group as the provider takes. After any other error it settles for the answer in hand.
func (q *refusalSearch) restore(ctx context.Context, group []suspect) {
	rest := slices.DeleteFunc(slices.Clone(q.out), func(s suspect) bool { return slices.Contains(group, s) })
	taken, err := q.try(ctx, rest)
	if err != nil {
		q.probes = maxProbes
	} else if !taken {
		q.split(ctx, group)
	}
}

// split tries to put back each half of a group that holds an offender.
func (q *refusalSearch) split(ctx context.Context, group []suspect) {
	if len(group) > 1 && q.probes < maxProbes {
		q.restore(ctx, group[:len(group)/2])
		q.restore(ctx, group[len(group)/2:])
	}
}

// describe counts suspects by their kind, as in "2 pictures and a result of grep".
func describe(suspects []suspect) string {
	var kinds []noun
	counts := map[noun]int{}
	for _, s := range suspects {
		if counts[s.kind] == 0 {
			kinds = append(kinds, s.kind)
		}
		counts[s.kind]++
	}
	var phrases []string
	for _, kind := range kinds {
		phrase := kind.one
		if counts[kind] > 1 {
			phrase = fmt.Sprint(counts[kind], " ", kind.several)
		}
		phrases = append(phrases, phrase)
	}
	return human.List(phrases, 3)
}
