package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/record"
	"github.com/sayso/sayso/tools"
)

const (
	triggerTag = "trigger:" // followed by the hash of a token; its value is the trigger's chat
	maxName    = 40         // characters
)

type triggerArgs struct {
	Name   string `json:"name" jsonschema:"short, such as ci"`
	Prompt string `json:"prompt" jsonschema:"what to do with each payload; that run sees nothing of this conversation"`
	Agent  string `json:"agent,omitempty" jsonschema:"profile to run as"`
}

func (s *Scheduler) proposeTrigger(_ context.Context, env tools.Env, args triggerArgs) (tools.Proposal, error) {
	name := clip.OneLine(args.Name)
	switch {
	case s.cfg.TriggerURL == "":
		return tools.Proposal{}, errors.New("nothing listens for triggers; the operator can set SAYSO_HTTP_ADDR for sayso serve, and SAYSO_PUBLIC_URL to its outside address")
	case name == "" || utf8.RuneCountInString(name) > maxName:
		return tools.Proposal{}, fmt.Errorf("a name has 1 to %d characters", maxName)
	}
	if _, err := s.draftFor(env, args.Prompt, args.Agent); err != nil {
		return tools.Proposal{}, err
	}
	p := tools.Proposal{Execute: func(context.Context, bool) (tools.Result, error) {
		a, err := s.draftFor(env, args.Prompt, args.Agent)
		if err != nil {
			return tools.Result{}, err
		}
		token := rand.Text()
		a.Prompt = true
		a.Trigger = name
		a.TokenSum = clip.Digest(token)
		a.Due = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC) // so that the clock never delivers it
		return tools.Result{
			Text: "Created, with id " + a.ID + ". The user has been shown its secret address; you cannot see it.",
			Notice: "🔗 To start “" + name + "”, POST to\n" + strings.TrimSuffix(s.cfg.TriggerURL, "/") + "/hooks/" + token +
				"\nAnyone who has this address can. /reminders revokes it.",
		}, s.cfg.Store.Commit(record.Change{Alarms: []record.Alarm{a}, Tags: map[string]string{triggerTag + a.TokenSum: a.Chat}})
	}}
	p.Request = approval.Request{Action: "Create the trigger", Target: name, Detail: args.Prompt + asAgent(args.Agent), Personal: true,
		Note: "You get a secret address. Each call to it runs this, and whatever would change anything asks first."}
	return p, nil
}
