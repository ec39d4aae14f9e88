// Package skills gives the agent the skills folder, and lets owners list, run and remove what is in it.
package skills

import (
	"context"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/tools/skills"
)

type feature struct {
	dir     string
	library *skills.Library
}

// Feature returns the feature.
func Feature() hub.Feature {
	f := new(feature)
	return hub.Feature{Open: f.open, Settings: []setting.Setting{
		setting.Folder("SAYSO_SKILLS_DIR", &f.dir, hub.SkillsPlace, "the skills folder").Instructions(),
	}}
}

func (f *feature) open(core *hub.Core) hub.Parts {
	f.library = skills.Open(skills.Config{Dir: f.dir, ReadOnly: core.Volatile, Log: core.Log})
	return hub.Parts{
		Tools: f.library.Tools(),
		Commands: []command.Command{{Name: "skills", Argument: "name", Description: "List, run or remove skills",
			Group: command.Working, Run: f.useSkills}},
		Agent:    func(c *agent.Config) { c.SkillIndex = f.library.Index },
		Undoable: f.library,
		Doctor:   f.doctor,
	}
}

func (f *feature) doctor(_ context.Context, r *doctor.Report) {
	for _, problem := range f.library.Problems() {
		r.Warn("SAYSO_SKILLS_DIR", problem.Error())
	}
}
