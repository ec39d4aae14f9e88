// Package directory turns settings into models. It knows which providers are
// set up, what their models can do, and which adapter speaks to each.
package directory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/sayso/sayso/catalog"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
	"github.com/sayso/sayso/providers/ollama"
)

const (
	longestName   = 256
	mostRedirects = 5
	// listTime is how long a listing of models, or a local server's word on one, may take.
	listTime = 10 * time.Second
)

// Config is what a Directory needs from its program.
type Config struct {
	Getenv func(string) string
	// Client's Timeout is ignored, since every call has limits of its own.
	Client *http.Client
	Log    *slog.Logger
	// CatalogURL is that of api.json, or "" for models.dev.
	CatalogURL string
	// Offline never downloads the catalog.
	Offline bool
	// SnapshotDir holds the catalog's snapshot. With "", nothing is read or written.
	SnapshotDir string
	// ReadOnly reads a snapshot that is there, and writes none.
	ReadOnly bool
	// ProvidersFile is the JSON file of further endpoints. It need not exist.
	ProvidersFile string
}

// A Directory is safe for concurrent use.
type Directory struct {
	sites   []*site // in the table's order, then those of the providers file
	secrets []string
	catalog *catalog.Catalog
	log     *slog.Logger

	mu     sync.Mutex
	opened map[string]*lookup
}

// A site is a provider's endpoint.
type site struct {
	wire.Endpoint
	set bool // its key or its address is set
	// priced says that the providers file gives one of its models a price above nothing.
	priced bool
	// chatFirst tries chat completions before Responses: the server may be any
	// compatible one, or a proxy in front of OpenAI itself.
	chatFirst bool
	ollama    *ollama.Server // for that protocol
	// models is what the providers file says. It is nil for a row of the table.
	models map[string]modelEntry
}

// hosted reports whether the catalog may know the site's models.
func (at *site) hosted() bool { return !at.Local && at.models == nil }

func (at *site) hasCredentials() bool { return at.Key != "" || len(at.Header) > 0 }

// New reads the providers' settings and reports all bad ones, beside a
// Directory that works with the rest. It reads the providers file, and
// calls no server.
func New(config Config) (*Directory, error) {
	client := *cmp.Or(config.Client, http.DefaultClient)
	client.Timeout = 0
	catalogClient := client
	client.CheckRedirect = stayOnHost

	s := settings{getenv: config.Getenv}
	d := &Directory{opened: map[string]*lookup{}, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler))}
	for _, p := range table.Rows() {
		d.sites = append(d.sites, s.site(p))
	}
	d.sites = append(d.sites, s.namedSites(config.ProvidersFile)...)
	var hosted []string
	window := s.window()
	for _, at := range d.sites {
		at.Client = &client
		if at.Protocol == table.OllamaChat {
			at.ollama = ollama.NewServer(&at.Endpoint, window)
		}
		if at.set && at.hosted() {
			hosted = append(hosted, at.Name)
		}
	}
	d.secrets = s.secrets
	d.catalog = catalog.New(catalog.Config{Client: &catalogClient, Log: d.log,
		URL: config.CatalogURL, Offline: config.Offline, Dir: config.SnapshotDir, ReadOnly: config.ReadOnly,
		Providers: hosted, Saved: ProviderNames()})
	return d, errors.Join(s.faults...)
}

// stayOnHost keeps a redirect from taking a key or a conversation elsewhere.
func stayOnHost(req *http.Request, via []*http.Request) error {
	from := via[0].URL
	elsewhere := req.URL.Host != from.Host || req.URL.Scheme != from.Scheme && req.URL.Scheme != "https"
	if len(via) > mostRedirects || elsewhere {
		return http.ErrUseLastResponse
	}
	return nil
}

// Run loads the catalog and keeps it fresh. It returns when ctx ends.
func (d *Directory) Run(ctx context.Context) {
	d.catalog.Run(ctx)
	<-ctx.Done()
}

// Secrets lists the values of all keys, tokens and secret headers.
func (d *Directory) Secrets() []string { return slices.Clone(d.secrets) }

// Providers lists those that are set up. Ollama counts too if it answers at its default
// address. The default address of llama.cpp is not tried, as any program may listen there.
func (d *Directory) Providers(ctx context.Context) (names []string) {
	for _, at := range d.sites {
		if at.set || at.Protocol == table.OllamaChat && running(ctx, at) != nil {
			names = append(names, at.Name)
		}
	}
	return names
}

