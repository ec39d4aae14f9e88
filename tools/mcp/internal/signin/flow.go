package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
)

const (
	linkLife   = 24 * time.Hour
	maxLink    = 3000 // bytes, so that it fits in a message
	clientName = "Sayso"
	// offline is the scope with which some providers grant a refresh token.
	offline = "offline_access"
)

// ErrUnknown says that a callback belongs to no sign-in of this account that is still open.
var ErrUnknown = errors.New("that address belongs to no sign-in that is still open; /mcp gives a new link")

// Begin returns the page at which the user can meet the challenge. While that
// page is unused it stays the same, so that every card which shows it still works.
func (a *Account) Begin(ctx context.Context, c Challenge) (link string, err error) {
	unlock, err := a.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	session, pending, err := a.read()
	if err != nil {
		return "", err
	}
	if c.MoreScope && session.Token != nil && containsAll(session.Scopes, c.Scopes) {
		return "", fmt.Errorf("the account that is signed in is not allowed this (%s); "+
			"/mcp can sign out, so that you can use another",
			cmp.Or(strings.Join(c.Scopes, ", "), "it names no scope"))
	}
	if pending.State == session.State || time.Now().After(pending.Expires) || pending.Redirect != a.Redirect {
		pending = record{}
	}
	if pending.Link == "" || !containsAll(pending.Scopes, a.wanted(c, nil)) {
		if pending, err = a.prepare(ctx, c, session, pending); err != nil {
			return "", err
		}
	}
	pending.Expires = time.Now().Add(linkLife)
	return pending.Link, a.write(pendingKey, pending)
}

// wanted chooses scopes. The operator's choice holds until the server refuses a call for want of more.
func (a *Account) wanted(c Challenge, supported []string) []string {
	switch {
	case c.MoreScope:
		return union(a.Scopes, c.Scopes)
	case len(a.Scopes) > 0:
		return a.Scopes
	case len(c.Scopes) > 0:
		return c.Scopes
	}
	return supported
}

// prepare discovers the authorization server, registers with it if need be, and makes the link.
func (a *Account) prepare(ctx context.Context, c Challenge, session, pending record) (record, error) {
	found, err := a.discover(ctx, cmp.Or(c.Metadata, session.Metadata))
	if err != nil {
		return record{}, err
	}
	r := record{Resource: found.Resource, Metadata: found.address, Redirect: a.Redirect}
	h, _ := a.handler(r)
	provider, err := h.GetServerMetadata(ctx)
	if err != nil {
		return r, err
	}
	if methods := provider.CodeChallengeMethodsSupported; len(methods) > 0 && !slices.Contains(methods, "S256") {
		return r, errors.New("its provider does not support PKCE with S256")
	}
	r.Scopes = union(session.Scopes, pending.Scopes, a.wanted(c, found.Scopes))
	if len(r.Scopes) > 0 && slices.Contains(provider.ScopesSupported, offline) {
		r.Scopes = union(r.Scopes, []string{offline})
	}
	// A provider may have forgotten an old registration, and would say so only on its sign-in page.
	// So the session's is used again only while its token still works.
	known := session.Client
	if session.Token == nil || !c.MoreScope || session.Redirect != r.Redirect {
		known = pending.Client
	}
	switch {
	case a.ClientID != "":
		// The secret goes to no other provider than before.
		r.Client.Issuer = cmp.Or(session.Client.Issuer, provider.Issuer)
	case known.ID != "" && known.Issuer == provider.Issuer:
		r.Client = known
	}
	h, _ = a.handler(r)
	if h.GetClientID() == "" {
		if err := h.RegisterClient(ctx, clientName); err != nil {
			return r, fmt.Errorf(`%w. Register Sayso with its provider, with the redirect address %s, `+
				`and put "oauth": {"clientId": …} in mcp.json`, err, a.Redirect)
		}
		r.Client = client{
			h.GetClientID(), h.GetClientSecret(), h.GetTokenEndpointAuthMethod(), h.GetCredentialsIssuer(),
		}
	}
	if r.State, err = transport.GenerateState(); err != nil {
		return r, err
	}
	if r.Verifier, err = transport.GenerateCodeVerifier(); err != nil {
		return r, err
	}
	link, err := h.GetAuthorizationURL(ctx, r.State, transport.GenerateCodeChallenge(r.Verifier))
	if errors.Is(err, transport.ErrAuthorizationServerChanged) {
		return r, errors.New("it names another provider than before; if you expect that, sign out with /mcp first")
	} else if err != nil {
		return r, err
	}
	r.Link, err = a.mendLink(link, provider.AuthorizationEndpoint)
	return r, err
}

// mendLink checks the library's link, in which an endpoint that has a query of its own gets a second "?".
func (a *Account) mendLink(link, endpoint string) (string, error) {
	if strings.Contains(endpoint, "?") {
		link = endpoint + "&" + strings.TrimPrefix(link, endpoint+"?")
	}
	page, err := url.Parse(link)
	if err != nil || len(link) > maxLink || strings.ContainsAny(link, " <>\"") {
		return "", errors.New("its provider's sign-in page has no usable address")
	}
	if page.Host == "accounts.google.com" { // Google has no offline scope, and grants a refresh token only for these.
		link += "&access_type=offline&prompt=consent"
	}
	return link, a.mayReach(page)
}

// Finish exchanges the code in a callback's query for a token. It succeeds again
// for the same callback. After a failure the link can be opened again.
func (a *Account) Finish(ctx context.Context, query url.Values) error {
	state := query.Get("state")
	if session, pending, err := a.read(); err != nil || state == "" ||
		state != session.State && state != pending.State {
		return cmp.Or(err, ErrUnknown) // Anybody can send a callback, so a false one takes no lock.
	}
	unlock, err := a.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	session, r, err := a.read()
	switch {
	case err != nil, state == session.State && session.Token != nil:
		return err
	case state != r.State || time.Now().After(r.Expires):
		return ErrUnknown
	}
	// The library cannot store a sign-in that has begun, but making the same link again restores it.
	h, tokens := a.handler(r)
	if _, err := h.GetAuthorizationURL(ctx, r.State, transport.GenerateCodeChallenge(r.Verifier)); err != nil {
		return err
	}
	if err := h.ProcessAuthorizationCallback(ctx, query, r.Verifier); err != nil {
		return err
	}
	if r.Token, err = tokens.GetToken(ctx); err != nil || r.Token.AccessToken == "" {
		return cmp.Or(err, errors.New("its provider sent no token"))
	}
	r.Link, r.Verifier, r.Expires = "", "", time.Time{}
	return a.write(sessionKey, r)
}

// Settle records that those who waited for the finished sign-in have been told.
func (a *Account) Settle(ctx context.Context) error {
	unlock, err := a.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if state, err := a.State(); err != nil || !state.Unsettled {
		return err
	}
	return a.Store.SetValue(scope(a.Name), pendingKey, "")
}

func containsAll(have, want []string) bool {
	return !slices.ContainsFunc(want, func(s string) bool { return !slices.Contains(have, s) })
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
