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
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/tools"
)

const maxName = 40 // characters

type triggerArgs struct {
	Name   string `json:"name" jsonschema:"short, such as ci"`
	Prompt string `json:"prompt" jsonschema:"what to do with each payload; that run sees nothing of this conversation"`
	Agent  string `json:"agent,omitempty" jsonschema:"profile to run as"`
}

func (s *scheduler) proposeTrigger(_ context.Context, env tools.Env, args triggerArgs) (tools.Proposal, error) {
	name := clip.OneLine(args.Name)
	switch {
	case s.URL == "":
		return tools.Proposal{}, errors.New("nothing listens for triggers; " +
			"the operator can set SAYSO_HTTP_ADDR for sayso serve, and SAYSO_PUBLIC_URL to its outside address")
	case name == "" || utf8.RuneCountInString(name) > maxName:
		return tools.Proposal{}, fmt.Errorf("a name has 1 to %d characters", maxName)
	}
	if _, err := s.draftFor(env, args.Prompt, args.Agent); err != nil {
		return tools.Proposal{}, err
	}
	p := tools.Proposal{Execute: func(context.Context, approval.Reach) (tools.Result, error) {
		a, err := s.draftFor(env, args.Prompt, args.Agent)
		if err != nil {
			return tools.Result{}, err
		}
		bequeath(&a, env)
		a.Prompt = true
		a.Trigger = name
		a.Due = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC) // so that the clock never delivers it
		notice := s.newAddress(&a)
		change := record.Writes{Alarms: []record.Alarm{a}}
		result := tools.Result{Notice: notice,
			Text: "Created, with id " + a.ID + ". The user has been shown its secret address; you cannot see it."}
		if !a.At.Private {
			change.Posts = []record.Post{whisper(a, a.By, notice)}
			result.Notice = "🔗 The address of “" + name + "” is secret, so I am sending it to you privately."
			result.Text = "Created, with id " + a.ID + ". " +
				"The user gets its secret address privately; you cannot see it."
		}
		return result, s.Store.Write(change)
	}}
	p.Request = approval.Request{Action: "Create the trigger", Target: name, Detail: args.Prompt + asAgent(args.Agent),
		Reach: taskReach(args.Prompt),
		Note:  "You get a secret address. Each call to it runs this, and whatever would change anything asks first."}
	return p, nil
}

// newAddress gives a trigger a new token. It returns the plain text that tells its address.
func (s *scheduler) newAddress(a *record.Alarm) string {
	token := rand.Text()
	a.TokenSum = digest.Of(token)
	notice := "🔗 To start “" + a.Trigger + "”, POST to\n" + strings.TrimSuffix(s.URL, "/") + "/hooks/" + token +
		"\nAnyone who has this address can. /reminders revokes it"
	if !a.At.Private {
		notice += ", in the chat where it was made"
	}
	return notice + "."
}

// readdress returns what replaces a trigger's address, and sends the new one to a person.
// Only the hash of a token is kept, so an address cannot be sent twice.
func (s *scheduler) readdress(a record.Alarm, to bridge.User) record.Writes {
	notice := s.newAddress(&a)
	return record.Writes{Rearmed: []record.Alarm{a}, Posts: []record.Post{whisper(a, to, notice)}}
}

// whisper returns the post that takes a trigger's address to a person's private
// chat. If they cannot be reached there, the trigger's chat is told how to mend that.
func whisper(a record.Alarm, to bridge.User, notice string) record.Post {
	advice := bridge.Message{Ring: true, Notify: to, Nonce: record.NewID(),
		Text: card.Prose("⚠️ I could not send you the address of “" + a.Trigger + "” privately. " +
			"Open a private chat with me and send me a message there, then tap below."),
		Buttons: [][]bridge.Button{{card.CommandButton(a.Chat, "Send me the address", "address", a.ID)}}}
	return record.Post{To: bridge.Address{Platform: a.At.Platform, Chat: to.ID, Private: true, Person: true},
		Message:   bridge.Message{Text: card.Prose(notice), Ring: true, Nonce: record.NewID()},
		Otherwise: &record.Post{To: a.At, Message: advice}}
}
