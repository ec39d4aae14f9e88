// Package connect gives the agent the tools of MCP servers, and lets owners add servers and sign in to them.
package connect

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/tools/mcp"
)

type feature struct {
	*hub.Core
	file    string
	servers *mcp.Servers
}

// Feature returns the feature.
func Feature() hub.Feature {
	f := new(feature)
	return hub.Feature{Open: f.open, Settings: []setting.Setting{
		setting.File("SAYSO_MCP_CONFIG", &f.file, "mcp.json", "the MCP file").Own().NamesVariables(),
	}}
}

func (f *feature) open(core *hub.Core) hub.Parts {
	f.Core = core
	f.openServers()
	return hub.Parts{
		Groups: f.servers.Groups,
		Commands: []command.Command{
			{Name: "mcp", Argument: "action", Description: "List, add or sign in to MCP servers",
				Group: command.Bot, Personal: true, Run: f.manageServers, TimeLimit: serverTime},
			{Name: signInCommand, Unlisted: true, Run: f.finishSignIn, TimeLimit: serverTime},
		},
		Routes: map[string]http.Handler{"GET " + mcp.CallbackPath: f.servers.Callback()},
		Screen: f.withoutCallback,
		Doctor: f.doctor,
		Close:  f.servers.Close,
	}
}

// openServers only warns of a bad entry, which costs that one server.
func (f *feature) openServers() {
	own := mcp.Own{DataDir: f.DataDir, Files: f.OwnPaths, SettingsDir: f.SettingsDir,
		Workspace: f.SharedWorkspace, Skills: f.Places[hub.SkillsPlace]}
	f.servers, _ = mcp.Open(mcp.Config{Path: f.file, DataDir: f.Writable(), Own: own, Confinement: f.Confinement,
		Getenv: f.Getenv, Environ: f.Environ, Client: f.Client, Log: f.Log, PublicURL: f.PublicURL, Secrets: f.Secrets})
	for _, problem := range f.servers.Problems() {
		f.Log.Warn("MCP server left out", "reason", problem)
	}
	if err := f.servers.Attach(storedValues{f.Store}); err != nil {
		f.Log.Warn("the stored MCP servers and sign-ins could not be read", "error", err)
	}
	for platform := range f.Platforms {
		if err := f.revokeForFile(platform); err != nil {
			f.Log.Error("the grants of MCP servers that are gone could not be revoked", "error", err)
		}
	}
	if f.HasChats() {
		f.servers.OnSignIn(f.signedIn)
	}
}

// storedValues is the store as an mcp.Store.
type storedValues struct{ hub.Storage }

func (s storedValues) SetValue(scope, key, value string) error {
	return s.Write(record.Set(record.Value{Scope: scope, Key: key, Value: value}))
}

// doctor names each server that cannot be used or confined.
func (f *feature) doctor(_ context.Context, r *doctor.Report) {
	for _, problem := range f.servers.Problems() {
		r.Warn("SAYSO_MCP_CONFIG", problem.Error())
	}
	unconfined := f.servers.Unconfined()
	for _, name := range slices.Sorted(maps.Keys(unconfined)) {
		r.Warn("SAYSO_MCP_CONFIG",
			fmt.Sprintf("server %q is not confined, so it can read Sayso's keys: %s", name, unconfined[name]))
	}
}
