package place

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

const (
	// commonEndings are those that mark a host in the midst of prose or code, where "user.id" is none.
	commonEndings = `com org net edu gov info biz io co me dev app xyz top site online onion eu uk us de fr nl ru cn br`
	// fileEndings are also top-level domains, but a lone word with one is far more often a file.
	fileEndings = `md py sh rs pl pm so cc ml ps ai tf am in ac mk sc zip mov java cab pub`
)

// inProse matches, in turn: a URL, a mail address, an IBAN, a phone number with its country, and what may be a host.
var inProse = regexp.MustCompile(`([A-Za-z][A-Za-z0-9+.-]*://[^\s<>"` + "`" + `]+)` +
	`|([^\s<>,;:"'()\[\]=/]+@[\pL\pN.-]+\.\pL[\pL\pN-]+` +
	`|\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: \d{1,3})?)\b|\+\d[\d ()-]{6,}\d)` +
	`|((?:[\pL\pN-]+\.)+[\pL\pN-]+(?::\d+)?(?:[/?][^\s<>"` + "`" + `]*)?)`)

// InText finds the places that stand in prose. They are all Mentioned.
func InText(text string) (found []Place) {
	for _, match := range inProse.FindAllStringSubmatch(text, -1) {
		p, ok := Place{Kind: Recipient, Name: match[2]}, true
		switch {
		case match[1] != "":
			p, ok = Address(trimSentence(match[1]))
		case match[3] != "":
			p, ok = Address(trimSentence(match[3]))
			ok = ok && standsOut(p)
		}
		if p.Mentioned = true; ok {
			found = Add(found, p)
		}
	}
	return found
}

// trimSentence takes away the punctuation that follows an address, but no bracket that the address opened.
func trimSentence(address string) string {
	for {
		trimmed := strings.TrimRight(address, ".,;:!?'*]}")
		if strings.Count(trimmed, ")") > strings.Count(trimmed, "(") {
			trimmed = strings.TrimSuffix(trimmed, ")")
		}
		if trimmed == address {
			return address
		}
		address = trimmed
	}
}

// standsOut reports whether an address without a scheme is plainly one, even among other words.
func standsOut(p Place) bool {
	u := p.URL()
	return u != nil && (p.Kind == URL || u.Port() != "" || strings.HasPrefix(Hostname(u), "www.") ||
		among(ending(Hostname(u)), commonEndings))
}

// Address reads one word as a URL or a host, if it looks like either.
func Address(word string) (Place, bool) {
	p := anyAddress(word)
	if scheme, _, ok := strings.Cut(lower(word), "://"); ok && among(scheme, "http https ws wss ftp ssh git") {
		return p, true
	}
	u := p.URL()
	if u == nil || u.User != nil && !hasScheme.MatchString(word) {
		return Place{}, false
	}
	name := Hostname(u)
	_, notNumeric := netip.ParseAddr(name)
	_, registered := publicsuffix.PublicSuffix("x." + ending(name))
	reserved := among(ending(name), "onion test example local lan internal")
	isFile := p.Kind == Host && u.Port() == "" && !strings.HasPrefix(name, "www.") && among(ending(name), fileEndings)
	return p, notNumeric == nil || name == "localhost" ||
		strings.Contains(strings.Trim(name, "."), ".") && (registered || reserved) && !isFile
}

// anyAddress reads a word that is known to be a URL or a host.
func anyAddress(word string) Place {
	if strings.ContainsAny(word, "/?#") {
		return Place{Kind: URL, Name: word}
	}
	return Place{Kind: Host, Name: word}
}

func ending(host string) string { return host[strings.LastIndexByte(host, '.')+1:] }

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// maxPlaces is how many places are told apart. One that is never known stands for all the rest.
const maxPlaces = 200

// Add appends the places that list lacks. One that is both addressed and mentioned counts as addressed.
func Add(list []Place, more ...Place) []Place {
	for _, p := range more {
		if len(list) >= maxPlaces {
			p = Place{Kind: URL, Name: "more addresses than I can check"}
		}
		i := slices.IndexFunc(list, func(old Place) bool { return old.Kind == p.Kind && old.Name == p.Name })
		if i < 0 {
			list = append(list, p)
		} else {
			list[i].Mentioned = list[i].Mentioned && p.Mentioned
		}
	}
	return list
}
