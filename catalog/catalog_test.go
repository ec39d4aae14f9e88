package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/providers"
)

const small = `{"$schema":"x","openai":{"models":{"m":{"tool_call":true,"status":7,"reasoning_options":[],
	"cost":{"input":1,"output":2,"context_over_200k":{"input":3,"output":4}}}}},
	"groq":{"models":{"g":{"reasoning_options":[{"type":"effort","values":[null,"low"]}]}}}}`

// A mirror serves its bodies in turn; the last repeats.
type mirror struct {
	bodies []string
	calls  atomic.Int64
}

func (m *mirror) RoundTrip(*http.Request) (*http.Response, error) {
	body := m.bodies[min(int(m.calls.Add(1)), len(m.bodies))-1]
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// start runs a catalog until the test ends, and waits for its first load.
func start(t *testing.T, m *mirror, config Config) *Catalog {
	config.Client, config.Log = &http.Client{Transport: m}, slog.New(slog.DiscardHandler)
	c, done := New(config), make(chan struct{})
	go func() { c.Run(t.Context()); close(done) }()
	t.Cleanup(func() { <-done })
	<-c.settled
	return c
}

func TestTheRealCatalog(t *testing.T) {
	data, err := os.ReadFile("../../shared/data/models-dev.json")
	if err != nil {
		t.Skip("the public data is absent: ", err)
	}
	config := Config{Dir: t.TempDir(), Providers: strings.Fields(
		"anthropic openai google xai mistral deepseek groq cerebras " +
			"fireworks-ai togetherai alibaba moonshotai minimax zhipuai openrouter vercel")}
	m := &mirror{bodies: []string{string(data)}}
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	online := start(t, m, config)
	kept := heap() - before
	stat, _ := os.Stat(filepath.Join(config.Dir, snapshotName))
	if t.Logf("%d KiB in memory, %d KiB on disk", kept>>10, stat.Size()>>10); kept > 1<<20 {
		t.Errorf("%d bytes stay in memory", kept)
	}

	got, _ := online.Lookup("openai", "gpt-5.4")
	want := Model{MaxOutput: 128000, Released: "2026-03-05",
		Controls: &Controls{Efforts: []string{"none", "low", "medium", "high", "xhigh"}},
		Info: providers.Info{Name: "openai/gpt-5.4", Window: 922000,
			Tools: true, Vision: true, Reasons: true, Listed: true,
			Price: &providers.Price{Input: 2.5, Output: 15, CacheRead: 0.25, CacheWrite: 2.5,
				Tiers: []providers.Tier{{Above: 272000,
					Price: providers.Price{Input: 5, Output: 22.5, CacheRead: 0.5, CacheWrite: 5}}}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %+v", got, got.Price)
	}
	config.Offline = true
	offline := start(t, m, config)
	for _, provider := range config.Providers {
		specs := online.Models(provider)
		if len(specs) == 0 {
			t.Errorf("%s has no models", provider)
		}
		for _, s := range specs {
			saved, _ := offline.Lookup(provider, strings.TrimPrefix(s.Name, provider+"/"))
			if s.Window <= 0 || !reflect.DeepEqual(saved, s) {
				t.Errorf("%+v is %+v in the snapshot", s, saved)
			}
		}
	}
}

func TestTheSnapshotSparesADownloadAndServesNewKeys(t *testing.T) {
	m, dir := &mirror{bodies: []string{small}}, filepath.Join(t.TempDir(), "new")
	first := start(t, m, Config{Dir: dir, Providers: []string{"openai"}, Saved: []string{"groq"}})
	s, _ := first.Lookup("openai", "m")
	if s.Window != 128000 || s.Controls == nil || s.Price.Tiers[0].Above != 200000 {
		t.Errorf("got %+v", s)
	}
	if _, ok := first.Lookup("groq", "g"); ok {
		t.Error("a provider that is not set up stays in memory")
	}
	second := start(t, m, Config{Dir: dir, Providers: []string{"groq"}})
	if s, ok := second.Lookup("groq", "g"); !ok || s.Price != nil || m.calls.Load() != 1 {
		t.Errorf("got %+v after %d downloads", s, m.calls.Load())
	}
}

func TestDiskFaultsCostNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	m := &mirror{bodies: []string{small}}
	start(t, m, Config{Providers: []string{"openai"}})
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("wrote %v without a folder", files)
	}
	if err := os.WriteFile(snapshotName, []byte(small[:60]), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{snapshotName, "."} { // no folder; a broken snapshot
		if _, ok := start(t, m, Config{Dir: dir, Providers: []string{"openai"}}).Lookup("openai", "m"); !ok {
			t.Errorf("no catalog with %s", dir)
		}
	}
}

func TestRefreshing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &mirror{bodies: []string{"<html>", small, `{"error":"gone"}`, small[:len(small)-1]}}
		start(t, m, Config{Providers: []string{"openai"}, Offline: true})
		start(t, m, Config{})
		c := start(t, m, Config{Providers: []string{"openai"}})
		time.Sleep(23 * time.Hour)
		if m.calls.Load() != 2 {
			t.Errorf("%d downloads in the first day, want a failure and a success", m.calls.Load())
		}
		time.Sleep(2 * time.Hour)
		if _, ok := c.Lookup("openai", "m"); !ok || m.calls.Load() < 4 || c.Version() != 1 {
			t.Errorf("after %d downloads, a bad one has replaced the good one, or none was tried", m.calls.Load())
		}
	})
}

func TestOnlyTheFirstCallersWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, began := New(Config{}), time.Now()
		c.Wait(context.Background())
		c.Wait(context.Background())
		if time.Since(began) != patience {
			t.Errorf("waited for %v", time.Since(began))
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(small)
	f.Fuzz(func(t *testing.T, text string) {
		names := []string{"openai", "groq"}
		parsed, err := parse(strings.NewReader(text), names)
		if err != nil {
			return
		}
		snapshot, _ := json.Marshal(parsed)
		again, err := parse(bytes.NewReader(snapshot), names)
		for id, e := range parsed["openai"].Models {
			s := e.model(id)
			if err != nil || s.Window <= 0 || !reflect.DeepEqual(s.Info, again["openai"].Models[id].model(id).Info) {
				t.Errorf("%+v, %v", s, err)
			}
		}
	})
}
