package dotenv

import "slices"

// Names lists the variables to which text gives a value, or tries to in a line that is wrong.
// It expands nothing, so the answer is the same in every environment.
func Names(text string) (names []string) {
	for _, st := range statements(splitLines(text)) {
		empty := st.err == nil && slices.Contains([]string{"", `""`, "''"}, st.raw)
		if st.name != "" && !empty {
			names = append(names, st.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
