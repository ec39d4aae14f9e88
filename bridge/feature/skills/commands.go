package skills

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools/skills"
)

const (
	maxSkillLine     = 140 // characters of a description in the list
	maxSkillProblems = 3
	maxReason        = 300
)

// useSkills lists the skills. Given "NAME INPUT" it runs one, and given "remove NAME" it removes one.
func (f *feature) useSkills(_ context.Context, c command.Call) (command.Reply, error) {
	all := f.library.List()
	if _, err := strconv.Atoi(c.Arg); c.Arg == "" || err == nil && c.Tapped {
		return f.listSkills(c, all), nil
	}
	action := "run"
	name, input := clip.FirstWord(c.Arg)
	if input != "" && slices.Contains([]string{"run", "show", "confirm", "remove"}, name) {
		action = name
		name, input = clip.FirstWord(input)
	}
	i := slices.IndexFunc(all, func(s skills.Info) bool {
		return strings.EqualFold(s.Name, name) || command.ShortID(s.Name) == name
	})
	if i < 0 {
		return command.Reply{Note: "There is no such skill. /skills lists them."}, nil
	}
	s := all[i]
	switch action {
	case "show":
		return showSkill(c, s), nil
	case "confirm":
		r := command.Say("Delete the skill %s? /undo cannot bring it back.", markup.Code(s.Name))
		id := command.ShortID(s.Name)
		r.Buttons = [][]bridge.Button{{
			c.Button("Delete it", "skills", "remove "+id),
			c.Button("Keep it", "skills", "show "+id),
		}}
		return r, nil
	case "remove":
		return command.Say("Removed the skill %s.", markup.Code(s.Name)), f.library.Remove(s.Name)
	}
	request, err := f.library.Request(s.Name, input)
	r := command.Say("Running the skill %s.", markup.Code(s.Name))
	r.Request = request
	return r, err
}

func (f *feature) listSkills(c command.Call, all []skills.Info) command.Reply {
	var items []command.Item
	for _, s := range all {
		items = append(items, command.Item{Text: describeSkill(s, maxSkillLine),
			Button: c.Button(s.Name, "skills", "show "+command.ShortID(s.Name))})
	}
	r := c.Listing("**Skills**", "Open", items, "skills")
	r.Text += "\n\n`/skills NAME` runs one, with any words that follow as its input."
	problems := f.library.Problems()
	for _, problem := range problems[:min(len(problems), maxSkillProblems)] {
		r.Text += "\n\n⚠️ Left out: " + card.Prose(clip.Line(problem.Error(), maxReason))
	}
	if more := len(problems) - maxSkillProblems; more > 0 {
		r.Text += fmt.Sprintf("\n\n`sayso doctor` names %d more.", more)
	}
	return r
}

func describeSkill(s skills.Info, most int) string {
	text := "**" + card.Prose(s.Name) + "**"
	switch {
	case s.Manual:
		text += " · only you can start it"
	case s.Saved:
		text += " · saved by the agent"
	case s.BuiltIn:
		text += " · built in"
	}
	return text + "\n" + card.Prose(clip.Line(s.Description, most))
}

func showSkill(c command.Call, s skills.Info) command.Reply {
	example := markup.Code("/skills " + s.Name + " …")
	r := command.Say("%s\n\nTo give it some input, send %s.", describeSkill(s, len(s.Description)), example)
	row := []bridge.Button{c.Button("Run", "skills", "run "+command.ShortID(s.Name))}
	if s.Saved {
		row = append(row, c.Button("Remove", "skills", "confirm "+command.ShortID(s.Name)))
	}
	r.Buttons = [][]bridge.Button{append(row, c.Button("‹ All", "skills", "0"))}
	return r
}
