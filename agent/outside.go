package agent

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sayso/sayso/agent/journal"
)

// readOutside reports whether the conversation, or that of its parent, holds what others wrote.
func (r *run) readOutside() bool {
	return r.memo().Outside || r.parent != nil && r.parent.readOutside()
}

// quoted reports whether a person or a page wrote url, rather than a model. A
// sub-agent's task and answer are a model's words, and so is a result's echo of its arguments.
func (r *run) quoted(url string) bool {
	// Mentions lets the scheme, the fragment and a final slash differ, so an echo may lack them too.
	core, _, _ := strings.Cut(url, "#")
	core = strings.TrimSuffix(strings.TrimPrefix(core, "https://"), "/")
	echoes := map[string]bool{} // the ids of the calls whose results may repeat a model's words
	for _, e := range r.log.Entries {
		byUser := e.Kind == journal.User && r.parent == nil
		byPage := e.Kind == journal.Finished && e.Outside && !echoes[e.Call]
		switch {
		case e.Kind == journal.Assistant:
			for _, call := range e.Reply.Calls {
				echoes[call.ID] = call.Name == spawnName || call.Name == retrieveName || strings.Contains(decoded(call.Arguments), core)
			}
		case byUser, byPage:
			if r.cfg.Mentions(r.text(e), url) {
				return true
			}
		}
	}
	return r.parent != nil && r.parent.quoted(url)
}

// decoded gives arguments without JSON's escapes.
func decoded(arguments string) string {
	var value any
	_ = json.Unmarshal([]byte(arguments), &value)
	return fmt.Sprint(value)
}
