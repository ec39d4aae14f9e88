package agent

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
)

// sources knows who wrote what a run has read. A sub-agent counts as having read all that its parent has.
type sources struct {
	conv   *conversation
	parent *conversation // nil unless conv is a sub-agent's
	// mentions is as in Config.
	mentions func(text, url string) bool
}

// hasOutside reports whether the run has read what others wrote.
func (s sources) hasOutside() bool {
	return s.conv.memo().Outside || s.parent != nil && s.parent.memo().Outside
}

// quoted reports whether a person or a page wrote url, rather than a model.
func (s sources) quoted(url string) bool {
	return s.quotedIn(s.conv, url) || s.parent != nil && s.quotedIn(s.parent, url)
}

// quotedIn searches one conversation. A sub-agent's brief and answer are
// a model's words, and so is a result's echo of its arguments.
func (s sources) quotedIn(conv *conversation, url string) bool {
	// Mentions lets the scheme, the fragment and a final slash differ, so an echo may lack them too.
	core, _, _ := strings.Cut(url, "#")
	core = strings.TrimSuffix(strings.TrimPrefix(core, "https://"), "/")
	// This holds the ids of the calls whose results may repeat a model's words.
	echoes := map[string]bool{}
	for _, e := range conv.log.Entries {
		byUser := e.Kind == journal.User && !conv.child
		byPage := e.Kind == journal.Finished && e.Outside && !echoes[e.Call]
		switch {
		case e.Kind == journal.Assistant:
			for _, call := range e.Reply.Calls {
				echoes[call.ID] = call.Name == owntools.Spawn || call.Name == owntools.Retrieve ||
					strings.Contains(decoded(call.Arguments), core)
			}
		case byUser, byPage:
			if s.mentions(window.Text(e, conv.blob), url) {
				return true
			}
		}
	}
	return false
}

// decoded gives arguments without JSON's escapes.
func decoded(arguments string) string {
	var value any
	_ = json.Unmarshal([]byte(arguments), &value)
	return fmt.Sprint(value)
}