// Check reports, without I/O, whether name is provider/model and the provider is set up.
func (d *Directory) Check(name string) error {
	_, _, err := d.find(name)
	return err
}

func (d *Directory) find(name string) (at *site, id string, err error) {
	provider, id, _ := strings.Cut(name, "/")
	if provider == "" || strings.TrimSpace(id) == "" ||
		len(name) > longestName || strings.ContainsFunc(name, unicode.IsControl) {
		return nil, "", fmt.Errorf("%q is not of the form provider/model, such as ollama/qwen3", clip.Line(name, 80))
	}
	at, err = d.site(provider)
	return at, id, err
}

func (d *Directory) site(provider string) (*site, error) {
	i := slices.IndexFunc(d.sites, func(at *site) bool { return at.Name == provider })
	if i < 0 {
		var names []string
		for _, at := range d.sites {
			names = append(names, at.Name)
		}
		return nil, fmt.Errorf("%q is not a provider; they are %s", clip.Line(provider, 80), strings.Join(names, ", "))
	}
	if at := d.sites[i]; !at.set && !at.Local {
		return nil, fmt.Errorf("%s is not set up: set %s", provider, at.KeyVariable)
	}
	return d.sites[i], nil
}

// Models lists a provider's chat models, newest first.
func (d *Directory) Models(ctx context.Context, provider string) ([]providers.Info, error) {
	at, err := d.site(provider)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	var specs []wire.Spec
	switch {
	case len(at.models) > 0: // a server's own listing may name hundreds that are not deployed
		return d.listedInFile(ctx, at), nil
	case at.Protocol == table.OllamaChat:
		specs, _, err = at.ollama.List(ctx)
	case at.Local:
		specs, err = listLlama(ctx, locate(ctx, at))
	case !at.hosted():
		specs, err = list(ctx, &at.Endpoint)
	default:
		specs, err = d.hostedModels(ctx, at)
	}
	var models []providers.Info
	for _, s := range newestChatModels(specs) {
		models = append(models, at.complete(s).Info)
	}
	return models, err
}

// listedInFile returns the models that the providers file names. A server that is down delays it once, not for each.
func (d *Directory) listedInFile(ctx context.Context, at *site) (models []providers.Info) {
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	for _, id := range slices.Sorted(maps.Keys(at.models)) {
		_, info, err := d.Open(ctx, at.Name+"/"+id)
		if err != nil {
			info = at.complete(guess(at.Name + "/" + id)).Info
		}
		models = append(models, info)
	}
	return models
}

// hostedModels trusts the catalog for the provider's own address. At any other, only the server knows what it has.
func (d *Directory) hostedModels(ctx context.Context, at *site) ([]wire.Spec, error) {
	d.catalog.Wait(ctx)
	known := d.known(at)
	if len(known) > 0 && !at.Moved {
		return known, nil
	}
	listed, err := list(ctx, &at.Endpoint)
	if wire.Unserved(err) && len(known) > 0 {
		return known, nil // a proxy with no listing
	}
	for i, s := range listed {
		if better, ok := d.catalog.Lookup(at.Name, s.ID()); ok {
			listed[i] = catalogued(better)
		}
	}
	return listed, err
}

// known lists the catalog's current models of a provider.
func (d *Directory) known(at *site) (specs []wire.Spec) {
	for _, m := range d.catalog.Models(at.Name) {
		specs = append(specs, catalogued(m))
	}
	return specs
}

func catalogued(m catalog.Model) wire.Spec {
	controls := (*table.Controls)(m.Controls)
	return wire.Spec{Info: m.Info, MaxOutput: m.MaxOutput, Controls: controls, Released: m.Released}
}

// newestChatModels sorts models from the newest, and drops those whose names show that they
// do not chat. Sources give embedding models the same fields as chat models.
func newestChatModels(specs []wire.Spec) []wire.Spec {
	specs = slices.DeleteFunc(specs, func(s wire.Spec) bool {
		return s.Is("embed", "rerank", "whisper", "transcribe", "-tts", "tts-",
			"dall-e", "-image", "moderation", "-realtime", "prompt-guard")
	})
	slices.SortFunc(specs, func(a, b wire.Spec) int {
		return cmp.Or(cmp.Compare(b.Released, a.Released), cmp.Compare(a.Name, b.Name))
	})
	return specs
}

func named(name string) func(wire.Spec) bool {
	return func(s wire.Spec) bool { return s.Name == name }
}
