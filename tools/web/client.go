package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/secret"
)

const (
	exchangeTimeout = 30 * time.Second
	dialTimeout     = 5 * time.Second // for each address
	maxRedirects    = 10
	largestBody     = 2 << 20 // of text, after decompression
	maxDownloads    = 2
	downloadTimeout = 2 * time.Minute
	userAgent       = "Mozilla/5.0 (compatible; Sayso)"
)

// A client makes the requests of all web tools.
type client struct {
	allowed place.Hosts
	proxy   func(*http.Request) (*url.URL, error)
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial    dialFunc
	secrets []secret.Named
	// cacheDir is as in Config.
	cacheDir string
	// downloads has room for as many as may lie in temporary files at once.
	downloads chan struct{}
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// An exchange is one request.
type exchange struct {
	method string
	url    *url.URL
	header http.Header
	body   string
	// follow lets redirects be followed. A request with a body or with headers
	// of the caller's choice goes only where it was addressed.
	follow bool
	// onSite stops at a redirect to another site. A host that sends its visitors
	// on to any address would otherwise carry the model's words to an unknown place.
	onSite bool
	// trusted marks a URL from the settings, which may be private.
	trusted bool
	// documents lets a document or a picture be larger than largestBody.
	documents bool
}

// do makes the request. The caller closes the response.
func (c *client) do(ctx context.Context, e exchange) (response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := func(d time.Duration) *time.Timer {
		return time.AfterFunc(d, func() { cancel(fmt.Errorf("no complete answer within %s", d)) })
	}
	first := deadline(exchangeTimeout)
	defer first.Stop()
	req, err := http.NewRequestWithContext(ctx, e.method, e.url.String(), strings.NewReader(e.body))
	if err != nil {
		return response{}, err
	}
	req.Header = e.header.Clone()
	if req.Header.Get("User-Agent") == "" {
		req.Header.Set("User-Agent", userAgent)
	}
	web := http.Client{
		Transport: guard{c, e.trusted},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if !e.follow || e.onSite && !sameSite(e.url, next.URL) && !c.allowed.Match(next.URL) {
				return http.ErrUseLastResponse
			}
			if len(via) > maxRedirects {
				return fmt.Errorf("more than %d redirects", maxRedirects)
			}
			next.Header.Del("Referer")
			escapeQuery(next.URL)
			return nil
		},
	}
	resp, err := web.Do(req)
	if err != nil {
		return response{}, fmt.Errorf("%s: %w", e.url.Host, secret.WithoutURL(err))
	}
	defer resp.Body.Close()
	r := response{url: resp.Request.URL, status: resp.StatusCode, header: resp.Header, close: func() {}}
	if r.body, err = io.ReadAll(io.LimitReader(resp.Body, largestBody+1)); err != nil {
		return response{}, fmt.Errorf("%s: the answer broke off: %w", e.url.Host, err)
	}
	if len(r.body) <= largestBody {
		return r, nil
	}
	if !e.documents || !reader.NeedsWhole(r.body, r.source()) {
		r.body, r.cut = r.body[:largestBody], true
		return r, nil
	}
	first.Stop()
	defer deadline(downloadTimeout).Stop()
	if err := c.download(ctx, &r, resp.Body); err != nil {
		return response{}, fmt.Errorf("%s: %w", e.url.Host, err)
	}
	return r, nil
}

func sameSite(a, b *url.URL) bool {
	site := func(u *url.URL) string { return place.Place{Kind: place.Host, Name: u.Host}.Site() }
	return site(a) == site(b)
}

// download puts a large document, of which r holds the start, in a temporary file.
func (c *client) download(ctx context.Context, r *response, rest io.Reader) error {
	select {
	case c.downloads <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	file, remove, err := reader.Spool(io.MultiReader(bytes.NewReader(r.body), rest))
	if err != nil {
		<-c.downloads
		return err
	}
	r.body, r.file, r.close = nil, file, func() { remove(); <-c.downloads }
	return nil
}

// A guard checks the address of each request, and so of each redirect.
type guard struct {
	*client
	trusted bool
}

// RoundTrip uses a connection of its own, so that none is reused unchecked or left idle.
func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	transport := &http.Transport{DialContext: g.dial, DisableKeepAlives: true, MaxResponseHeaderBytes: 256 << 10}
	if g.proxy != nil {
		proxy, err := g.proxy(req)
		if err != nil {
			return nil, errors.New("the proxy setting is not a usable URL")
		}
		if proxy != nil {
			transport.Proxy = http.ProxyURL(proxy)
		}
	}
	if g.trusted || g.allowed.Match(req.URL) {
		return transport.RoundTrip(req)
	}
	if err := g.screen(req.URL); err != nil {
		return nil, err
	}
	addrs, err := g.resolve(req.Context(), req.URL.Hostname())
	if slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return !public(addr) }) {
		return nil, privateError(place.Hostname(req.URL))
	}
	// Behind a proxy, it is often only the proxy that can resolve outside names.
	if transport.Proxy == nil {
		if err != nil {
			return nil, err
		}
		transport.DialContext = g.pinned(addrs, place.Port(req.URL))
	}
	return transport.RoundTrip(req)
}

func (c *client) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return c.lookup(ctx, "ip", host)
}

// pinned dials the very addresses that were checked: a second look-up could answer otherwise.
func (c *client) pinned(addrs []netip.Addr, port string) dialFunc {
	return func(ctx context.Context, network, _ string) (conn net.Conn, err error) {
		err = errors.New("the host has no address")
		for _, addr := range addrs[:min(len(addrs), 6)] {
			attempt, cancel := context.WithTimeout(ctx, dialTimeout)
			conn, err = c.dial(attempt, network, net.JoinHostPort(addr.Unmap().String(), port))
			cancel()
			if err == nil {
				break
			}
		}
		return conn, err
	}
}
