// Package discord is the platform for Discord. It hears through the
// gateway and speaks through the REST API; what a command does and who may use
// it is the hub's business.
package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
)

const (
	platformName  = "discord"
	defaultAPIURL = "https://discord.com"

	maxUpload   = 10 << 20
	maxDownload = 25 << 20

	// permissions is all that the invite link asks for.
	permissions = discordgo.PermissionViewChannel | discordgo.PermissionReadMessageHistory |
		discordgo.PermissionSendMessages | discordgo.PermissionAttachFiles |
		discordgo.PermissionCreatePublicThreads | discordgo.PermissionSendMessagesInThreads

	// contentFlags marks an application whose Message Content intent is on, verified or not.
	contentFlags = 1<<18 | 1<<19

	intentAdvice = "the Message Content intent is off, so in servers the bot can read only messages that mention it: " +
		"switch it on at https://discord.com/developers/applications under Bot, " +
		"Privileged Gateway Intents, then restart"
)

var errBadToken = errors.New("DISCORD_BOT_TOKEN was refused: get a new one at " +
	"https://discord.com/developers/applications under Bot, Reset Token")

// Config says how to reach Discord. Only Token is required.
type Config struct {
	Token string
	// APIURL is where calls go, as APIURL/api/v10/…. The gateway's address comes from there.
	APIURL string
	// Client makes the calls and downloads. If its Transport is an
	// *http.Transport with a DialContext, the gateway is dialled through that too.
	Client *http.Client
	// Proxy picks the gateway's proxy. It defaults to the environment's.
	Proxy func(*http.Request) (*url.URL, error)
	Log   *slog.Logger
}

// A Bot is one Discord bot account. It can send before Run has connected.
type Bot struct {
	cfg       Config
	api       *api
	tokens    tokens
	online    atomic.Bool
	noContent atomic.Bool            // the Message Content intent is off
	name      atomic.Pointer[string] // nil before the first login
}

var (
	_ bridge.Platform = (*Bot)(nil)
	_ bridge.Inviter  = (*Bot)(nil)
	_ bridge.Limited  = (*Bot)(nil)
)

// New returns a Bot. It does no I/O.
func New(cfg Config) *Bot {
	cfg.Token = strings.TrimPrefix(strings.TrimSpace(cfg.Token), "Bot ")
	cfg.APIURL = strings.TrimRight(cmp.Or(cfg.APIURL, defaultAPIURL), "/")
	cfg.Client = cmp.Or(cfg.Client, &http.Client{})
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	if cfg.Proxy == nil {
		cfg.Proxy = http.ProxyFromEnvironment
	}
	return &Bot{cfg: cfg, api: newAPI(cfg)}
}

// Traits returns Discord's limits.
func (b *Bot) Traits() bridge.Traits {
	channel := bridge.Pace{Every: time.Second, Burst: 5}
	return bridge.Traits{
		Name: platformName, Private: channel, Shared: channel,
		Overall:   bridge.Pace{Every: 30 * time.Millisecond, Burst: 5}, // of 50 a second; the backfill has the rest
		MaxUpload: maxUpload, MaxDownload: maxDownload,
	}
}

// Split cuts Markdown into parts that each fit one message.
func (b *Bot) Split(markdown string) []string { return Split(markdown) }

// Health fails while the gateway is not connected.
func (b *Bot) Health() error {
	if !b.online.Load() {
		return errors.New("not connected to Discord's gateway")
	}
	return nil
}

// Invitation gives the command that presents code to the bot.
func (b *Bot) Invitation(code string) string {
	bot := "me"
	if name := b.name.Load(); name != nil {
		bot = "**" + markup.Escape(*name) + "**"
	}
	return "Send " + markup.Code("/start "+code) + " to " + bot +
		" in a direct message. Discord allows that once you share a server with the bot."
}

// HearingLimit explains the Message Content intent, if that is off.
func (b *Bot) HearingLimit() string {
	if !b.noContent.Load() {
		return ""
	}
	return "On Discord, " + intentAdvice + "."
}

// Check tries the token and returns the bot's name, with warnings about the
// application's set-up. An error names the setting to change.
func (b *Bot) Check(ctx context.Context) (name string, warnings []string, err error) {
	var (
		me  user
		app application
	)
	if err = b.api.get(ctx, "/users/@me", &me); err == nil {
		err = b.api.get(ctx, "/applications/@me", &app)
	}
	if unauthorized(err) {
		return "", nil, errBadToken
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot reach Discord; check the network and DISCORD_API_URL: %w", err)
	}
	if app.Flags&contentFlags == 0 {
		warnings = append(warnings, intentAdvice)
	}
	if app.Endpoint != "" {
		warnings = append(warnings, "slash commands and buttons go to another server: "+
			"clear Interactions Endpoint URL in the developer portal, under General Information")
	}
	if app.Guilds != nil && *app.Guilds == 0 {
		warnings = append(warnings, "the bot is in no server yet, so nobody can write to it: open "+inviteURL(app.ID))
	}
	return me.Username, warnings, nil
}

func inviteURL(app string) string {
	return fmt.Sprintf(
		"https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d",
		url.QueryEscape(app), int64(permissions))
}
