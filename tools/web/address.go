package web

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"code.dny.dev/ssrf"

	"github.com/sayso/sayso/approval/place"
)

var (
	// azureHost serves each Azure machine its own configuration. It lies in a public range, so no registry lists it.
	azureHost = netip.MustParsePrefix("168.63.129.16/32")
	guardian  = ssrf.New(ssrf.WithDeniedV4Prefixes(azureHost))
)

// public reports whether addr belongs to the open internet.
func public(addr netip.Addr) bool {
	// A host that has only IPv6 reaches every IPv4 address through NAT64, so the address inside decides.
	if bytes := addr.As16(); ssrf.IPv6NAT64Prefix.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return addr.IsValid() && guardian.SafeAddr(addr.Unmap()) == nil
}

// localName reports whether a host that is no address literal names something
// nearby. A numeric last label counts, since resolvers and proxies read
// "127.1" and "0x7f.1" as addresses.
func localName(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	return dot < 0 || last == "" || last[0] >= '0' && last[0] <= '9' ||
		slices.Contains([]string{
			"localhost", "localdomain", "local", "internal", "intranet", "lan", "home", "corp", "arpa", "svc",
		}, last)
}

// screen refuses what the URL alone shows to be out of bounds.
func (c *client) screen(u *url.URL) error {
	host := place.Hostname(u)
	switch {
	case u.Scheme != "http" && u.Scheme != "https" || host == "":
		return errors.New("the URL must start with http:// or https:// and name a host")
	case !isASCII(host): // it would be mapped to another name after this check
		return errors.New("the host name is not valid in its international form; write it in its xn-- form")
	case c.allowed.Match(u):
		return nil
	}
	if nearby(host) {
		return privateError(host)
	}
	return nil
}

// nearby reports whether a host's name or address shows that it is not on the open internet.
func nearby(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return !public(addr)
	}
	return localName(host)
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func privateError(host string) error {
	return fmt.Errorf("refused: %s is a private address. The operator can allow it in SAYSO_WEB_ALLOWED_HOSTS", host)
}
