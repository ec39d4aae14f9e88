package discord

import (
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/setting"
)

// Connector declares Discord's settings, and makes a Bot from them.
func Connector() bridge.Connector {
	var (
		cfg                     Config
		users, channels, guilds []string
	)
	token := setting.Token("the bot's token, with no spaces", withoutScheme)
	return bridge.Connector{
		Title:       "Discord",
		Token:       setting.Of("DISCORD_BOT_TOKEN", &cfg.Token, token),
		TokenSource: "Discord's developer portal",
		Recognises:  func(token string) bool { return !strings.Contains(token, ":") },
		Settings: []setting.Setting{
			setting.Of("DISCORD_API_URL", &cfg.APIURL, setting.BaseURL()).Or(defaultAPIURL),
			setting.Of("DISCORD_ALLOWED_USERS", &users, setting.IDs()),
			setting.Of("DISCORD_ALLOWED_CHANNELS", &channels, setting.IDs()),
			setting.Of("DISCORD_ALLOWED_GUILDS", &guilds, setting.IDs()),
		},
		Connect: func(network bridge.Network) bridge.Connection {
			cfg.Client, cfg.Proxy, cfg.Log = network.Client, network.Proxy, network.Log
			bot := New(cfg)
			places := slices.Concat(channels, guilds)
			return bridge.Connection{Platform: bot, Owners: users, Places: places, Check: bot.Check}
		},
	}
}

// withoutScheme accepts a token that was copied from an Authorization header too.
func withoutScheme(token string) (string, bool) {
	return setting.Unbroken(strings.TrimPrefix(token, "Bot "))
}
