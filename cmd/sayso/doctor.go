package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/sayso/sayso/cmd/sayso/metrics"
	"github.com/sayso/sayso/internal/doctor"
)

// newReport returns a report that prints to out.
func (a *app) newReport(out io.Writer) *doctor.Report { return doctor.NewReport(out, a.logs.secrets) }

// reportFiles says where the settings came from.
func (a *app) reportFiles(r *doctor.Report) {
	r.Check("Settings files", nil, cmp.Or(strings.Join(a.Files, ", "), "none, so only the environment counts"))
}

func (p process) doctor(ctx context.Context) error {
	a, err := p.load(noLog)
	r := a.newReport(p.stdout)
	if a.Untrusted != nil {
		r.Check("Settings files", err, "")
		return errReported
	}
	a.reportFiles(r)
	r.Check("Settings", errors.Join(err, a.checkModels(ctx)), "all are valid")
	stop, err := a.openForDoctor(ctx, r)
	if err != nil {
		return err
	}
	defer stop()
	if a.Workspace != "" {
		r.Check("SAYSO_WORKSPACE", os.MkdirAll(a.Workspace, 0o700), a.Workspace)
	}
	a.checkPlatforms(ctx, r)
	a.models.Doctor(ctx, r)
	if wired, err := a.openHub(ctx, metrics.New()); err != nil {
		r.Check("Tools", err, "")
	} else {
		defer wired.Close()
		wired.Doctor(ctx, r)
	}
	if r.Faulty() {
		return errReported
	}
	return nil
}

// openForDoctor opens the data folder, and says how that went. If it cannot, the other checks get a store in memory.
func (a *app) openForDoctor(ctx context.Context, r *doctor.Report) (stop func(), err error) {
	switch stop, err = a.open(ctx, ""); {
	case err != nil:
		r.Check("SAYSO_DATA_DIR", err, "")
		a.ReadOnlyFS = true
		return a.open(ctx, "")
	case a.volatile:
		r.Warn("SAYSO_DATA_DIR", "read-only, so a restart loses conversations, cards and reminders")
	default:
		r.Check("SAYSO_DATA_DIR", cmp.Or(a.store.Verify(), a.store.Probe()), a.DataDir)
	}
	return stop, nil
}
