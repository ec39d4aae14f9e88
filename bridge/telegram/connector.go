package telegram

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/setting"
)

const defaultAPIURL = "https://api.telegram.org"

// Connector declares Telegram's settings, and makes a Bot from them.
func Connector() bridge.Connector {
	var (
		cfg          Config
		users, chats []string
	)
	token := setting.Token("the token from @BotFather, with no spaces", setting.Unbroken)
	chatIDs := setting.Words("numeric ids separated by commas, such as -1001234567890", chatID)
	return bridge.Connector{
		Title:       "Telegram",
		Token:       setting.Of("TELEGRAM_BOT_TOKEN", &cfg.Token, token),
		TokenSource: "Telegram's @BotFather",
		Recognises:  func(token string) bool { return strings.Contains(token, ":") },
		Settings: []setting.Setting{
			setting.Of("TELEGRAM_API_URL", &cfg.APIURL, setting.BaseURL()).Or(defaultAPIURL),
			setting.Of("TELEGRAM_WEBHOOK_URL", &cfg.WebhookURL, setting.URL()).
				Needs("SAYSO_HTTP_ADDR", "the address to listen on, such as :8080"),
			setting.Of("TELEGRAM_ALLOWED_USERS", &users, setting.IDs()),
			setting.Of("TELEGRAM_ALLOWED_CHATS", &chats, chatIDs),
			setting.Of("TELEGRAM_DRAFTS", &cfg.Drafts, setting.Switch()).Or("false"),
		},
		Connect: func(network bridge.Network) bridge.Connection {
			cfg.Client, cfg.Log = network.Client, network.Log
			bot := New(cfg)
			c := bridge.Connection{Platform: bot, Owners: users, Places: chats, Check: bot.Check}
			if hook, err := url.Parse(cfg.WebhookURL); err == nil && cfg.WebhookURL != "" {
				c.Webhook, c.WebhookPath = bot.Webhook(), cmp.Or(hook.Path, "/")
			}
			return c
		},
	}
}

// chatID accepts the id of a chat, which is negative for a group.
func chatID(v string) (string, bool) {
	n, err := strconv.ParseInt(v, 10, 64)
	return strconv.FormatInt(n, 10), err == nil
}
