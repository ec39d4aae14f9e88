package tools

import "slices"

// Wrap replaces the tool of this name, if there is one outside groups, by what wrap makes of it.
func (r Registry) Wrap(name string, wrap func(Tool) Tool) Registry {
	if i := slices.IndexFunc(r.tools, named(name)); i >= 0 {
		r.tools = slices.Clone(r.tools)
		r.tools[i] = wrap(r.tools[i])
	}
	return r
}
