package people

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/access"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

const (
	largestAllowance = 10_000 // US dollars
	allowanceHelp    = "To change a member's daily allowance, send their name or id and the dollars, " +
		"such as `/people Sam 5`. `/people Sam default` takes that back."
)

// allowances are what each member, and all guests together, may spend in a day, in US dollars.
type allowances struct{ member, guests float64 }

func (a allowances) of(member access.Person) float64 {
	if member.DailyUSD != nil {
		return *member.DailyUSD
	}
	return a.member
}

// allowanceFor is what the member who asked for a run, or else all guests, may spend in a day.
func (f *feature) allowanceFor(run agent.Assignment) float64 {
	if run.Guest {
		return f.allowances.guests
	}
	return f.allowances.of(f.Person(run.User))
}

// setAllowance carries out /people NAME DOLLARS.
func (f *feature) setAllowance(c command.Call) (command.Reply, error) {
	words := strings.Fields(c.Arg)
	name, amount := strings.Join(words[:len(words)-1], " "), words[len(words)-1]
	usd, ok := parseAllowance(amount)
	if name == "" || !ok {
		return command.Say("%s It can be from 0 to %d, with a point for cents.", allowanceHelp, largestAllowance), nil
	}
	found := findPeople(c.People.People(), name)
	switch shown := markup.Code(clip.Line(name, 40)); {
	case len(found) == 0:
		return command.Say("Nobody here is called %s. /people lists the names and ids.", shown), nil
	case len(found) > 1:
		return command.Say("%d people are called %s. Give the id, which /people shows.", len(found), shown), nil
	}
	p := found[0]
	who := nameAndID(bridge.User{ID: p.ID, Name: p.Name})
	if set, err := c.People.SetAllowance(p.ID, usd); err != nil || !set {
		return command.Say("%s is an owner, and owners have no allowance.", who), err
	}
	p.DailyUSD = usd
	allowance := f.allowances.of(p)
	r := command.Say("%s may now spend %s a day.", who, human.Dollars(allowance))
	if limit := f.DailyCap; limit != nil && allowance > *limit/2 {
		r.Text += " Members and guests together still stop at " + human.Dollars(*limit/2) + ", half of the daily cap."
	}
	return r, nil
}

// parseAllowance gives nil for the usual allowance.
func parseAllowance(text string) (*float64, bool) {
	if strings.EqualFold(text, "default") {
		return nil, true
	}
	usd, err := strconv.ParseFloat(strings.Trim(text, "$"), 64)
	return &usd, err == nil && usd >= 0 && usd <= largestAllowance
}

// findPeople goes by the id, which nobody can choose, and only then by the whole name or the first one.
func findPeople(all []access.Person, name string) []access.Person {
	if i := slices.IndexFunc(all, func(p access.Person) bool { return p.ID == name }); i >= 0 {
		return all[i : i+1]
	}
	return slices.DeleteFunc(all, func(p access.Person) bool {
		first, _, _ := strings.Cut(p.Name, " ")
		return !strings.EqualFold(clip.OneLine(p.Name), name) && !strings.EqualFold(first, name)
	})
}

// allowanceLine says how much of a daily allowance has gone.
func allowanceLine(today, allowance float64) string {
	return "\nToday " + human.Dollars(today) + " of " + human.Dollars(allowance)
}

func isMember(p access.Person) bool { return p.Role == record.Member }
