package discord

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
)

const (
	tokenLife = 15*time.Minute - 30*time.Second // Discord's, less a margin
	maxTokens = 4096
)

// A token is the means to answer one interaction. It exists only in memory.
type token struct {
	id, chat  string
	webhook   string // a path that holds the secret
	ephemeral bool   // only the user sees the original response
	expires   time.Time
	settled   chan struct{} // closed once the acknowledgement has succeeded or failed

	mu       sync.Mutex
	spent    bool
	thinking bool              // the original response still awaits its content
	handles  map[string]handle // by message id
	// Follow-ups take no nonce, so the last one is remembered here.
	lastNonce, lastID string
}

// A handle reaches a message through a token.
type handle struct {
	path      string
	ephemeral bool
}

func newToken(i interaction) *token {
	return &token{
		id: i.ID, chat: i.ChannelID, webhook: "/webhooks/" + i.App + "/" + i.Token,
		expires: time.Now().Add(tokenLife), settled: make(chan struct{}), handles: map[string]handle{},
	}
}

// original is the path of a command's first response, or of the message that was tapped.
func (t *token) original() string { return t.webhook + "/messages/@original" }

// usable waits for the acknowledgement and reports whether t, which may be nil, is worth trying.
func (t *token) usable(ctx context.Context) bool {
	if t == nil {
		return false
	}
	select {
	case <-t.settled:
	case <-ctx.Done():
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.spent && time.Now().Before(t.expires)
}

// spentBy reports whether err says that t is of no more use, and remembers if so.
func (t *token) spentBy(err error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	spent := hasCode(err, discordgo.ErrCodeUnknownInteraction, discordgo.ErrCodeUnknownWebhook,
		discordgo.ErrCodeInvalidWebhookTokenProvided) ||
		t.thinking && hasCode(err, discordgo.ErrCodeUnknownMessage) // someone removed "thinking…"
	t.spent = t.spent || spent
	return spent
}

func (t *token) isThinking() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.thinking
}

// record notes a message that t can reach.
func (t *token) record(id, nonce string, h handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.thinking = false
	t.handles[id] = h
	t.lastNonce = nonce
	t.lastID = id
}

// sentAs returns the id of the message just sent with this nonce, if any.
func (t *token) sentAs(nonce string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if nonce == "" || nonce != t.lastNonce {
		return ""
	}
	return t.lastID
}

func (t *token) handle(id string) (handle, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h, ok := t.handles[id]
	return h, ok && !t.spent
}

// tokens holds the newest maxTokens that have not expired, oldest first.
type tokens struct {
	mu  sync.Mutex
	all []*token
}

func (ts *tokens) add(t *token) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for len(ts.all) >= maxTokens || len(ts.all) > 0 && time.Now().After(ts.all[0].expires) {
		ts.all[0], ts.all = nil, ts.all[1:]
	}
	ts.all = append(ts.all, t)
}

// find returns the token of an interaction in a chat, or nil.
func (ts *tokens) find(chat, id string) *token {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if i := slices.IndexFunc(ts.all, func(t *token) bool { return t.id == id && t.chat == chat }); i >= 0 {
		return ts.all[i]
	}
	return nil
}

// reaching returns the newest token that has a handle on a message, or nil.
func (ts *tokens) reaching(chat, id string) (*token, handle) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range slices.Backward(ts.all) {
		if t.chat != chat {
			continue
		}
		if h, ok := t.handle(id); ok {
			return t, h
		}
	}
	return nil, handle{}
}
