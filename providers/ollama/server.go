// Package ollama speaks Ollama's native protocol through ollama/api, and asks
// the server what its models can do.
// Programs open its models through package directory.
package ollama

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

const (
	// defaultWindow is enough for an agent's work and fits an ordinary graphics card.
	defaultWindow = 32_768
	// mostStreams bounds memory: the library takes 8 MB for each reply that has begun.
	mostStreams = 8
)

// A Server is one Ollama.
type Server struct {
	endpoint *wire.Endpoint
	client   *api.Client
	window   int
}

// NewServer returns the server at e. Window is the num_ctx to ask for, or zero
// for the model's own setting and else 32,768.
func NewServer(e *wire.Endpoint, window int) *Server {
	// The library is not told the address: for ollama.com it would want a key file.
	through := &transport{endpoint: e, streams: make(chan struct{}, mostStreams)}
	client := api.NewClient(&url.URL{Path: "/"}, &http.Client{Transport: through})
	return &Server{endpoint: e, window: window, client: client}
}

// transport sends the library's requests through the endpoint, which keeps
// the status and headers of a failure.
type transport struct {
	endpoint *wire.Endpoint
	streams  chan struct{}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	out := req.Clone(req.Context())
	var err error
	if out.URL, err = url.Parse(t.endpoint.URL + req.URL.Path); err != nil {
		return nil, err
	}
	resp, err := t.endpoint.Do(out)
	if err != nil || req.URL.Path != "/api/chat" {
		return resp, err
	}
	select {
	case t.streams <- struct{}{}:
		resp.Body = stream{resp.Body, sync.OnceFunc(func() { <-t.streams })}
		return resp, nil
	case <-req.Context().Done():
		resp.Body.Close()
		return nil, req.Context().Err()
	}
}

type stream struct {
	io.ReadCloser
	release func()
}

func (s stream) Close() error {
	s.release()
	return s.ReadCloser.Close()
}

// Describe asks the server about a model.
func (s *Server) Describe(ctx context.Context, id string) (wire.Spec, error) {
	shown, err := s.client.Show(ctx, &api.ShowRequest{Model: id})
	if err != nil {
		failure := s.endpoint.Broken(err)
		if failure.Kind == providers.NotFound && strings.Contains(failure.Message, "not found") {
			failure.Message += "; get it with: ollama pull " + id
		}
		return wire.Spec{}, failure
	}
	can := func(c model.Capability) bool { return slices.Contains(shown.Capabilities, c) }
	if len(shown.Capabilities) > 0 && !can(model.CapabilityCompletion) {
		return wire.Spec{}, s.endpoint.Fail(providers.BadRequest, id+" is not a chat model")
	}
	spec := wire.Spec{Template: shown.Template, ServerParses: can(model.CapabilityThinking), Info: providers.Info{
		Name: s.endpoint.Name + "/" + id, Window: s.windowOf(shown), Listed: true,
		// Older servers list no capabilities.
		Tools: can(model.CapabilityTools) ||
			len(shown.Capabilities) == 0 && strings.Contains(shown.Template, ".Tools"),
		Vision: can(model.CapabilityVision), Reasons: can(model.CapabilityThinking),
	}}
	spec.Relayed = shown.RemoteHost != "" || strings.HasSuffix(id, ":cloud") || strings.HasSuffix(id, "-cloud")
	if shown.Thinking != nil {
		spec.Controls = controls(shown.Thinking.Values)
	} else if spec.Is("gpt-oss") || shown.Details.Family == "gptoss" {
		spec.Controls = &table.Controls{Efforts: []string{"low", "medium", "high"}}
	}
	return spec, nil
}

func controls(values []any) *table.Controls {
	var c table.Controls
	for _, v := range values {
		if effort, ok := v.(string); ok {
			c.Efforts = append(c.Efforts, effort)
		}
		c.Toggle = c.Toggle || v == false
	}
	return &c
}

// windowOf is the num_ctx of every request, and so the model's real window.
// The length that the model was trained for only caps it.
func (s *Server) windowOf(shown *api.ShowResponse) int {
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	length, _ := shown.ModelInfo[architecture+".context_length"].(float64)
	trained := max(cmp.Or(int(length), shown.Details.ContextLength), 0)
	if shown.RemoteHost != "" && trained > 0 {
		return trained // a hosted model takes no memory here
	}
	var own int
	for line := range strings.Lines(shown.Parameters) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[0] == "num_ctx" {
			own, _ = strconv.Atoi(fields[1])
		}
	}
	window := cmp.Or(s.window, max(own, 0), defaultWindow)
	return min(window, cmp.Or(trained, window))
}

// List returns the server's chat models, and the one best suited as a default:
// the largest with tools, a local one before a hosted one. That is "" if none has tools.
func (s *Server) List(ctx context.Context) (specs []wire.Spec, best string, err error) {
	list, err := s.client.List(ctx)
	if err != nil {
		return nil, "", s.endpoint.Broken(err)
	}
	// A hosted model's size is that of its few lines of description.
	slices.SortFunc(list.Models, func(a, b api.ListModelResponse) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.Name, b.Name))
	})
	for _, m := range list.Models {
		spec, err := s.Describe(ctx, m.Name)
		if failure, ok := errors.AsType[*providers.Error](err); ok {
			if ctx.Err() != nil {
				return nil, "", failure
			}
			continue // one broken model must not hide the others
		}
		spec.Released = m.ModifiedAt.UTC().Format(time.DateTime)
		specs = append(specs, spec)
		if best == "" && spec.Tools {
			best = spec.Name
		}
	}
	return specs, best, nil
}
