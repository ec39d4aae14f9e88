package main

import (
	"github.com/sayso/sayso/bridge/feature/connect"
	"github.com/sayso/sayso/bridge/feature/conversation"
	"github.com/sayso/sayso/bridge/feature/jobs"
	"github.com/sayso/sayso/bridge/feature/models"
	"github.com/sayso/sayso/bridge/feature/notes"
	"github.com/sayso/sayso/bridge/feature/people"
	"github.com/sayso/sayso/bridge/feature/policy"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/feature/skills"
	"github.com/sayso/sayso/bridge/feature/undo"
	"github.com/sayso/sayso/bridge/feature/web"
	"github.com/sayso/sayso/bridge/feature/workspace"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/internal/setting"
)

// newFeatures is the one list of what Sayso can do. Tools and commands are offered in this order.
func newFeatures() []hub.Feature {
	return []hub.Feature{
		workspace.Feature(),
		web.Feature(),
		undo.Feature(),
		jobs.Feature(),
		skills.Feature(),
		schedule.Feature(),
		notes.Feature(),
		models.Feature(),
		policy.Feature(),
		people.Feature(),
		connect.Feature(),
		conversation.Feature(),
	}
}

// plugins holds the fields that the settings of the platforms, the models and the features are read into.
type plugins struct {
	platforms platforms
	models    *models.Choice
	features  []hub.Feature
}

func newPlugins() plugins { return plugins{newPlatforms(), new(models.Choice), newFeatures()} }

// declared lists the settings of them all.
func (p plugins) declared() []setting.Setting {
	all := append(p.platforms.declared(), p.models.Settings()...)
	for _, f := range p.features {
		all = append(all, f.Settings...)
	}
	return all
}
