package directory

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// detectTime is how long a server on this machine has to show that it is there.
const detectTime = 500 * time.Millisecond

// running returns the endpoint at which a local server answers, or nil. Other
// programs use these ports too, so the answer must be the server's own.
func running(ctx context.Context, at *site) *wire.Endpoint {
	for _, address := range []string{at.URL, at.OtherURL} {
		e := at.Endpoint
		e.URL = address
		if address != "" && answers(ctx, &e) {
			return &e
		}
	}
	return nil
}

func answers(ctx context.Context, e *wire.Endpoint) bool {
	ctx, cancel := context.WithTimeout(ctx, detectTime)
	defer cancel()
	if e.Protocol == table.OllamaChat {
		var reply struct{ Version string }
		return wire.Get(ctx, e, e.URL+"/api/version", &reply) == nil && reply.Version != ""
	}
	var p props
	return wire.Get(ctx, e, propsURL(e), &p) == nil && (p.Settings.Window > 0 || p.Build != "")
}

// locate picks between a server's two default addresses.
func locate(ctx context.Context, at *site) *wire.Endpoint {
	if at.OtherURL == "" {
		return &at.Endpoint
	}
	return cmp.Or(running(ctx, at), &at.Endpoint)
}

// props is what llama.cpp says of its model.
type props struct {
	Settings struct {
		Window int `json:"n_ctx"`
	} `json:"default_generation_settings"`
	Build    string `json:"build_info"`
	Template string `json:"chat_template"`
	Caps     struct {
		Tools   *bool    `json:"supports_tool_calls"`
		Efforts []string `json:"reasoning_effort_levels"`
	} `json:"chat_template_caps"`
	Modalities struct{ Vision bool }
}

func propsURL(e *wire.Endpoint) string { return strings.TrimSuffix(e.URL, "/v1") + "/props" }

// describeLlama reads /props. A server with one model ignores the id; one with
// several loads the model first, if load is set.
func describeLlama(ctx context.Context, e *wire.Endpoint, id string, load bool) (wire.Spec, error) {
	s := guess(e.Name + "/" + id)
	var p props
	query := url.Values{"model": {id}, "autoload": {strconv.FormatBool(load)}}
	if err := wire.Get(ctx, e, propsURL(e)+"?"+query.Encode(), &p); err != nil || p.Settings.Window <= 0 {
		if wire.Unserved(err) {
			err = nil // a compatible server that is not llama.cpp
		}
		return s, err
	}
	has := func(word string) bool { return strings.Contains(p.Template, word) }
	s.Listed, s.Window, s.Template, s.Vision = true, p.Settings.Window, p.Template, p.Modalities.Vision
	s.Tools = *cmp.Or(p.Caps.Tools, new(true))
	s.Controls = &table.Controls{Efforts: p.Caps.Efforts, Toggle: has("enable_thinking")}
	if len(p.Caps.Efforts) == 0 && has("reasoning_effort") {
		s.Controls.Efforts = []string{"low", "medium", "high"}
	}
	s.Reasons = s.Controls.Toggle || len(s.Controls.Efforts) > 0 || has("think>") || has("[THINK]")
	return s, nil
}

func listLlama(ctx context.Context, e *wire.Endpoint) ([]wire.Spec, error) {
	specs, err := list(ctx, e)
	for i, s := range specs {
		if described, _ := describeLlama(ctx, e, s.ID(), false); described.Listed {
			specs[i] = described
		}
	}
	return specs, err
}

// describeStudio adds what LM Studio's own listing says, which its compatible one leaves out.
func describeStudio(ctx context.Context, e *wire.Endpoint, s wire.Spec) wire.Spec {
	var page struct {
		Data []struct {
			ID, Type string
			Loaded   int `json:"loaded_context_length"`
			Largest  int `json:"max_context_length"`
		}
	}
	_ = wire.Get(ctx, e, strings.TrimSuffix(e.URL, "/v1")+"/api/v0/models", &page) // another server has no such page
	for _, m := range page.Data {
		if m.ID == s.ID() {
			s.Window, s.Vision = cmp.Or(max(m.Loaded, 0), max(m.Largest, 0), s.Window), s.Vision || m.Type == "vlm"
		}
	}
	return s
}

// describeServed asks a compatible server that has listed a model without its
// window. Each kind of server tells that in a place of its own.
func describeServed(ctx context.Context, e *wire.Endpoint, s wire.Spec) wire.Spec {
	s = describeStudio(ctx, e, s)
	if s.Window != providers.GuessedWindow {
		return s
	}
	if described, _ := describeLlama(ctx, e, s.ID(), false); described.Listed {
		return described
	}
	return s
}
