package place

import (
	"net"
	"net/url"
	"strings"
)

// Hosts is a list that the operator wrote. An entry is a name or an address,
// with or without a port, and "*.example.com" covers subdomains.
type Hosts []string

// Match reports whether the list has the host of u.
func (list Hosts) Match(u *url.URL) bool {
	if u == nil {
		return false
	}
	for _, entry := range list {
		name, port := splitEntry(entry)
		subdomain := strings.HasPrefix(name, "*.") && strings.HasSuffix(Hostname(u), name[1:])
		if (Hostname(u) == name || subdomain) && (port == "" || port == Port(u)) {
			return true
		}
	}
	return false
}

func splitEntry(entry string) (name, port string) {
	entry = strings.TrimSpace(entry)
	if _, rest, ok := strings.Cut(entry, "://"); ok { // People paste URLs.
		entry = rest
	}
	entry, _, _ = strings.Cut(entry, "/")
	name, port, err := net.SplitHostPort(entry)
	if err != nil {
		name = strings.Trim(entry, "[]")
	}
	return strings.TrimSuffix(lower(name), "."), port
}

// Hostname returns the host of u without its port, in the one spelling by which hosts are compared.
func Hostname(u *url.URL) string { return strings.TrimSuffix(lower(u.Hostname()), ".") }

// Port returns the port of a web address, also where it is not written.
func Port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}
