package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/setting"
)

// A roster is every setting that Sayso has.
type roster []setting.Setting

func (r roster) find(name string) (setting.Setting, bool) {
	i := slices.IndexFunc(r, func(d setting.Setting) bool { return d.Name == name })
	if i < 0 {
		return setting.Setting{}, false
	}
	return r[i], true
}

// nearlySpelt lists the settings that name is, or is a slip for. Only names that start as Sayso's own
// or a platform's do are taken for slips, since any other may well be some other program's.
func (r roster) nearlySpelt(name string) (meant []string) {
	name = strings.ToUpper(name)
	family, _, _ := strings.Cut(name, "_")
	ofPlatform := func(d setting.Setting) bool {
		return d.Secrecy == setting.BotToken && strings.HasPrefix(d.Name, family+"_")
	}
	if family != "SAYSO" && !slices.ContainsFunc(r, ofPlatform) {
		return nil
	}
	for _, d := range r {
		if oneSlipApart(name, d.Name) {
			meant = append(meant, d.Name)
		}
	}
	return meant
}

// oneSlipApart allows one letter added, dropped or changed, or two swapped.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}

// parse fills in every declared field, and returns an error for each bad setting, which keeps its default.
func (s *Settings) parse(all roster) (problems []error) {
	for _, d := range all {
		err := d.Read(s.variables[d.Name])
		if err == nil && d.Needed != "" && s.Getenv(d.Name) != "" && s.Getenv(d.Needed) == "" {
			err = fmt.Errorf("%s needs %s, %s", d.Name, d.Needed, d.Why)
		}
		problems = append(problems, err)
	}
	return append(problems, s.slips(all)...)
}

// slips reports each variable that nearly spells an unset setting.
// A slip in the name of a limit would otherwise lift that limit in silence.
func (s Settings) slips(all roster) (problems []error) {
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		if _, known := all.find(name); known {
			continue
		}
		unset := slices.DeleteFunc(all.nearlySpelt(name), func(meant string) bool { return s.variables[meant] != "" })
		if len(unset) > 0 {
			problems = append(problems, fmt.Errorf("%s is not a setting; did you mean %s?", name, slices.Min(unset)))
		}
	}
	return problems
}
