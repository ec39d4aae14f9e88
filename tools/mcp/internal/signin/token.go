package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/sayso/sayso/internal/wait"
)

// refreshGrace lets a refresh outlast a stop, since the old refresh token may already be spent.
const refreshGrace = 2 * time.Second

// A Challenge is a server's refusal of a request, which a sign-in may mend. The request did nothing.
type Challenge struct {
	Metadata string
	Scopes   []string
	// MoreScope says that the token is good, but not for this request.
	MoreScope bool
}

func (Challenge) Error() string { return "the server wants a sign-in" }

// parameter matches name=value in a header, and captures the name and the value, in quotes or bare.
var parameter = regexp.MustCompile(`([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))`)

// challengeOf reads the WWW-Authenticate header of a refusal (RFC 6750).
func challengeOf(response *http.Response) (c Challenge, refused bool) {
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return c, false
	}
	challenges := strings.Join(response.Header.Values("WWW-Authenticate"), ",")
	for _, match := range parameter.FindAllStringSubmatch(challenges, -1) {
		switch value := match[2] + match[3]; strings.ToLower(match[1]) {
		case "resource_metadata":
			c.Metadata = value
		case "scope":
			c.Scopes = strings.Fields(value)
		case "error":
			c.MoreScope = value == "insufficient_scope"
		}
	}
	return c, c.MoreScope || response.StatusCode == http.StatusUnauthorized
}

// RoundTrip sends a request to the server, with the token if there is one: many
// servers need none, or none to list their tools. A refusal is returned as a Challenge.
func (a *Account) RoundTrip(r *http.Request) (*http.Response, error) {
	var refusedToken string
	for {
		session, err := a.session(r.Context(), refusedToken)
		if err != nil {
			return nil, err
		}
		response, err := a.send(r, session)
		if err != nil {
			return nil, err
		}
		challenge, refused := challengeOf(response)
		if !refused {
			return response, nil
		}
		_ = response.Body.Close()
		switch {
		case session.Token != nil && !challenge.MoreScope && refusedToken == "":
			refusedToken = session.Token.AccessToken
		case r.Header.Get("Last-Event-ID") != "": // This fetches the rest of an answer, so the call has been made.
			return nil, errors.New("the sign-in ended before the answer came")
		default:
			return nil, challenge
		}
	}
}

func (a *Account) send(r *http.Request, session record) (_ *http.Response, err error) {
	r = r.Clone(r.Context())
	if r.GetBody != nil {
		if r.Body, err = r.GetBody(); err != nil {
			return nil, err
		}
	}
	if session.Token != nil {
		r.Header.Set("Authorization", "Bearer "+session.Token.AccessToken)
	}
	return a.Transport.RoundTrip(r)
}

// session returns the stored session, with a new token in place of one that has
// expired or was refused. It has no token if the user must sign in.
func (a *Account) session(ctx context.Context, refusedToken string) (record, error) {
	stale := func(r record) bool {
		return r.Token != nil && (r.Token.IsExpired() || r.Token.AccessToken == refusedToken)
	}
	r, _, err := a.read()
	if err != nil || !stale(r) {
		return r, err
	}
	unlock, err := a.lock(ctx)
	if err != nil {
		return r, err
	}
	defer unlock()
	if r, _, err = a.read(); err != nil || !stale(r) || ctx.Err() != nil {
		return r, cmp.Or(err, ctx.Err())
	}
	if r.Token, err = a.refresh(ctx, r); err != nil {
		return r, fmt.Errorf("its sign-in could not be renewed: %w", err)
	}
	return r, a.write(sessionKey, r)
}

// refresh gets a new token. If the grant has ended it returns none, so that the user signs in again.
// If the provider is only out of order it returns an error, and the sign-in is kept.
func (a *Account) refresh(ctx context.Context, r record) (token *transport.Token, err error) {
	if r.Token.RefreshToken == "" {
		return token, err
	}
	ctx, cancel := wait.Linger(ctx, refreshGrace)
	defer cancel()
	h, _ := a.handler(r)
	token, err = h.RefreshToken(ctx, r.Token.RefreshToken)
	refusal, refused := errors.AsType[transport.OAuthError](err)
	passing := []string{"server_error", "temporarily_unavailable", "slow_down"}
	if refused && !slices.Contains(passing, refusal.ErrorCode) {
		err = nil
	}
	if errors.Is(err, transport.ErrAuthorizationServerChanged) {
		err = errors.New("its provider did not answer as before; if that lasts, sign out and in again with /mcp")
	}
	return token, err
}
