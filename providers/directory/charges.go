package directory

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

// charges reports whether calls to a model of the site may cost money, which they do unless it is the user's own.
func (at *site) charges(s wire.Spec) bool {
	switch {
	case s.Relayed || at.priced:
		return true
	case at.Local: // Ollama or llama.cpp on a rented server has no price for a call, but Ollama's own service has.
		return !nearby(at.URL) && at.hasCredentials()
	case !nearby(at.URL):
		return true
	}
	// A hosted provider's key at a nearby address is for a proxy, unless the server knows
	// the model's window, as those do that run it: vLLM, LM Studio and llama.cpp.
	return at.hosted() && at.hasCredentials() && s.Window == providers.GuessedWindow
}

// nearby reports whether an address is on this machine or in a private network. It asks no name server.
func nearby(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		tailscale := netip.MustParsePrefix("100.64.0.0/10")
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() || tailscale.Contains(ip)
	}
	private := []string{".localhost", ".local", ".lan", ".home", ".internal", ".home.arpa", ".ts.net"}
	endsIn := func(suffix string) bool { return strings.HasSuffix(host, suffix) }
	return !strings.Contains(host, ".") || slices.ContainsFunc(private, endsIn)
}
