package people

import (
	"context"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/internal/intake"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/wait"
)

func invite(_ context.Context, c command.Call) (command.Reply, error) {
	role, gets := record.Member, "They get a chat and files of their own, and cannot run commands or see your files."
	switch arg := strings.ToLower(c.Arg); {
	case !c.Chat.At.Private:
		return command.Reply{Note: "Anyone here could use the invitation. Send me /invite in a private chat."}, nil
	case arg == "owner" && !c.Tapped:
		r := command.Say("An owner can do all that you can: " +
			"run commands, use your files and secrets, spend money and invite others.")
		r.Buttons = [][]bridge.Button{{
			c.Button("Yes, invite an owner", "invite", "owner"),
			c.Button("Invite a member", "invite", "member"),
		}}
		return r, nil
	case arg == "owner":
		role, gets = record.Owner, "They can do all that you can."
	case arg != "" && arg != "member":
		return command.Say("Send /invite for a member, or `/invite owner` for another owner."), nil
	}
	code, err := c.People.Invite(c.Event.From.ID, role)
	how := "Send me " + markup.Code("/start "+code) + " in a private chat."
	if inviter, ok := c.Platform.(bridge.Inviter); ok {
		how = inviter.Invitation(code)
	}
	return command.Say("Pass this on to the new %s:\n\n%s\n\nIt works once, within %.0f hours. %s",
		role, how, access.InvitationLife.Hours(), gets), err
}

// openInvitations is what the remove button carries, in place of a person's id, to cancel all open invitations.
const openInvitations = "invitations"

func (f *feature) listPeople(_ context.Context, c command.Call) (command.Reply, error) {
	if !c.Chat.At.Private {
		return command.Reply{Note: "Send me /people in a private chat."}, nil
	}
	if c.Arg != "" && !c.Tapped {
		return f.setAllowance(c)
	}
	spent, today, err := f.spending(c)
	var items []command.Item
	for _, p := range c.People.People() {
		user := bridge.User{ID: p.ID, Name: p.Name}
		line := command.Item{Text: nameAndID(user) + ", " + string(p.Role)}
		if p.InvitedBy != "" {
			inviter := bridge.User{ID: p.InvitedBy, Name: c.People.Person(p.InvitedBy).Name}
			line.Text += ", invited by " + card.Prose(intake.Name(inviter))
			line.Button = c.Button(intake.Name(user), "remove", p.ID)
		}
		line.Text += "\n" + spendOf(spent[p.ID])
		if isMember(p) {
			line.Text += allowanceLine(today[record.UserKey(c.Chat.At, user)], f.allowances.of(p))
		}
		items = append(items, line)
	}
	r := c.Listing("**People**, and what they used this month", "Remove", items, "people")
	if others := spent[""]; others.Calls > 0 {
		r.Text += "\n\nGuests, and those who have left\n" + spendOf(others)
		r.Text += allowanceLine(today[agent.Guests], f.allowances.guests)
	}
	if slices.ContainsFunc(c.People.People(), isMember) {
		r.Text += "\n\n" + allowanceHelp
	}
	if open := c.People.OpenInvitations(); open > 0 {
		label := "Cancel " + human.Plural(open, "open invitation")
		r.Buttons = append(r.Buttons, []bridge.Button{c.Button(label, "remove", openInvitations)})
	}
	for i, k := range c.People.Knocks() {
		if i == 0 {
			r.Text += "\n\n**Wrote, and got no answer.** /invite lets someone in."
		}
		r.Text += "\n" + nameAndID(k.User) + ", " + human.Time(k.Time, c.Zone())
	}
	return r, err
}

// spending sums this month's usage on this platform by person, with that of all who are neither
// owners nor members under "". It also sums what has come out of each allowance today.
func (f *feature) spending(c command.Call) (map[string]agent.Total, map[string]float64, error) {
	spent, today, midnight := map[string]agent.Total{}, map[string]float64{}, wait.LastMidnight()
	return spent, today, f.Store.Usage(wait.StartOfMonth(), func(u agent.Usage) {
		if !u.Time.Before(midnight) {
			today[u.Payer] += u.Counted()
		}
		if id, here := strings.CutPrefix(u.User, c.Chat.At.Platform+":"); here {
			id = c.People.Person(id).ID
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

func (f *feature) removePerson(ctx context.Context, c command.Call) (command.Reply, error) {
	done := "The open invitations no longer work."
	if c.Arg == openInvitations {
		if err := c.People.CancelInvitations(); err != nil {
			return command.Reply{}, err
		}
	} else {
		p := c.People.Person(c.Arg)
		if removed, err := c.People.Remove(c.Arg); err != nil || !removed {
			return command.Reply{Note: "That person is not among those who were invited."}, err
		}
		user := bridge.User{ID: p.ID, Name: p.Name}
		f.Removed(record.UserKey(c.Chat.At, user))
		done = "Removed " + nameAndID(user) + ". Their files and notes are kept."
	}
	if c.People.RoleOf(c.Event.From.ID) != record.Owner { // they removed themselves
		return command.Say("%s", done), nil
	}
	c.Arg = ""
	r, err := f.listPeople(ctx, c)
	r.Text = done + "\n\n" + r.Text
	return r, err
}
