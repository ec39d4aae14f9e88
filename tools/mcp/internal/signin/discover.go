package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	maxMetadata  = 1 << 20
	maxRedirects = 5
	requestTime  = 20 * time.Second
	wellKnown    = "/.well-known/oauth-protected-resource"
)

// metadata is a protected resource's description of itself (RFC 9728).
type metadata struct {
	Resource string   `json:"resource"`
	Scopes   []string `json:"scopes_supported"`
	address  string
}

// discover finds the server's metadata, at the address that it has named or
// else at the two usual ones. The library tries only one, and drops the scopes.
func (a *Account) discover(ctx context.Context, named string) (metadata, error) {
	origin := a.server.Scheme + "://" + a.server.Host
	withPath := origin + wellKnown + strings.TrimSuffix(a.server.EscapedPath(), "/")
	for _, address := range slices.Compact([]string{named, withPath, origin + wellKnown}) {
		if address == "" {
			continue
		}
		switch found, err := a.fetch(ctx, address); {
		case err != nil:
			return found, err
		case found.Resource == "":
		case !a.isPartOf(found.Resource):
			return found, errors.New("it asks for a token that is meant for another address than its own")
		default:
			return found, nil
		}
	}
	return metadata{Resource: origin}, nil // Older servers are their own authorization server.
}

// fetch returns empty metadata if the address holds none.
func (a *Account) fetch(ctx context.Context, address string) (metadata, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return metadata{}, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := a.web().Do(request)
	if err != nil {
		return metadata{}, err
	}
	defer response.Body.Close()
	found := metadata{address: address}
	if response.StatusCode == http.StatusOK {
		// Some sites answer every path with a page.
		_ = json.NewDecoder(io.LimitReader(response.Body, maxMetadata)).Decode(&found)
	}
	return found, nil
}

// isPartOf reports whether the server's address is the resource, or lies below it.
func (a *Account) isPartOf(resource string) bool {
	r, err := url.Parse(resource)
	return err == nil && r.Scheme == a.server.Scheme && strings.EqualFold(r.Host, a.server.Host) &&
		strings.HasPrefix(a.server.EscapedPath()+"/", strings.TrimSuffix(r.EscapedPath(), "/")+"/")
}

// web is the client for every address that the server or its provider names.
func (a *Account) web() *http.Client {
	return &http.Client{
		Timeout: requestTime,
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			if err := a.mayReach(r.URL); err != nil {
				return nil, err
			}
			return a.Transport.RoundTrip(r)
		}),
		CheckRedirect: func(r *http.Request, via []*http.Request) error {
			first := via[0]
			if len(via) > maxRedirects || first.Method != http.MethodGet && r.URL.Host != first.URL.Host {
				// A POST holds a code, a token or a secret.
				return fmt.Errorf("its provider redirects to %s", r.URL.Host)
			}
			return nil
		},
	}
}

// mayReach keeps credentials off plain HTTP, and a server from pointing Sayso at
// the plain services of its network. A server on plain HTTP may name its own machine.
func (a *Account) mayReach(u *url.URL) error {
	sameMachine := strings.EqualFold(u.Hostname(), a.server.Hostname()) || isLoopback(u) && isLoopback(a.server)
	if u.Scheme == "https" || u.Scheme == "http" && a.server.Scheme == "http" && sameMachine {
		return nil
	}
	return fmt.Errorf("its sign-in leads to %s://%s, which is not https", u.Scheme, u.Host)
}

func isLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
