package bridge

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/sayso/sayso/internal/setting"
)

// A Connector is all that the program knows of a chat service: how it is set up, and how to reach it.
type Connector struct {
	// Title is the service's name as people write it.
	Title string
	// Token is the setting that switches the platform on. Its Secrecy is setting.BotToken.
	Token setting.Setting
	// TokenSource completes the question "Bot token from …", and Recognises says whether the answer is this service's.
	TokenSource string
	Recognises  func(token string) bool
	// Settings are all the others.
	Settings []setting.Setting
	// Connect is called once the settings have been read. It does no I/O.
	Connect func(Network) Connection
}

// A Network is how a platform reaches its service, and where it reports on that.
type Network struct {
	// Client has no time limit of its own.
	Client *http.Client
	// Proxy picks the proxy for a connection that Client does not make.
	Proxy func(*http.Request) (*url.URL, error)
	Log   *slog.Logger
}

// A Connection is a platform as its settings describe it.
type Connection struct {
	Platform Platform
	// Owners are ids of users, and Places are ids of the chats, channels and servers where guests may talk.
	Owners, Places []string
	// Check tries the settings against the service, and changes nothing there.
	// It returns the bot's name. An error names the setting to change.
	Check func(context.Context) (name string, warnings []string, err error)
	// Webhook, if not nil, takes the service's posts to WebhookPath.
	Webhook     http.Handler
	WebhookPath string
}
