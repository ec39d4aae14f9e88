package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/wait"
)

const (
	pollWait  = 30 * time.Second // that Telegram may hold a poll
	pollGrace = 10 * time.Second // after which the poll counts as stalled

	allowedUpdates = `["message","edited_message","callback_query"]`
)

// Run hands updates to in until ctx ends. It fails if Telegram refuses the token or the webhook.
func (b *Bot) Run(ctx context.Context, in bridge.Inbox) error {
	remembered, err := in.Recall()
	if err != nil {
		return fmt.Errorf("telegram: reading what was stored: %w", err)
	}
	b.upgrades.restore(remembered)
	b.inbox.Store(&in)
	defer b.inbox.Store(nil)
	b.saveUpgrades()

	var beside sync.WaitGroup
	defer beside.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	beside.Go(func() { b.introduce(ctx, in) })
	if b.webhookURL != "" {
		return b.watchWebhook(ctx, in)
	}
	return b.poll(ctx, in, remembered[webhookKey])
}

// introduce logs who the bot is and registers its menu, neither of which the first poll waits for.
func (b *Bot) introduce(ctx context.Context, in bridge.Inbox) {
	retry := wait.Retry{First: firstPause, Ceiling: longestPause,
		Again: func(err error) (time.Duration, bool) { return asked(err), true }}
	var me *user
	if retry.Do(ctx, func() (err error) { me, err = b.identify(ctx); return err }) != nil {
		return // Run reports the same outage.
	}
	b.log.Info("connected", "bot", "@"+me.Username)
	if code := in.PairingCode(); code != "" {
		b.log.Info("open this link to become the owner: " + me.startLink(code))
	}

	menu := []botCommand{{ask, "Ask me something in a group"}}
	for _, c := range in.Commands() {
		menu = append(menu, botCommand{c.Name, clip.Line(c.Description, 256)})
	}
	retry.Again = func(err error) (time.Duration, bool) {
		if ctx.Err() == nil {
			b.log.Warn("cannot register the command menu", "error", err)
		}
		return asked(err), !errors.Is(err, bridge.ErrRefused)
	}
	register := request{method: "setMyCommands", params: params{"commands": encode(menu)}}
	_ = retry.Do(ctx, func() error { return b.api.call(ctx, register, nil) }) // Again has logged each failure.
}

// The pauses between the attempts at a call.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 30 * time.Second
)

// asked is how long Telegram asked to be left alone, or zero.
func asked(err error) time.Duration { return time.Duration(refused(err).RetryAfter) * time.Second }

// pause waits after the nth failure in a row, or as long as Telegram asked.
func pause(ctx context.Context, n int, err error) error {
	return wait.Sleep(ctx, max(asked(err), wait.Backoff(n, firstPause, longestPause)))
}

// report makes err the Bot's health, and logs a failure or the end of one.
func (b *Bot) report(err error) {
	if err != nil {
		b.failure.Store(&err)
		b.log.Warn("cannot receive; trying again", "error", err)
	} else if b.failure.Swap(nil) != nil {
		b.log.Info("receiving again")
	}
}

func (b *Bot) poll(ctx context.Context, in bridge.Inbox, ownWebhook string) error {
	var offset int64
	hold, failures := pollWait, 0
	for {
		next, err := b.pollOnce(ctx, in, offset, hold)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // the poll failed because it was told to end
		}
		if fatal := badToken(err); fatal != nil {
			b.failure.Store(&fatal)
			return fatal
		}
		if err == nil {
			if hold > 0 {
				failures = 0
			}
			offset, hold = next, pollWait
			b.report(nil)
			continue
		}
		switch r := refused(err); {
		case r.says("webhook is active"):
			err = b.removeWebhook(ctx, in, ownWebhook)
			hold = 0
		case r.code == http.StatusConflict:
			err = fmt.Errorf(
				"another program polls with this TELEGRAM_BOT_TOKEN; stop it, or give each its own bot: %w", err)
			hold = pollWait // a short poll could succeed between two of the other program's, and hide the conflict
		default:
			hold = 0 // A poll that returns at once lets Health learn of the recovery.
		}
		b.report(err)
		failures++
		if pause(ctx, failures, err) != nil {
			return nil //nolint:nilerr // the pause failed because it was told to end
		}
	}
}

// pollOnce confirms what is below offset, and stores what arrives within hold.
// Its next offset follows the last update and is otherwise 0, never a running
// maximum: after a quiet week, Telegram may start again at a lower id.
func (b *Bot) pollOnce(ctx context.Context, in bridge.Inbox, offset int64, hold time.Duration) (next int64, err error) {
	var batch []json.RawMessage
	err = b.api.call(ctx, request{method: "getUpdates", timeout: hold + pollGrace, params: params{
		"offset":          strconv.FormatInt(offset, 10),
		"timeout":         strconv.Itoa(int(hold.Seconds())),
		"allowed_updates": allowedUpdates,
	}}, &batch)
	if errors.Is(err, context.DeadlineExceeded) {
		b.api.client.CloseIdleConnections()
		return 0, fmt.Errorf("the poll stalled: %w", err)
	}
	if err != nil || len(batch) == 0 {
		return 0, err
	}
	last, err := b.receive(ctx, in, batch)
	return last + 1, err
}

// receive stores the events of a batch of updates, and returns the last one's id.
func (b *Bot) receive(ctx context.Context, in bridge.Inbox, batch []json.RawMessage) (last int64, err error) {
	me, err := b.identify(ctx)
	if err != nil {
		return 0, err
	}
	var updates []update
	for _, raw := range batch {
		// A field of an unforeseen type is skipped and the others are decoded.
		var u update
		if err := json.Unmarshal(raw, &u); err != nil {
			b.log.Warn("an update was only partly understood", "update", u.ID, "error", err)
		}
		b.upgrades.notice(u.Message)
		if u.Message != nil && u.Message.adds(me) {
			// A change of privacy mode takes effect when the bot is added again.
			// If this fails, HearingLimit merely stays as it was.
			_, _ = b.lookUpSelf(ctx)
		}
		updates, last = append(updates, u), u.ID
	}
	if err := b.upgrades.save(in); err != nil {
		return 0, fmt.Errorf("storing a group's new id: %w", err)
	}
	var events []bridge.Event
	for _, u := range updates {
		if e, ok := b.event(u, me, in); ok {
			events = append(events, e)
		}
	}
	if len(events) > 0 {
		if err := in.Accept(events...); err != nil {
			return 0, fmt.Errorf("storing updates: %w", err)
		}
	}
	return last, nil
}
