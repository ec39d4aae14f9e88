package command

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/wait"
)

func (c call) people() *access.List { return c.cfg.People[c.Chat.At.Platform] }

func invite(_ context.Context, c call) (Reply, error) {
	role, gets := record.Member, "They get a chat and files of their own, and cannot run commands or see your files."
	switch arg := strings.ToLower(c.arg); {
	case !c.Chat.At.Private:
		return Reply{Note: "Anyone here could use the invitation. Send me /invite in a private chat."}, nil
	case arg == "owner" && !c.tapped:
		r := say("An owner can do all that you can: run commands, use your files and secrets, spend money and invite others.")
		r.Buttons = [][]bridge.Button{{c.button("Yes, invite an owner", "invite", "owner"), c.button("Invite a member", "invite", "member")}}
		return r, nil
	case arg == "owner":
		role, gets = record.Owner, "They can do all that you can."
	case arg != "" && arg != "member":
		return say("Send /invite for a member, or `/invite owner` for another owner."), nil
	}
	code, err := c.people().Invite(c.Event.From.ID, role)
	how := "Send me " + markup.Code("/start "+code) + " in a private chat."
	if inviter, ok := c.cfg.Platforms[c.Chat.At.Platform].(bridge.Inviter); ok {
		how = inviter.Invitation(code)
	}
	return say("Pass this on to the new %s:\n\n%s\n\nIt works once, within %.0f hours. %s", role, how, access.InvitationLife.Hours(), gets), err
}

// openInvitations is what the remove button carries, in place of a person's id, to cancel all open invitations.
const openInvitations = "invitations"

func listPeople(_ context.Context, c call) (Reply, error) {
	if !c.Chat.At.Private {
		return Reply{Note: "Send me /people in a private chat."}, nil
	}
	if c.arg != "" && !c.tapped {
		return setAllowance(c)
	}
	spent, today, err := c.spending()
	var items []item
	for _, p := range c.people().People() {
		user := bridge.User{ID: p.ID, Name: p.Name}
		line := item{text: nameAndID(user) + ", " + string(p.Role)}
		if p.InvitedBy != "" {
			line.text += ", invited by " + card.Prose(intake.Name(bridge.User{ID: p.InvitedBy, Name: c.people().Person(p.InvitedBy).Name}))
			line.button = c.button(intake.Name(user), "remove", p.ID)
		}
		line.text += "\n" + spendOf(spent[p.ID])
		if isMember(p) {
			line.text += allowanceLine(today[record.UserKey(c.Chat.At, user)], c.cfg.Allowances.Of(p))
		}
		items = append(items, line)
	}
	r := c.listing("**People**, and what they used this month", "Remove", items, "people")
	if others := spent[""]; others.Calls > 0 {
		r.Text += "\n\nGuests, and those who have left\n" + spendOf(others)
		r.Text += allowanceLine(today[agent.Guests], c.cfg.Allowances.Guests)
	}
	if slices.ContainsFunc(c.people().People(), isMember) {
		r.Text += "\n\n" + allowanceHelp
	}
	if open := c.people().OpenInvitations(); open > 0 {
		r.Buttons = append(r.Buttons, []bridge.Button{c.button("Cancel "+human.Plural(open, "open invitation"), "remove", openInvitations)})
	}
	for i, k := range c.people().Knocks() {
		if i == 0 {
			r.Text += "\n\n**Wrote, and got no answer.** /invite lets someone in."
		}
		r.Text += "\n" + nameAndID(k.User) + ", " + schedule.Format(k.Time, c.zone())
	}
	return r, err
}

// spending sums this month's usage on this platform by person, with that of all who are neither
// owners nor members under "". It also sums what has come out of each allowance today.
func (c call) spending() (map[string]agent.Total, map[string]float64, error) {
	spent, today, midnight := map[string]agent.Total{}, map[string]float64{}, wait.LastMidnight()
	return spent, today, c.cfg.Store.Usage(startOfMonth(), func(u agent.Usage) {
		if !u.Time.Before(midnight) {
			today[u.Payer] += u.Counted()
		}
		if id, here := strings.CutPrefix(u.User, c.Chat.At.Platform+":"); here {
			id = c.people().Person(id).ID
			total := spent[id]
			total.Add(u)
			spent[id] = total
		}
	})
}

func spendOf(total agent.Total) string {
	if total.Calls == 0 {
		return "Nothing yet"
	}
	return card.Prose(total.String())
}

func nameAndID(u bridge.User) string {
	if u.Name == "" {
		return markup.Code(u.ID)
	}
	return card.Prose(intake.Name(u)) + " (" + markup.Code(u.ID) + ")"
}

func removePerson(ctx context.Context, c call) (Reply, error) {
	done := "The open invitations no longer work."
	if c.arg == openInvitations {
		if err := c.people().CancelInvitations(); err != nil {
			return Reply{}, err
		}
	} else {
		p := c.people().Person(c.arg)
		if removed, err := c.people().Remove(c.arg); err != nil || !removed {
			return Reply{Note: "That person is not among those who were invited."}, err
		}
		user := bridge.User{ID: p.ID, Name: p.Name}
		c.cfg.Jobs.StopAllOf(record.UserKey(c.Chat.At, user)) // nobody else can reach those in their private chat
		done = "Removed " + nameAndID(user) + ". Their files and notes are kept."
	}
	if c.people().RoleOf(c.Event.From.ID) != record.Owner { // they removed themselves
		return say("%s", done), nil
	}
	c.arg = ""
	r, err := listPeople(ctx, c)
	r.Text = done + "\n\n" + r.Text
	return r, err
}
