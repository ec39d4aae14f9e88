package mcp

import (
	"github.com/sayso/sayso/internal/digest"

	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
)

const maxAdded = 50

// A Status is what is known about one server. It holds no secret but Link.
type Status struct {
	Name string
	// ID names the server in at most 24 plain characters. It is "" for an entry that cannot be used.
	ID string
	// Where is its host or its program.
	Where string
	// Identity changes with its address, or with its program and arguments, but not with a key in its headers.
	Identity string
	// Added says that it came from Add, and not from the file.
	Added                          bool
	Connected, CanSignIn, SignedIn bool
	// Link is the page of a sign-in that waits for the user, or "".
	Link string
	// Problem says why it last failed, or why its entry cannot be used.
	Problem string
	// LastWords is the end of a failed program's stderr, and Advice names the fields that may mend it.
	LastWords, Advice string
	// Unconfined says why a local server is not confined. It is "" for any other.
	Unconfined string
	// Tools is nil until they have been listed once.
	Tools []ToolStatus
}

// A ToolStatus is one tool, under the server's own name for it.
type ToolStatus struct {
	Name string
	Tier approval.Tier
}

// List describes every server and every bad entry, and contacts none.
func (s *Servers) List() ([]Status, error) {
	err := s.reload()
	var all []Status
	for _, one := range s.servers() {
		status, unread := one.status()
		all, err = append(all, status), cmp.Or(err, unread)
	}
	for _, p := range s.problems {
		all = append(all, Status{Name: cmp.Or(p.name, filepath.Base(s.config.Path)), Problem: p.err.Error()})
	}
	return all, err
}

// Check connects to a server now, and says how that went.
func (s *Servers) Check(ctx context.Context, name string) (Status, error) {
	one, err := s.named(name)
	if err != nil {
		return Status{}, err
	}
	_, failure := one.connected(ctx)
	one.summarise()
	status, err := one.status()
	if failure != nil && ctx.Err() != nil {
		status.Problem, status.LastWords, status.Advice = "it did not answer in time", one.lastWords(), one.advice()
	}
	return status, err
}

func (s *server) status() (Status, error) {
	account, err := s.accountState()
	status := Status{
		Name: s.name, ID: s.id(), Where: filepath.Base(s.entry.program), Added: s.added,
		CanSignIn: s.account != nil, SignedIn: account.SignedIn, Link: account.Link, Unconfined: s.whyUnconfined(),
	}
	address, _, _ := strings.Cut(s.entry.URL, "?")
	status.Identity = digest.Of(fmt.Sprintf("%q %q %q", address, s.entry.program, s.entry.Args))
	if address, err := url.Parse(s.entry.URL); err == nil && address.Host != "" {
		status.Where = address.Host // The rest of an address may be its key.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recallOnce()
	status.Connected = s.failure == nil && s.live != nil && s.live.Err() == nil
	if b, ok := errors.AsType[*breakdown](s.failure); ok {
		status.Problem, status.LastWords, status.Advice = b.what, b.lastWords, b.advice
	} else if s.failure != nil && !wantsSignIn(s.failure) {
		status.Problem = s.failure.Error()
	}
	if s.known.Tools != nil {
		status.Tools = []ToolStatus{}
	}
	for _, t := range s.known.Tools {
		if !s.entry.hides(t.Name) {
			tier, _ := s.tier(t)
			status.Tools = append(status.Tools, ToolStatus{t.Name, tier})
		}
	}
	return status, err
}

// named finds a server by its name or its ID.
func (s *Servers) named(name string) (*server, error) {
	if err := s.reload(); err != nil {
		return nil, err
	}
	for _, one := range s.servers() {
		if strings.EqualFold(one.name, name) || strings.EqualFold(one.id(), name) {
			return one, nil
		}
	}
	for _, p := range s.problems {
		if strings.EqualFold(p.name, name) {
			return nil, fmt.Errorf("the entry of %s cannot be used: %w", p.name, p.err)
		}
	}
	return nil, fmt.Errorf("there is no server named %q; /mcp lists them", clip.Line(name, maxName))
}

// Add stores a remote server, whose tools can be used at once. Adding the same one again changes nothing.
func (s *Servers) Add(name, address string) error {
	if name == "" || len(name) > maxServerName || clip.Slug(name) != name ||
		strings.IndexAny(name, "0123456789-_") == 0 {
		return fmt.Errorf("a name starts with a letter, and has up to %d letters, digits and hyphens", maxServerName)
	}
	if _, err := addedEntry(address); err != nil {
		return errors.New("the address must start with https:// or http://. " +
			"A program to run can be added only in mcp.json")
	}
	if err := s.reload(); err != nil {
		return err
	}
	if err := s.insert(name, address); err != nil {
		return err
	}
	return s.reload()
}

func (s *Servers) insert(name, address string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	added, err := s.store.Values(addedScope)
	switch rival := s.rival(name); {
	case err != nil, added[name] == address:
		return err
	case rival != nil || added[name] != "":
		return fmt.Errorf("the name %s is taken, or too close to another; "+
			"choose another, or remove that server first", name)
	case len(added) >= maxAdded:
		return fmt.Errorf("%d servers have been added, which is the limit; remove one first", maxAdded)
	}
	// An earlier server of this name may have been trusted more.
	if err := s.store.SetValue(tiersScope, name, ""); err != nil {
		return err
	}
	return s.store.SetValue(addedScope, name, address)
}

// Remove forgets an added server, with its sign-in and its tiers, and ends its calls.
func (s *Servers) Remove(ctx context.Context, name string) error {
	one, err := s.named(name)
	if err != nil {
		return err
	}
	if !one.added {
		return fmt.Errorf("%s is in %s; delete it there, and restart", one.name, s.config.Path)
	}
	if one.account != nil {
		if err := one.account.SignOut(ctx); err != nil {
			return err
		}
	}
	if s.config.DataDir != "" {
		_ = os.Remove(one.cachePath()) // It has none if it never answered.
	}
	return cmp.Or(s.store.SetValue(tiersScope, one.name, ""), s.store.SetValue(addedScope, one.name, ""), s.reload())
}

// SetTier overrules the file for one of a server's tools, or for all if tool is "".
// An empty tier takes such choices back.
func (s *Servers) SetTier(name, tool string, tier approval.Tier) error {
	one, err := s.named(name)
	if err != nil {
		return err
	}
	chosen, err := one.withTier(tool, tier)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(chosen) // it holds only strings
	return cmp.Or(s.store.SetValue(tiersScope, one.name, string(data)), s.reload())
}

// withTier returns the chosen tiers as they would be after a change.
func (s *server) withTier(tool string, tier approval.Tier) (tiers, error) {
	if tool == "" {
		return tiers{Tier: tier}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recallOnce()
	known := s.known.Tools
	i := slices.IndexFunc(known, func(t remoteTool) bool {
		return t.Name == tool || s.localName(t.Name, known) == tool
	})
	if i < 0 {
		return tiers{}, fmt.Errorf("%s has no tool named %q; /mcp %s lists them",
			s.name, clip.Line(tool, maxName), s.id())
	}
	changed := tiers{s.chosen.Tier, map[string]approval.Tier{}}
	maps.Copy(changed.Tiers, s.chosen.Tiers)
	changed.Tiers[known[i].Name] = tier
	if tier == "" {
		delete(changed.Tiers, known[i].Name)
	}
	return changed, nil
}
