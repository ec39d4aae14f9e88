package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp/internal/signin"
)

// CallbackPath is where Callback must be served, under Config.PublicURL.
const CallbackPath = "/mcp/callback"

const (
	// pasteRedirect is the redirect address without a public one. Nothing listens there, so the
	// browser shows it for pasting.
	pasteRedirect = "http://localhost:41763" + CallbackPath
	callbackTime  = 25 * time.Second
)

func (s *Servers) newAccount(one *server) *signin.Account {
	preset := one.entry.OAuth
	config := signin.Config{
		Name: one.name, URL: one.entry.URL,
		ClientID: preset.ClientID, ClientSecret: preset.ClientSecret, Scopes: preset.Scopes,
		Redirect:  cmp.Or(preset.RedirectURI, pasteRedirect),
		Transport: s.config.Client.Transport, Store: s.store, Secrets: s.config.Secrets,
	}
	if s.config.PublicURL != "" && preset.RedirectURI == "" {
		config.Redirect = s.config.PublicURL + CallbackPath
	}
	if s.config.DataDir != "" {
		config.LockFile = filepath.Join(s.config.DataDir, one.prefix+"account.lock")
	}
	return signin.New(config)
}

func (s *server) accountState() (signin.State, error) {
	if s.account == nil {
		return signin.State{}, nil
	}
	return s.account.State()
}

// askToSignIn turns a server's challenge into the error that makes a run wait, or says why no sign-in can begin.
func (s *server) askToSignIn(ctx context.Context, challenge signin.Challenge) error {
	link, err := s.account.Begin(ctx, challenge)
	switch {
	case err == nil:
		return &tools.SignInError{Server: s.name, URL: link}
	case ctx.Err() != nil:
		return s.explain(ctx, ctx.Err())
	case challenge.MoreScope:
		return fmt.Errorf("%s refused: %s", s.title(), s.quote(err))
	}
	return fmt.Errorf(`%s wants a key in its "headers", or a sign-in, which could not begin: %s`,
		s.title(), s.quote(err))
}

// SignIn returns the page at which to sign in to a server, also if the server has not asked for that yet.
func (s *Servers) SignIn(ctx context.Context, name string) (link string, err error) {
	one, err := s.withAccount(name)
	if err != nil {
		return "", err
	}
	_, err = one.connected(ctx) // A refusal says best what to ask for.
	if signIn, ok := errors.AsType[*tools.SignInError](err); ok {
		return signIn.URL, nil
	} else if err != nil {
		return "", err
	}
	if link, err = one.account.Begin(ctx, signin.Challenge{}); err != nil {
		return "", fmt.Errorf("%s answers without a sign-in, and none could begin: %s", one.name, one.quote(err))
	}
	return link, nil
}

// SignOut forgets a server's tokens. Its provider is not told.
func (s *Servers) SignOut(ctx context.Context, name string) error {
	one, err := s.withAccount(name)
	if err != nil {
		return err
	}
	defer one.startAfresh()
	return one.account.SignOut(ctx)
}

func (s *Servers) withAccount(name string) (*server, error) {
	one, err := s.named(name)
	if err == nil && one.account == nil {
		err = fmt.Errorf("%s gets its credentials from %s, so it has no sign-in", one.name, s.config.Path)
	}
	return one, err
}

// IsCallback reports whether text holds the address at which a sign-in ended,
// whether or not that sign-in is known. Such a text is for FinishSignIn alone.
func (*Servers) IsCallback(text string) bool {
	_, found := signin.FindCallback(text)
	return found
}

// FinishSignIn completes the sign-in whose last address stands in text, and names its server.
func (s *Servers) FinishSignIn(ctx context.Context, text string) (server string, err error) {
	query, _ := signin.FindCallback(text)
	return s.finish(ctx, query)
}

func (s *Servers) finish(ctx context.Context, query url.Values) (string, error) {
	if err := s.reload(); err != nil {
		return "", err
	}
	for _, one := range s.servers() {
		if one.account == nil {
			continue
		}
		switch err := one.account.Finish(ctx, query); {
		case err == nil:
			// A repeat must not end the calls that the first has let go on.
			if state, _ := one.account.State(); state.Unsettled {
				one.startAfresh()
			}
			return one.name, s.announce(ctx, one)
		case !errors.Is(err, signin.ErrUnknown):
			return "", fmt.Errorf("the sign-in to %s failed: %s. Open its link again to retry",
				one.name, one.quote(err))
		}
	}
	return "", signin.ErrUnknown
}

// OnSignIn has tell called after each sign-in, at least once: also now, for any that a crash cut short.
func (s *Servers) OnSignIn(tell func(server string) error) {
	s.mu.Lock()
	s.signedIn = tell
	s.mu.Unlock()
	for _, one := range s.servers() {
		state, err := one.accountState()
		if state.Unsettled {
			err = s.announce(s.life, one)
		}
		if err != nil {
			s.config.Log.Warn("a sign-in could not be announced", "server", one.name, "error", err)
		}
	}
}

func (s *Servers) announce(ctx context.Context, one *server) error {
	s.mu.Lock()
	tell := s.signedIn
	s.mu.Unlock()
	if tell != nil {
		if err := tell(one.name); err != nil {
			return err
		}
	}
	return one.account.Settle(ctx)
}

// Callback answers the browser that comes back from a sign-in.
func (s *Servers) Callback() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A code is good for one use, so the exchange goes on if the browser leaves.
		ctx, cancel := context.WithTimeout(s.life, callbackTime)
		defer cancel()
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		name, err := s.finish(ctx, r.URL.Query())
		if err != nil {
			http.Error(w, "Sayso is not signed in: "+err.Error()+".", http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, "Sayso is signed in to %s. You can close this page and go back to the chat.\n", name)
	})
}
