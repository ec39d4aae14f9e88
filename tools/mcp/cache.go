package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
)

const maxSummary = 240 // characters

// An offer is what a server has said of itself.
type offer struct {
	Tools        []remoteTool `json:"tools"`
	Instructions string       `json:"instructions,omitempty"`
}

type cacheFile struct {
	Identity string    `json:"identity"`
	Listed   time.Time `json:"listed"`
	offer
}

func (s *server) cachePath() string { return filepath.Join(s.config.DataDir, s.prefix+"tools.json") }

// recall reads what an earlier process saved for this very entry, if there is any.
func (s *server) recall() (offer, time.Time) {
	if s.config.DataDir == "" {
		return offer{}, time.Time{}
	}
	var file cacheFile
	data, err := textfile.Read(os.OpenFile, s.cachePath(), maxMessage)
	if err != nil || json.Unmarshal(data, &file) != nil || file.Identity != s.entry.identity() {
		return offer{}, time.Time{}
	}
	return file.offer, file.Listed
}

// recallOnce takes up the saved offer unless one is known. s.mu is held.
func (s *server) recallOnce() {
	if s.known.Tools == nil {
		s.known, s.listed = s.recall()
	}
}

// remember keeps an offer that has just been listed, and saves it if it is new or the saved one is old. s.mu is held.
func (s *server) remember(listed offer) {
	if time.Since(s.listed) < fresh && reflect.DeepEqual(listed, s.known) {
		return
	}
	s.known, s.listed = listed, time.Now()
	if s.config.DataDir == "" {
		return
	}
	if err := s.save(); err != nil {
		s.config.Log.Warn("MCP tool list not saved", "server", s.name, "error", err)
	}
}

func (s *server) save() error {
	if err := os.MkdirAll(s.config.DataDir, 0o700); err != nil {
		return err
	}
	data, _ := json.Marshal(cacheFile{s.entry.identity(), s.listed, s.known})
	return textfile.Save(s.cachePath(), data)
}

// summarise words the server's line in the prompt. That is done seldom, since a
// change costs the prompt's cache. It keeps no schema in memory: the server may never be used.
func (s *server) summarise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.known
	if known.Tools == nil {
		known, _ = s.recall()
	}
	var names, short []string
	for _, t := range known.Tools {
		if !s.entry.hides(t.Name) {
			name := s.localName(t.Name, known.Tools)
			names, short = append(names, name), append(short, strings.TrimPrefix(name, s.prefix))
		}
	}
	s.names = names
	s.summary = clip.Line(clip.Line(s.name, maxName)+" server: "+strings.Join(short, ", "), maxSummary)
	if len(names) == 0 {
		s.summary = fmt.Sprintf("tools of the %s server", clip.Line(s.name, maxName))
	}
}
