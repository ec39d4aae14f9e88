// Package catalog knows the windows, prices and abilities of hosted models. It
// reads them from models.dev or a mirror, and keeps a snapshot on disk.
package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
)

const (
	defaultURL   = "https://models.dev/api.json"
	snapshotName = "models-dev.json"

	freshFor     = 24 * time.Hour
	downloadTime = 2 * time.Minute
	firstPause   = 30 * time.Second
	longestPause = time.Hour
	// patience is how long, once in the life of a Catalog, callers wait for the first load.
	patience = 1500 * time.Millisecond
)

// Config says where the catalog comes from.
type Config struct {
	Client *http.Client
	Log    *slog.Logger
	URL    string // of api.json; "" for models.dev
	// Offline reads only the snapshot.
	Offline bool
	// Dir holds the snapshot. With "", none is read or written.
	Dir string
	// ReadOnly writes none either.
	ReadOnly bool
	// Providers are those to keep in memory. With none, the catalog does nothing.
	Providers []string
	// Saved are more providers for the snapshot, since their keys may be set later.
	Saved []string
}

// A Model is what the catalog says of one model.
type Model struct {
	providers.Info
	MaxOutput int       // tokens that a reply may hold; zero when unknown
	Controls  *Controls // nil when unknown
	Released  string    // such as 2026-04-23
}

// Controls are the ways to steer a model's reasoning. The zero value has none.
type Controls struct {
	Efforts []string // the named efforts that it takes
	Toggle  bool     // it can be switched on and off
	Budget  bool     // it takes a number of tokens
}

// A Catalog is safe for concurrent use. It is empty until Run has loaded it.
type Catalog struct {
	config   Config
	current  atomic.Pointer[file]
	loads    atomic.Int64
	settled  chan struct{} // closed when the first load has ended, well or not
	deadline func() time.Time
}

// New does no I/O.
func New(config Config) *Catalog {
	c := &Catalog{config: config, settled: make(chan struct{})}
	c.deadline = sync.OnceValue(func() time.Time { return time.Now().Add(patience) })
	c.current.Store(&file{})
	return c
}

// Run loads the snapshot, and downloads the catalog whenever it is a day old,
// until ctx ends. It returns early if there is nothing more to do.
func (c *Catalog) Run(ctx context.Context) {
	settle := sync.OnceFunc(func() { close(c.settled) })
	defer settle()
	if len(c.config.Providers) == 0 {
		return
	}
	var pause time.Duration
	saved, err := c.readSnapshot()
	switch {
	case err == nil:
		settle()
		pause = min(time.Until(saved.Add(freshFor)), freshFor)
	case c.config.Offline || !errors.Is(err, fs.ErrNotExist):
		c.config.Log.Warn("the model catalog has no snapshot to read", "error", err)
	}
	for failures := 0; !c.config.Offline && wait.Sleep(ctx, pause) == nil; settle() {
		if err := c.download(ctx); err == nil {
			failures, pause = 0, freshFor
		} else if ctx.Err() == nil {
			failures++
			pause = wait.Backoff(failures, firstPause, longestPause)
			c.config.Log.Warn("cannot download the model catalog; "+
				"check SAYSO_MODELS_DEV_URL, or set SAYSO_OFFLINE=true",
				"error", err)
		}
	}
}

// Prime loads the catalog for a caller that comes before Run: from the
// snapshot, or else by a download that may take 1.5 s.
func (c *Catalog) Prime(ctx context.Context) {
	if c.Version() > 0 || len(c.config.Providers) == 0 {
		return
	}
	if _, err := c.readSnapshot(); err != nil && !c.config.Offline {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_ = c.download(ctx) // Run tries again, and reports a failure
	}
}

// Version changes whenever the catalog does.
func (c *Catalog) Version() int64 { return c.loads.Load() }

// Lookup returns one model of a provider.
func (c *Catalog) Lookup(provider, id string) (Model, bool) {
	e, ok := (*c.current.Load())[provider].Models[id]
	if !ok {
		return Model{}, false
	}
	return e.model(provider + "/" + id), true
}

// Models returns those of a provider's models that take and give text and are not deprecated, in no order.
func (c *Catalog) Models(provider string) (models []Model) {
	for id, e := range (*c.current.Load())[provider].Models {
		if e.chats() {
			models = append(models, e.model(provider+"/"+id))
		}
	}
	return models
}

// Wait gives the first load a moment to end. Only those who come within 1.5 s
// of the first caller ever wait.
func (c *Catalog) Wait(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, c.deadline())
	defer cancel()
	select {
	case <-c.settled:
	case <-ctx.Done():
	}
}

func (c *Catalog) publish(f file) {
	maps.DeleteFunc(f, func(name string, _ listing) bool { return !slices.Contains(c.config.Providers, name) })
	c.current.Store(&f)
	c.loads.Add(1)
}

func (c *Catalog) download(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	var resp *http.Response
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, cmp.Or(c.config.URL, defaultURL), nil)
	if err == nil {
		resp, err = c.config.Client.Do(req)
	}
	if err != nil {
		return secret.WithoutURL(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %d", resp.StatusCode)
	}
	f, err := parse(resp.Body, slices.Concat(c.config.Providers, c.config.Saved))
	if err != nil {
		return err
	}
	if len(f) == 0 {
		return errors.New("it lists no known provider")
	}
	if err := c.writeSnapshot(f); err != nil {
		c.config.Log.Warn("cannot save the model catalog", "error", err)
	}
	c.publish(f)
	return nil
}

func (c *Catalog) readSnapshot() (saved time.Time, err error) {
	if c.config.Dir == "" {
		return saved, fs.ErrNotExist
	}
	snapshot, err := os.Open(filepath.Join(c.config.Dir, snapshotName))
	if err != nil {
		return saved, err
	}
	defer snapshot.Close()
	stat, err := snapshot.Stat()
	if err != nil {
		return saved, err
	}
	f, err := parse(snapshot, c.config.Providers)
	if err != nil {
		return saved, fmt.Errorf("%s: %w", snapshot.Name(), err)
	}
	c.publish(f)
	return stat.ModTime(), nil
}

// writeSnapshot replaces the file in one step, since another Sayso may be reading it.
func (c *Catalog) writeSnapshot(f file) error {
	if c.config.Dir == "" || c.config.ReadOnly {
		return nil
	}
	if err := os.MkdirAll(c.config.Dir, 0o700); err != nil {
		return err
	}
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return textfile.Save(filepath.Join(c.config.Dir, snapshotName), data)
}
