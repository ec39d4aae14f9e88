// Package place finds where a call would send something, and tells whether a text names that very place.
// A near match never counts, since one letter is enough to make an address a stranger's.
package place

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

// A Kind says how a Place is written.
type Kind string

// The kinds of Place.
const (
	URL  Kind = "url"
	Host Kind = "host" // with or without a port
	// Recipient is a mail address, the number of an account or a phone, or a name in a field for one.
	Recipient Kind = "recipient"
)

// An Origin says who named a Place.
type Origin string

// The origins. All but the first two make a place known.
const (
	Unknown   Origin = ""
	Given     Origin = "given"      // It is a link that stands whole in what others wrote.
	HostNamed Origin = "host-named" // It is a URL that the model wrote, at a host which the user named.
	Approved  Origin = "approved"   // It was on a card.
	SetUp     Origin = "set-up"     // The operator listed it.
	Named     Origin = "named"      // It stands in the user's words.
)

// Known reports whether a person stands behind the place.
func (o Origin) Known() bool { return o != Unknown && o != Given }

// A Place is somewhere that a call may send something.
type Place struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Mentioned says that the place stands in the call's content, and so is not where the call is addressed.
	Mentioned bool `json:"mentioned,omitempty"`

	// The gate fills in these. Found is where an unknown place was first seen, or "" if the model made it up.
	// Altered says that only its host was seen there.
	Origin  Origin `json:"origin,omitempty"`
	Found   string `json:"found,omitempty"`
	Altered bool   `json:"altered,omitempty"`
}

// Key is the same for two spellings of one place.
func (p Place) Key() string {
	switch {
	case p.Kind == URL:
		address, _, _ := strings.Cut(p.Name, "#")
		if u := p.URL(); u != nil && u.Path == "/" && u.RawQuery == "" {
			return strings.TrimSuffix(address, "/")
		}
		return address
	case p.Kind == Recipient && wholeNumber.MatchString(p.Name):
		return strings.ToUpper(ungrouped(p.Name))
	}
	return lower(p.Name)
}

// URL returns the address of a URL or a Host. It is nil for any other place,
// and for one in which two programs might see different hosts.
func (p Place) URL() *url.URL {
	address := p.Name
	if p.Kind == Recipient {
		return nil
	}
	if !hasScheme.MatchString(address) {
		address = "https://" + address
	}
	_, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || strings.Contains(authority, `\`) || strings.Count(authority, "@") > 1 {
		return nil
	}
	return u
}

// Host returns the host of a URL or a Host, with the port if one is written, or else "".
func (p Place) Host() string {
	if u := p.URL(); u != nil {
		return lower(u.Host)
	}
	return ""
}

// IsRoot reports whether a URL holds nothing but its host.
func (p Place) IsRoot() bool {
	u := p.URL()
	return u != nil && u.User == nil && u.RawQuery == "" && strings.TrimPrefix(u.Path, "/") == ""
}

// Site returns the registered domain, since its owner can make up any number of hosts below it.
func (p Place) Site() string {
	u := p.URL()
	if u == nil {
		return p.Name
	}
	_, notNumeric := netip.ParseAddr(Hostname(u))
	if site, err := publicsuffix.EffectiveTLDPlusOne(Hostname(u)); err == nil && notNumeric != nil {
		return site
	}
	return Hostname(u)
}

// In reports whether a text names this very place.
func (p Place) In(text string) bool {
	switch key := lower(p.Key()); {
	case p.Kind == URL:
		return hasLink(text, p.Name)
	case p.Kind == Recipient && wholeNumber.MatchString(p.Name):
		same := func(number string) bool { return ungrouped(number) == key }
		// A short run of digits may be one group of a longer number.
		const unmistakable = 10
		return slices.ContainsFunc(groupedNumber.FindAllString(text, -1), same) ||
			len(key) >= unmistakable && hasWord(lower(text), key)
	default:
		return hasWord(lower(text), key)
	}
}

const number = `(?:\+|\(|\b[A-Za-z]{2}\d\d ?(?:[A-Z]{4} ?)?|\b)\d+(?:[ ().-]{1,2}\d+)*\b`

var (
	hasScheme     = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	groupedNumber = regexp.MustCompile(number)
	wholeNumber   = regexp.MustCompile(`^` + number + `$`)
)

func ungrouped(number string) string {
	return lower(strings.NewReplacer(" ", "", "-", "", ".", "", "(", "", ")", "").Replace(number))
}

// lower leaves all but ASCII alone, since Unicode folds some look-alikes into plain letters.
func lower(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, text)
}

// hasWord reports whether word stands in text by itself, and not as a part of a longer word, address or URL.
func hasWord(text, word string) bool {
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:from], "#@"))
		rest := strings.TrimPrefix(text[from+len(word):], "'s")
		after, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, ".:?!'"))
		if !joins(before) && !joins(after) {
			return true
		}
	}
	return false
}

// joins reports whether r makes the word beside it a part of something longer.
func joins(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)) && !unspaced(r) ||
		strings.ContainsRune("@._-+/=%&", r)
}
