package main

import "github.com/sayso/sayso/internal/setting"

// plugins are the platforms and the features, each with the fields that its settings are read into.
type plugins struct {
	platforms platforms
}

func newPlugins() plugins { return plugins{platforms: newPlatforms()} }

// declared lists the settings of them all.
func (p plugins) declared() []setting.Setting { return p.platforms.declared() }
