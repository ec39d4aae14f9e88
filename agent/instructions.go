package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/internal/prompt"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

const (
	guideFile    = "AGENTS.md"
	maxGuideFile = 1 << 20  // bytes that are read
	maxGuide     = 16 << 10 // bytes that are shown
)

// instructions gathers what goes into a run's system prompt. Package prompt has the words.
type instructions struct {
	conv       *conversation
	assignment Assignment
	tools      tools.Registry
	// role is what the run's profile says.
	role     string
	profiles profileFolder
	// These are as in Config.
	skills                 func() string
	readPaths, secretNames []string
}

// system is the prompt. It mentions nothing that the run's user, or its tools, could not use.
func (in instructions) system(s Settings, guide string) string {
	p := prompt.System{SubAgent: in.conv.child, Guest: in.assignment.Guest, MoreTools: in.tools.Index(),
		Folder: s.Folder, Guide: guide, Role: in.role}
	if in.tools.Has("load_skill") {
		p.Skills = in.skills()
	}
	if in.assignment.owner() {
		p.Profiles, p.ReadPaths = in.profileIndex(), in.readPaths
		if in.tools.Has("execute_command") || in.tools.Has("http_request") {
			p.Secrets = in.secretNames
		}
	}
	if !in.conv.child {
		p.Persona, p.Notes = s.Persona, s.Notes
		if in.assignment.Quiet {
			p.Silence = Silence
		}
	}
	return p.Text()
}

// profileIndex lists the profiles, if the run has a tool that can name one.
func (in instructions) profileIndex() (index []prompt.Profile) {
	takesProfile := func(t tools.Tool) bool { return bytes.Contains(t.Schema, []byte(`"agent":`)) }
	if in.conv.child || !slices.ContainsFunc(in.tools.All(), takesProfile) {
		return nil
	}
	profiles, _ := in.profiles.list()
	for _, p := range profiles {
		index = append(index, prompt.Profile{Name: p.Name, Description: p.Description})
	}
	return index
}

// pinGuide returns the folder's AGENTS.md as it was at the run's first reply there, and saves it if this is
// that reply. So a run neither loses its cache nor writes its own instructions by changing the file.
func (in instructions) pinGuide(folder string) (journal.Guide, string) {
	last := in.conv.log.LastReply().Reply
	if last != nil && in.conv.memo().Iteration > 0 && last.Guide.Folder == folder {
		if last.Guide.Blob == "" {
			return last.Guide, ""
		}
		if text := in.conv.blob(last.Guide.Blob); text != nil {
			return last.Guide, string(text)
		}
	}
	guide, text := journal.Guide{Folder: folder}, in.readGuide(folder)
	if text != "" {
		guide.Blob = "guide." + digest.Of(text)
		if err := in.conv.saveBlob(guide.Blob, []byte(text)); err != nil {
			in.conv.logger.Warn(guideFile+" could not be saved, so it is read again at each step", "error", err)
		}
	}
	return guide, text
}

// readGuide gives the reason in place of a file that cannot be read, for the model to pass on.
func (in instructions) readGuide(folder string) string {
	if in.assignment.Guest || in.assignment.Workspace == "" {
		return ""
	}
	root, err := os.OpenRoot(in.assignment.Workspace)
	if err != nil {
		return ""
	}
	defer root.Close()
	var text string
	data, err := textfile.Read(root.OpenFile, path.Join(folder, guideFile), maxGuideFile)
	if err == nil {
		text, err = textfile.Decode(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("[It could not be read: %v]", err)
	}
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	return window.Part(in.conv.secrets.Hide(text), maxGuide, "")
}
