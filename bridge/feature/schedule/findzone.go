package schedule

import (
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// findZone takes an IANA name in any case, just its city, or a common name of the zone.
// It returns nil for anything else.
func findZone(name string) *time.Location {
	plain := strings.ToLower(strings.Join(strings.Fields(withoutAccents(name)), "_"))
	titled := titleCase(plain)
	candidates := []string{name, titled, strings.ToUpper(name)}
	if alias, ok := zoneAliases()[plain]; ok {
		candidates = []string{alias}
	}
	regions := []string{"Europe", "America", "Asia", "Africa", "Australia", "Pacific", "Atlantic", "Indian"}
	for _, region := range regions {
		candidates = append(candidates, region+"/"+titled)
	}
	for _, candidate := range candidates {
		if zone, err := time.LoadLocation(candidate); err == nil && zone != time.Local {
			return zone
		}
	}
	return nil
}

// zoneAliases holds well-known cities that give their name to no zone, and abbreviations. The IANA
// list has EST and MST too, but without daylight saving, which those who type them expect to get.
// CST, IST and BST are left out, since each stands for several zones.
func zoneAliases() map[string]string {
	aliases := map[string]string{}
	for zone, names := range map[string]string{
		"America/New_York":    "et est edt eastern nyc washington boston miami atlanta",
		"America/Chicago":     "ct cdt central houston dallas austin",
		"America/Denver":      "mt mst mdt mountain",
		"America/Los_Angeles": "pt pst pdt pacific san_francisco seattle",
		"America/Toronto":     "ottawa",
		"America/Sao_Paulo":   "brasilia rio_de_janeiro",
		"CET":                 "cest mez mesz",
		"Europe/Berlin":       "munich hamburg frankfurt",
		"Europe/Zurich":       "bern geneva",
		"Europe/Istanbul":     "ankara",
		"Africa/Johannesburg": "cape_town pretoria",
		"Africa/Lagos":        "abuja",
		"Asia/Dubai":          "abu_dhabi",
		"Asia/Karachi":        "islamabad",
		"Asia/Kolkata":        "india delhi new_delhi mumbai bangalore bengaluru",
		"Asia/Ho_Chi_Minh":    "hanoi",
		"Asia/Shanghai":       "china beijing shenzhen",
		"Pacific/Auckland":    "wellington",
	} {
		for name := range strings.FieldsSeq(names) {
			aliases[name] = zone
		}
	}
	return aliases
}

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// titleCase capitalises a name as the IANA list does, as in America/New_York.
func titleCase(name string) string {
	letters := []rune(name)
	for i, letter := range letters {
		if i == 0 || strings.ContainsRune("/_-", letters[i-1]) {
			letters[i] = unicode.ToUpper(letter)
		}
	}
	return string(letters)
}
