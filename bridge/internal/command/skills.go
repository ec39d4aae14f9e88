package command

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools/skills"
)

const (
	maxSkillLine     = 140 // characters of a description in the list
	maxSkillProblems = 3
)

// useSkills lists the skills. Given "NAME INPUT" it runs one, and given "remove NAME" it removes one.
func useSkills(_ context.Context, c call) (Reply, error) {
	if c.cfg.Skills == nil {
		return Reply{Note: "This bot has no skills."}, nil
	}
	all := c.cfg.Skills.List()
	if _, err := strconv.Atoi(c.arg); c.arg == "" || err == nil && c.tapped {
		return c.listSkills(all), nil
	}
	action := "run"
	name, input := clip.FirstWord(c.arg)
	if input != "" && slices.Contains([]string{"run", "show", "confirm", "remove"}, name) {
		action = name
		name, input = clip.FirstWord(input)
	}
	i := slices.IndexFunc(all, func(s skills.Info) bool { return strings.EqualFold(s.Name, name) || shortID(s.Name) == name })
	if i < 0 {
		return Reply{Note: "There is no such skill. /skills lists them."}, nil
	}
	s := all[i]
	switch action {
	case "show":
		return c.showSkill(s), nil
	case "confirm":
		r := say("Delete the skill %s? /undo cannot bring it back.", markup.Code(s.Name))
		r.Buttons = [][]bridge.Button{{c.button("Delete it", "skills", "remove "+shortID(s.Name)), c.button("Keep it", "skills", "show "+shortID(s.Name))}}
		return r, nil
	case "remove":
		return say("Removed the skill %s.", markup.Code(s.Name)), c.cfg.Skills.Remove(s.Name)
	}
	request, err := c.cfg.Skills.Request(s.Name, input)
	r := say("Running the skill %s.", markup.Code(s.Name))
	r.Request = request
	return r, err
}

func (c call) listSkills(all []skills.Info) Reply {
	var items []item
	for _, s := range all {
		items = append(items, item{describeSkill(s, maxSkillLine), c.button(s.Name, "skills", "show "+shortID(s.Name))})
	}
	r := c.listing("**Skills**", "Open", items, "skills")
	r.Text += "\n\n`/skills NAME` runs one, with any words that follow as its input."
	problems := c.cfg.Skills.Problems()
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

func (c call) showSkill(s skills.Info) Reply {
	r := say("%s\n\nTo give it some input, send %s.", describeSkill(s, len(s.Description)), markup.Code("/skills "+s.Name+" …"))
	row := []bridge.Button{c.button("Run", "skills", "run "+shortID(s.Name))}
	if s.Saved {
		row = append(row, c.button("Remove", "skills", "confirm "+shortID(s.Name)))
	}
	r.Buttons = [][]bridge.Button{append(row, c.button("‹ All", "skills", "0"))}
	return r
}
