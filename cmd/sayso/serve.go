package main

import (
	"context"
	"errors"
	"log/slog"

	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/cmd/sayso/metrics"
)

func (p process) serve(ctx context.Context) error {
	a, err := p.load(textLog(slog.LevelDebug))
	if !a.HasPlatform() && err == nil {
		err = errors.New("TELEGRAM_BOT_TOKEN or DISCORD_BOT_TOKEN must be set; run `sayso init`, or try `sayso chat`, which needs neither")
	}
	if err := a.refuse(err, a.checkModels(ctx)); err != nil {
		return err
	}
	stop, err := a.open(ctx, "serve")
	if err != nil {
		return err
	}
	defer stop()

	var links []hub.Link
	bot := a.telegram(a.Telegram.Token)
	if a.Telegram.Token != "" {
		links = append(links, hub.Link{Platform: bot, Owners: a.Telegram.Users, Places: a.Telegram.Chats})
	}
	if d := a.Discord; d.Token != "" {
		links = append(links, hub.Link{Platform: a.discord(d.Token), Owners: d.Users, Places: append(d.Channels, d.Guilds...)})
	}
	meter := metrics.New()
	b, worker, err := a.bridgeAt(a.triggerURL(), meter, links...)
	if err != nil {
		return err
	}
	if a.HTTPAddr != "" {
		stopHTTP, err := a.listen(b, meter, bot.Webhook())
		if err != nil {
			return err
		}
		defer stopHTTP()
	}
	a.log.Info("serving", "model", a.Model, "policy", a.Policy, "data", a.DataDir)
	return b.Run(ctx, worker)
}

func (a *app) telegram(token string) *telegram.Bot {
	return telegram.New(telegram.Config{Token: token, APIURL: a.Telegram.APIURL, WebhookURL: a.Telegram.WebhookURL,
		Drafts: a.Telegram.Drafts, Client: a.client, Log: a.log})
}

func (a *app) discord(token string) *discord.Bot {
	return discord.New(discord.Config{Token: token, APIURL: a.Discord.APIURL, Client: a.client, Proxy: a.Proxy(), Log: a.log})
}
