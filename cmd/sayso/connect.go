package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/tools/mcp"
	"github.com/sayso/sayso/tools/skills"
)

// connectionParts is what the operator has added to the agent: MCP servers and skills.
type connectionParts struct {
	servers    *mcp.Servers
	openSkills sync.Once
	library    *skills.Library
}

// loadConnections only warns of a bad entry, which costs that one server.
func (a *app) loadConnections() {
	cache := a.DataDir
	if a.ReadOnlyFS {
		cache = ""
	}
	own := mcp.Own{DataDir: a.DataDir, Files: a.OwnPaths(), Workspace: a.Workspace, Skills: a.SkillsDir}
	if a.UserFile != "" {
		own.SettingsDir = filepath.Dir(a.UserFile)
	}
	a.servers, _ = mcp.Open(mcp.Config{Path: a.MCPConfig, CacheDir: cache, Getenv: a.Getenv, Environ: a.Environ(),
		Client: a.client, Log: a.log, PublicURL: a.PublicURL, Secrets: a.logs.secrets,
		Own: own, DataDir: a.writableDataDir, Confinement: func() error { return a.shell.Confinement() }})
	for _, problem := range a.servers.Problems() {
		a.log.Warn("MCP server left out", "reason", problem)
	}
}

// openConnections takes up the servers and sign-ins in the store, which must be open.
func (a *app) openConnections() {
	if err := a.servers.Attach(storedValues{a.store}); err != nil {
		a.log.Warn("the stored MCP servers and sign-ins could not be read", "error", err)
	}
}

// storedValues is the store as an mcp.Store.
type storedValues struct{ *store.Store }

func (s storedValues) SetValue(scope, key, value string) error {
	return s.Commit(record.Change{Values: []record.Value{{Scope: scope, Key: key, Value: value}}})
}

func (a *app) closeConnections() { a.servers.Close() }

// skills returns the one library that the agent and the chats share.
func (a *app) skills() *skills.Library {
	a.openSkills.Do(func() { a.library = skills.OpenWith(skills.Config{Dir: a.SkillsDir, ReadOnly: a.volatile, Log: a.log}) })
	return a.library
}

// reportConnections names each server and skill that cannot be used or confined, for sayso doctor.
func (a *app) reportConnections(r *report) {
	for _, problem := range a.servers.Problems() {
		r.warn("SAYSO_MCP_CONFIG", problem.Error())
	}
	unconfined := a.servers.Unconfined()
	for _, name := range slices.Sorted(maps.Keys(unconfined)) {
		r.warn("SAYSO_MCP_CONFIG",
			fmt.Sprintf("server %q is not confined, so it can read Sayso's keys: %s", name, unconfined[name]))
	}
	for _, problem := range a.skills().Problems() {
		r.warn("SAYSO_SKILLS_DIR", problem.Error())
	}
}
