package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/cmd/sayso/metrics"
)

// listen serves /healthz, /metrics, the features' routes and the platforms' webhooks until stop is called.
func (a *app) listen(b *hub.Hub, meter *metrics.Metrics, hooks webhooks) (stop func(), err error) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if err := errors.Join(b.Health(), a.store.Health()); err != nil {
			http.Error(w, a.logs.secrets.Hide(err.Error()), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	mux.Handle("GET /metrics", meter.Handler(func() (l metrics.Load, err error) {
		l.Working, l.Queued = b.Runs()
		l.Inbox, l.Outbox, l.Cards, err = a.store.Backlog()
		return l, err
	}))
	b.Route(mux)
	listener, err := net.Listen("tcp", a.HTTPAddr)
	if err != nil {
		return nil, fmt.Errorf("SAYSO_HTTP_ADDR: %w", err)
	}
	server := &http.Server{Handler: hooks.before(mux),
		ReadTimeout: 30 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 16 << 10, ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn)}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	return func() { _ = server.Close(); serving.Wait() }, nil
}

// localAddress is where this machine reaches SAYSO_HTTP_ADDR.
func localAddress(listen string) (string, error) {
	host, port, err := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port), err
}

// outsideURL is where others reach the routes, or "" if nothing listens.
func (a *app) outsideURL() string {
	local, err := localAddress(a.HTTPAddr)
	if err != nil {
		return ""
	}
	return cmp.Or(a.PublicURL, local)
}

func (p process) healthcheck(ctx context.Context) error {
	s, err := p.settings()
	if s.Untrusted != nil { // other faults are the server's business
		return usageError{err}
	}
	local, err := localAddress(s.HTTPAddr)
	if err != nil {
		return usagef("SAYSO_HTTP_ADDR must be set as it is for the server, such as 127.0.0.1:8787")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, local+"/healthz", nil)
	if err != nil {
		return err
	}
	direct := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := direct.Do(request)
	if err != nil {
		return fmt.Errorf("no server answers at SAYSO_HTTP_ADDR: %w", err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	if response.StatusCode != http.StatusOK {
		return errors.New("unhealthy: " + strings.TrimSpace(string(body)))
	}
	_, err = p.stdout.Write(body)
	return err
}
