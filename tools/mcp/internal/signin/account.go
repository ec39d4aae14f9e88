// Package signin keeps Sayso signed in to one MCP server. The OAuth exchanges
// are mcp-go's; this package makes them outlive the process, and adds the parts
// of the specification that the library leaves to its user.
package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/gofrs/flock"
	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/secret"
)

// A Store keeps strings. An empty value deletes its key.
type Store interface {
	Values(scope string) (map[string]string, error)
	SetValue(scope, key, value string) error
}

// Config describes the server, and what the operator has arranged with its provider.
type Config struct {
	Name, URL string
	// ClientID and ClientSecret, if set, replace dynamic registration.
	ClientID, ClientSecret string
	// Scopes, if set, are asked for in place of those that the server suggests.
	Scopes   []string
	Redirect string

	Transport http.RoundTripper
	Store     Store
	// Secrets learns of every token.
	Secrets secret.Set
	// LockFile, if not "", keeps processes that share the store from changing the account at once.
	LockFile string
}

// An Account is safe for concurrent use. It keeps nothing in memory, since
// another process may sign in or replace a token at any time.
type Account struct {
	Config
	server *url.URL
	turn   chan struct{} // held while the stored records are being changed
}

// New returns the account at a server whose URL is valid.
func New(config Config) *Account {
	server, _ := url.Parse(config.URL)
	server.RawQuery, server.Fragment = "", ""
	config.Transport = cmp.Or(config.Transport, http.DefaultTransport)
	return &Account{Config: config, server: server, turn: make(chan struct{}, 1)}
}

// The keys of an account's two records.
const (
	pendingKey = "pending"
	sessionKey = "session"
)

// A record is one sign-in, with all that is needed to go on with it in another process.
type record struct {
	// For keeps a token from going to another server that is given the same name.
	For      string   `json:"for"`
	Resource string   `json:"resource"`
	Metadata string   `json:"metadata,omitempty"` // the address of the resource's metadata
	Scopes   []string `json:"scopes,omitempty"`
	Redirect string   `json:"redirect"`
	State    string   `json:"state"`
	Client   client   `json:"client"`

	// These are set while the sign-in is pending.
	Link     string    `json:"link,omitempty"`
	Verifier string    `json:"verifier,omitempty"`
	Expires  time.Time `json:"expires,omitzero"`

	Token *transport.Token `json:"token,omitempty"`
}

// A client is Sayso's registration with an authorization server.
type client struct {
	ID         string `json:"id,omitempty"`
	Secret     string `json:"secret,omitempty"`
	AuthMethod string `json:"auth_method,omitempty"`
	Issuer     string `json:"issuer,omitempty"`
}

func scope(name string) string { return "mcp-account:" + name }

func (a *Account) identity() string {
	return digest.Of(fmt.Sprintf("%q %q", a.server, a.ClientID))
}

// read returns an empty record for each that is missing.
func (a *Account) read() (session, pending record, err error) {
	values, err := a.Store.Values(scope(a.Name))
	decode := func(key string) (r record) {
		if json.Unmarshal([]byte(values[key]), &r) != nil || r.For != a.identity() {
			return record{}
		}
		a.hide(r)
		return r
	}
	return decode(sessionKey), decode(pendingKey), err
}

func (a *Account) write(key string, r record) error {
	a.hide(r)
	r.For = a.identity()
	data, _ := json.Marshal(r) // it has no field that can fail
	return a.Store.SetValue(scope(a.Name), key, string(data))
}

func (a *Account) hide(r record) {
	a.Secrets.Add(r.Client.Secret)
	if r.Token != nil {
		a.Secrets.Add(r.Token.AccessToken, r.Token.RefreshToken)
	}
}

// lock keeps other goroutines and processes from changing the account.
// It is needed because a refresh token may be good for one use, and a second use may revoke the whole grant.
func (a *Account) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case a.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	file := flock.New(a.LockFile)
	if a.LockFile != "" {
		// A folder that takes no lock holds no shared store either.
		_, _ = file.TryLockContext(ctx, 20*time.Millisecond)
	}
	return func() { _ = file.Close(); <-a.turn }, nil
}

// A State is how far an account has come.
type State struct {
	SignedIn bool
	// Link is the page of a sign-in that has begun, or "".
	Link string
	// Unsettled says that Finish has succeeded, and Settle has not followed.
	Unsettled bool
}

// State reads the store, which also makes the account's tokens known as secrets.
func (a *Account) State() (State, error) {
	session, pending, err := a.read()
	s := State{SignedIn: session.Token != nil, Unsettled: pending.State != "" && pending.State == session.State}
	if !s.Unsettled && time.Now().Before(pending.Expires) {
		s.Link = pending.Link
	}
	return s, err
}

// SignOut forgets the tokens, the registration and any sign-in that has begun.
func (a *Account) SignOut(ctx context.Context) error {
	unlock, err := a.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return cmp.Or(a.Store.SetValue(scope(a.Name), sessionKey, ""), a.Store.SetValue(scope(a.Name), pendingKey, ""))
}

// handler returns mcp-go's client as it stood when r was stored. Tokens holds r's token, and gets any new one.
func (a *Account) handler(r record) (h *transport.OAuthHandler, tokens transport.TokenStore) {
	tokens = transport.NewMemoryTokenStore()
	if r.Token != nil {
		_ = tokens.SaveToken(context.Background(), r.Token)
	}
	h = transport.NewOAuthHandler(transport.OAuthConfig{
		ClientID: cmp.Or(a.ClientID, r.Client.ID), ClientSecret: cmp.Or(a.ClientSecret, r.Client.Secret),
		CredentialsIssuer: r.Client.Issuer, TokenEndpointAuthMethod: r.Client.AuthMethod,
		RedirectURI: r.Redirect, Scopes: r.Scopes, PKCEEnabled: true,
		ProtectedResourceMetadataURL: r.Metadata, TokenStore: tokens, HTTPClient: a.web(),
	})
	h.SetBaseURL(r.Resource)
	return h, tokens
}
