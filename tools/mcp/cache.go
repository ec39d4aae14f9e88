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

type cacheFile struct {
	Identity string       `json:"identity"`
	Listed   time.Time    `json:"listed"`
	Tools    []remoteTool `json:"tools"`
}

func (s *server) cachePath() string { return filepath.Join(s.config.CacheDir, s.prefix+"tools.json") }

// recall reads the list that an earlier process saved for this very entry, if there is one.
func (s *server) recall() ([]remoteTool, time.Time) {
	if s.config.CacheDir == "" {
		return nil, time.Time{}
	}
	var file cacheFile
	data, err := textfile.Read(os.OpenFile, s.cachePath(), maxMessage)
	if err != nil || json.Unmarshal(data, &file) != nil || file.Identity != s.entry.identity() {
		return nil, time.Time{}
	}
	return file.Tools, file.Listed
}

// remember is called with s.mu held.
func (s *server) remember(listed []remoteTool) {
	if time.Since(s.listed) < fresh && reflect.DeepEqual(listed, s.known) {
		return
	}
	s.known, s.listed = listed, time.Now()
	if s.config.CacheDir == "" {
		return
	}
	if err := s.save(); err != nil {
		s.config.Log.Warn("MCP tool list not saved", "server", s.name, "error", err)
	}
}

func (s *server) save() error {
	if err := os.MkdirAll(s.config.CacheDir, 0o700); err != nil {
		return err
	}
	data, _ := json.Marshal(cacheFile{s.entry.identity(), s.listed, s.known})
	return textfile.Save(s.cachePath(), data)
}

// summary keeps no schema in memory: the server may never be used.
func (s *server) summary() string {
	known, _ := s.recall()
	if len(known) == 0 {
		return fmt.Sprintf("tools of the %s server", clip.Line(s.name, maxName))
	}
	names := make([]string, len(known))
	for i, t := range known {
		names[i] = strings.TrimPrefix(s.localName(t.Name, known), s.prefix)
	}
	return clip.Line(clip.Line(s.name, maxName)+" server: "+strings.Join(names, ", "), maxSummary)
}
