package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/sayso/sayso/cmd/sayso/metrics"
)

func (p process) serve(ctx context.Context) error {
	a, err := p.load(textLog(slog.LevelDebug))
	if !a.hasPlatform() && err == nil {
		err = fmt.Errorf("%s must be set; run `sayso init`, or try `sayso chat`, which needs no token",
			a.platforms.tokenNames())
	}
	if err := a.refuse(err, a.checkModels(ctx)); err != nil {
		return err
	}
	stop, err := a.open(ctx, "serve")
	if err != nil {
		return err
	}
	defer stop()

	links, hooks := a.connectPlatforms()
	meter := metrics.New()
	a.routesURL = a.outsideURL()
	b, err := a.openHub(ctx, meter, links...)
	if err != nil {
		return err
	}
	defer b.Close()
	if a.HTTPAddr != "" {
		stopHTTP, err := a.listen(b, meter, hooks)
		if err != nil {
			return err
		}
		defer stopHTTP()
	}
	a.log.Info("serving", "model", a.models.Model, "policy", a.Policy, "data", a.DataDir)
	return b.Run(ctx)
}
