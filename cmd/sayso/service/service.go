// Package service runs Sayso as a service of the current user, under systemd or launchd.
//
// It calls systemctl and launchctl itself, because kardianos/service ignores XDG_CONFIG_HOME,
// drops what systemctl says is wrong, and reports a service that keeps crashing as running.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sayso/sayso/internal/textfile"
)

const (
	name = "sayso"
	// mark tells a file that Install wrote from one that a person did.
	mark = "Written by sayso service install."
	// commandTime limits one call of the service manager.
	commandTime = time.Minute
)

// errNotInstalled says that there is no service to ask about or to remove.
var errNotInstalled = errors.New("the service is not installed; `sayso service install` does that")

// A Launch is how the service starts `sayso serve`.
type Launch struct {
	// Description is the line by which the service manager lists it.
	Description     string
	Program, Folder string
	Environ         []string // NAME=value; others can read these, so none is a secret
}

// A Manager is the system's service manager, as it serves one user.
type Manager struct {
	// File defines the service.
	File string
	// LogCommand shows the service's log, and Advice is what else its user should know.
	LogCommand, Advice string

	program    string
	definition func(Launch) string
	// These are the program's arguments for each step.
	probe, stop, status []string
	start               [][]string
	stopsFirst          bool   // a service that is loaded must be stopped before it starts again
	running             string // what the status says of a service that runs
}

// For returns the manager of an operating system. configDir is the user's configuration folder.
func For(goos, home, configDir string) (m *Manager, err error) {
	switch {
	case home == "":
		return nil, errors.New("HOME is not set, so there is no place for a user's service")
	case goos == "linux":
		m = systemd(configDir)
	case goos == "darwin":
		m = launchd(home)
	default:
		return nil, errors.New(
			"sayso service needs systemd or launchd; have this system's own service manager run `sayso serve`")
	}
	if _, err := exec.LookPath(m.program); err != nil {
		return nil, fmt.Errorf("this system has no %s; have its own service manager run `sayso serve`", m.program)
	}
	return m, nil
}

// Install defines the service, or defines it anew, and starts it now and at each login.
func (m *Manager) Install(ctx context.Context, launch Launch) error {
	hasControl := func(v string) bool { return strings.ContainsFunc(v, unicode.IsControl) }
	if slices.ContainsFunc(append([]string{launch.Program, launch.Folder}, launch.Environ...), hasControl) {
		return errors.New(
			"a path holds a line break or another control character, which a service cannot use; rename it")
	}
	if err := m.checkOurs(); err != nil && !errors.Is(err, errNotInstalled) {
		return err
	}
	if _, err := m.call(ctx, m.probe); err != nil {
		return fmt.Errorf("%w\nThe service manager of this user does not answer. Log in as this user, "+
			"rather than through su or sudo, and try again", err)
	}
	if err := os.MkdirAll(filepath.Dir(m.File), 0o700); err != nil {
		return err
	}
	if err := textfile.Save(m.File, []byte(m.definition(launch))); err != nil {
		return err
	}
	if m.stopsFirst {
		_, _ = m.call(ctx, m.stop) // it fails if the service is not loaded
	}
	for _, args := range m.start {
		if _, err := m.call(ctx, args); err != nil {
			return err
		}
	}
	return nil
}

// Uninstall stops the service and removes its definition.
func (m *Manager) Uninstall(ctx context.Context) error {
	if err := m.checkOurs(); err != nil {
		return err
	}
	if _, err := m.call(ctx, m.stop); err != nil {
		if running, _ := m.Running(ctx); running {
			return err
		}
	}
	return os.Remove(m.File)
}

// Running reports whether the installed service runs right now.
func (m *Manager) Running(ctx context.Context) (bool, error) {
	if _, err := os.Stat(m.File); err != nil {
		return false, errNotInstalled
	}
	out, err := m.call(ctx, m.status) // it fails for a service that does not run
	return err == nil && strings.Contains(out, m.running), nil
}

func (m *Manager) checkOurs() error {
	text, err := os.ReadFile(m.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errNotInstalled
	case err == nil && !bytes.Contains(text, []byte(mark)):
		return fmt.Errorf("%s was not written by Sayso, so it is left alone; remove it first", m.File)
	}
	return err
}

func (m *Manager) call(ctx context.Context, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	out, err := exec.CommandContext(ctx, m.program, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", m.program, strings.Join(args, " "), err, bytes.TrimSpace(out))
	}
	return string(out), err
}
