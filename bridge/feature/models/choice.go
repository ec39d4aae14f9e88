package models

import (
	"context"
	"errors"
	"fmt"

	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
)

// A Choice is the models that the operator has set, with the directory that reaches them.
type Choice struct {
	// Directory is nil until Load.
	Directory *directory.Directory

	Model, Helper, Transcribe string
	Fallbacks                 []string
	Reasoning                 providers.Reasoning

	catalogURL, providersFile string
	offline                   bool
}

// Settings declares the variables that fill in c.
func (c *Choice) Settings() []setting.Setting {
	return []setting.Setting{
		setting.Of("SAYSO_MODEL", &c.Model, setting.Model()),
		setting.Of("SAYSO_HELPER_MODEL", &c.Helper, setting.Model()),
		setting.Of("SAYSO_TRANSCRIBE_MODEL", &c.Transcribe, setting.Model()),
		setting.Of("SAYSO_FALLBACK_MODELS", &c.Fallbacks, setting.Models()),
		setting.Of("SAYSO_REASONING", &c.Reasoning, setting.OneOf(providers.Levels()...)).Or("medium"),
		setting.Of("SAYSO_MODELS_DEV_URL", &c.catalogURL, setting.URL()).Or("https://models.dev/api.json"),
		setting.Of("SAYSO_OFFLINE", &c.offline, setting.Switch()).Or("false"),
		setting.File("SAYSO_PROVIDERS_CONFIG", &c.providersFile, "providers.json", "the providers file").
			Own().NamesVariables(),
	}
}

// Load adds the settings to cfg, and makes the Directory. It does so even when it returns an error.
func (c *Choice) Load(cfg directory.Config) (err error) {
	cfg.CatalogURL, cfg.Offline, cfg.ProvidersFile = c.catalogURL, c.offline, c.providersFile
	c.Directory, err = directory.New(cfg)
	return err
}

// Settle picks a model if none is set, and names each setting that cannot work.
func (c *Choice) Settle(ctx context.Context) (err error) {
	check := func(setting string, names ...string) {
		for _, name := range names {
			if fault := c.Directory.Check(name); name != "" && fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", setting, fault))
			}
		}
	}
	if c.Model == "" {
		c.Model, err = c.Directory.Default(ctx)
	}
	check("SAYSO_MODEL", c.Model)
	check("SAYSO_HELPER_MODEL", c.Helper)
	check("SAYSO_FALLBACK_MODELS", c.Fallbacks...)
	check("SAYSO_TRANSCRIBE_MODEL", c.Transcribe)
	return err
}
