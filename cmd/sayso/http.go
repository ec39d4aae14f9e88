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
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/metrics"
	"github.com/sayso/sayso/internal/settings"
)

// listen serves /healthz, /metrics and Telegram's webhook until stop is called.
func (a *app) listen(b *bridge.Bridge, meter *metrics.Metrics, webhook http.Handler) (stop func(), err error) {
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
	if hook, err := url.Parse(a.Telegram.WebhookURL); err == nil && a.Telegram.WebhookURL != "" {
		mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != cmp.Or(hook.Path, "/") {
				http.NotFound(w, r)
				return
			}
			webhook.ServeHTTP(w, r)
		})
	}
	listener, err := net.Listen("tcp", a.HTTPAddr)
	if err != nil {
		return nil, fmt.Errorf("SAYSO_HTTP_ADDR: %w", err)
	}
	server := &http.Server{Handler: mux, ReadTimeout: 30 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 16 << 10, ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn)}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	return func() { _ = server.Close(); serving.Wait() }, nil
}

func (p process) healthcheck(ctx context.Context) error {
	s, _ := settings.Load(p.environ, dotEnv) // other settings are the server's business
	host, port, err := net.SplitHostPort(s.HTTPAddr)
	if err != nil {
		return usagef("SAYSO_HTTP_ADDR must be set as it is for the server, such as 127.0.0.1:8787")
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/healthz", nil)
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
