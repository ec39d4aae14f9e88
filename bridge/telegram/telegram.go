// Package telegram is the platform for Telegram's Bot API.
//
// telegram-bot-api carries the requests. The polling loop and the types are
// our own, since the library's confirm updates before they are stored and
// know nothing of topics.
package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
)

const (
	platformName = "telegram"
	maxUpload    = 50_000_000
	maxPhoto     = 10_000_000
	maxDownload  = 20 << 20
)

// Config is what a Bot needs. Only Token is required.
type Config struct {
	Token string
	// APIURL is the Bot API's address, by default Telegram's own.
	APIURL string
	// WebhookURL is where Telegram posts updates. Without one, the Bot polls.
	WebhookURL string
	// Drafts shows an answer in the making as a draft in private chats, and not by editing a message.
	// It is off by default because a draft locks the send button on Android.
	Drafts bool
	// Client needs no time limit: each call has its own, and a poll lasts 30 s.
	// It should send HTTP/2 pings, or a connection that died in silence carries later polls too.
	Client *http.Client
	Log    *slog.Logger
}

// A Bot is a bridge.Platform and a bridge.Drafter.
type Bot struct {
	api        api
	webhookURL string
	log        *slog.Logger

	me       atomic.Pointer[user]         // nil until Telegram has said who we are
	inbox    atomic.Pointer[bridge.Inbox] // nil outside Run
	failure  atomic.Pointer[error]        // why the bot cannot receive, or nil
	noDrafts atomic.Bool
	forums   sync.Map // the groups that were seen to have topics, by Address.Chat
	upgrades upgrades
	bursts   bursts
	// anonymous limits the log lines about anonymous writers, who may be strangers.
	anonymous rate.Sometimes
}

var (
	_ bridge.Platform = (*Bot)(nil)
	_ bridge.Drafter  = (*Bot)(nil)
	_ bridge.Inviter  = (*Bot)(nil)
	_ bridge.Limited  = (*Bot)(nil)
)

// New returns a Bot. It makes no call.
func New(c Config) *Bot {
	c.Client = cmp.Or(c.Client, &http.Client{})
	c.APIURL = strings.TrimRight(cmp.Or(c.APIURL, defaultAPIURL), "/")
	b := &Bot{
		api:        api{base: c.APIURL, token: c.Token, client: c.Client},
		webhookURL: c.WebhookURL,
		log:        cmp.Or(c.Log, slog.New(slog.DiscardHandler)).With("platform", platformName),
		anonymous:  rate.Sometimes{First: 10, Interval: time.Minute},
	}
	b.noDrafts.Store(!c.Drafts)
	return b
}

// Traits gives Telegram's limits: about a message a second in a private chat,
// 20 a minute in a group and 30 a second in all.
func (*Bot) Traits() bridge.Traits {
	return bridge.Traits{
		Name:      platformName,
		Private:   bridge.Pace{Every: time.Second, Burst: 5},
		Shared:    bridge.Pace{Every: 5 * time.Second, Burst: 8}, // the burst and 12 more make 20
		Overall:   bridge.Pace{Every: time.Second / 30, Burst: 30},
		MaxUpload: maxUpload, MaxDownload: maxDownload,
	}
}

// Split cuts Markdown into parts that each fit one message.
func (*Bot) Split(markdown string) []string { return Split(markdown) }

// Health gives the failure of the last poll, or of the last look at the webhook.
func (b *Bot) Health() error {
	if err := b.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Invitation gives the link that presents code to the bot.
func (b *Bot) Invitation(code string) string {
	me := b.me.Load()
	if me == nil {
		return "Send me " + markup.Code("/start "+code) + " in a private chat."
	}
	return "Open " + markup.Escape(me.startLink(code)) + " and press Start."
}

func (u user) startLink(code string) string { return "https://t.me/" + u.Username + "?start=" + code }

// HearingLimit explains privacy mode, unless that is off.
func (b *Bot) HearingLimit() string {
	if me := b.me.Load(); me != nil && me.ReadsGroups {
		return ""
	}
	return "Telegram's privacy mode is on. " +
		"Unless I am an admin here, I hear only commands, such as /ask, and replies to my messages. " +
		"To let me hear mentions and other talk, make me an admin. " +
		"Or send `/setprivacy` to [BotFather](https://t.me/BotFather), choose Disable, then remove me and add me again."
}

// Check tries the settings against Telegram and changes nothing. It returns
// the bot's username, without the @. An error names the setting to change.
func (b *Bot) Check(ctx context.Context) (name string, warnings []string, err error) {
	stray := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("%/?#", r) }
	if strings.ContainsFunc(b.api.token, stray) {
		return "", nil, errors.New("TELEGRAM_BOT_TOKEN has a stray character; copy it again from @BotFather")
	}
	if b.webhookURL != "" && !strings.HasPrefix(b.webhookURL, "https://") && !b.api.selfHosted() {
		return "", nil, errors.New("TELEGRAM_WEBHOOK_URL must start with https://")
	}
	me, err := b.identify(ctx)
	if err != nil {
		unreachable := fmt.Errorf("cannot reach Telegram; check the network and TELEGRAM_API_URL: %w", err)
		return "", nil,
			cmp.Or(badToken(err), unreachable)
	}
	if !me.ReadsGroups {
		warnings = append(warnings, "privacy mode is on, so in groups the bot may hear only commands and replies: "+
			"make it an admin there, or send /setprivacy to @BotFather, choose Disable and add the bot again")
	}
	switch hook, err := b.webhookInfo(ctx); {
	case err != nil:
		warnings = append(warnings, "cannot read the webhook's state: "+err.Error())
	case b.webhookURL == "" && hook.URL != "":
		warnings = append(warnings, "a webhook is set, which blocks polling: Sayso removes its own; for another's, "+
			webhookMend)
	case hook.URL == b.webhookURL && hook.failing() != nil:
		warnings = append(warnings, hook.failing().Error())
	}
	return me.Username, warnings, nil
}

// identify returns who the bot is. It asks Telegram only the first time that succeeds.
func (b *Bot) identify(ctx context.Context) (*user, error) {
	if me := b.me.Load(); me != nil {
		return me, nil
	}
	return b.lookUpSelf(ctx)
}

func (b *Bot) lookUpSelf(ctx context.Context) (*user, error) {
	me := &user{}
	if err := b.api.call(ctx, request{method: "getMe"}, me); err != nil {
		return nil, err
	}
	b.me.Store(me)
	return me, nil
}
