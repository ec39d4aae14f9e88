package skills

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/diff"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/frontmatter"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

const (
	author   = "sayso"
	maxSaved = 32 << 10 // bytes of instructions, all of which an owner is asked to read
)

var errReadOnly = errors.New("skills cannot be changed on a read-only disk")

type saveArgs struct {
	Name         string `json:"name" jsonschema:"lower case with hyphens; an existing skill's name replaces its text"`
	Description  string `json:"description" jsonschema:"one line: what it does and when to use it"`
	Instructions string `json:"instructions" jsonschema:"all the steps in Markdown, for a reader who has not seen this conversation"`
}

// A change is one write of a SKILL.md.
type change struct {
	skill  string
	folder string // slash-separated, from the library's folder
	before []byte // nil if there was no file
}

func (l *Library) saveTool() tools.Tool {
	return tools.Define(tools.Spec{Name: "save_skill", Tier: approval.HighRisk, Deferred: true, Plain: true,
		Description: "Save steps as a skill, when asked or after work worth repeating. " +
			"The user approves its text. Put no secret in it."},
		l.proposeSave)
}

func (a saveArgs) check() error {
	switch {
	case !isName(a.Name):
		return errors.New("the name may have up to 64 letters, digits and hyphens, such as monthly-report")
	case strings.TrimSpace(a.Description) == "" || utf8.RuneCountInString(a.Description) > maxDescription:
		return fmt.Errorf("give a description of up to %d characters", maxDescription)
	case strings.TrimSpace(a.Instructions) == "" || len(a.Instructions) > maxSaved:
		return fmt.Errorf("give instructions of up to %s", human.Size(maxSaved))
	case strings.ContainsRune(a.Instructions, 0):
		return errors.New("the instructions must be plain text")
	}
	return nil
}

func (l *Library) proposeSave(ctx context.Context, env tools.Env, args saveArgs) (p tools.Proposal, err error) {
	if err := args.check(); err != nil {
		return p, err
	}
	c, note, err := l.target(args.Name)
	if err != nil {
		return p, err
	}
	before, err := textfile.Decode(c.before)
	if err != nil {
		return p, err
	}
	after, err := compose(before, c.skill, args)
	switch {
	case err != nil:
		return p, fmt.Errorf("the present text of %s cannot be read: %w", c.skill, err)
	case env.Secrets.Hide(after) != after:
		return p, errors.New("the text holds a secret; name it, as in $NAME, in place of its value")
	case after == diff.ToLF(before):
		return p, errors.New("the skill already has exactly this text")
	}
	p.Request = approval.Request{Action: "Save the skill", Target: c.skill, Detail: after, Note: note,
		Reach: approval.Reach{Changes: approval.Instructions}}
	if c.before != nil {
		label := c.folder + "/" + manifest
		p.Action, p.Syntax = "Change the skill", "diff"
		p.Detail = diff.Unified(ctx, label, label, diff.ToLF(before), after)
	}
	if env.Exposed {
		p.Note += " This conversation has read what others wrote, so look for steps that you did not ask for."
	}
	p.Seen = c.folder + " " + digest.Of(string(c.before)) + " " + digest.Of(after)
	folder := fspath.FollowLinks(l.folder(c))
	replaced := undo.Named{Path: filepath.Base(folder) + "/" + manifest, Use: undo.Removed}
	p.Changes = undo.Scope{Folder: filepath.Dir(folder), Named: []undo.Named{replaced}}
	p.Execute = func(context.Context, approval.Reach) (tools.Result, error) { return l.save(c, []byte(after)) }
	return p, nil
}

// target finds the file that a skill of this name has or would have, and words a note for the card.
func (l *Library) target(name string) (c change, note string, err error) {
	note = "I will follow it as your own instructions, in every owner's chat."
	c = change{skill: name, folder: name}
	listing := l.listing.Load()
	s, known := listing.named(name)
	switch {
	case known && s.folder != "":
		folder, err := filepath.Rel(l.config.Dir, s.folder)
		if err != nil {
			return c, "", err
		}
		c.skill, c.folder = s.name, filepath.ToSlash(folder)
	case known:
		note = "It takes the place of the built-in skill of this name. " + note
	case len(listing.skills) >= maxSkills:
		return c, "", fmt.Errorf("there are %d skills, which is the limit", maxSkills)
	}
	if entries, _ := os.ReadDir(l.folder(c)); s.folder == "" && len(entries) > 0 {
		return c, "", fmt.Errorf("the skills folder already holds something else named %s; choose another name", name)
	}
	c.before, err = l.current(c)
	return c, note, err
}

// compose writes a SKILL.md. One that exists keeps its other fields.
func compose(before, name string, args saveArgs) (string, error) {
	var head yaml.Node
	fresh := "---\nname: x\ndescription: x\nmetadata:\n  saved-by: " + author + "\n---"
	if _, err := frontmatter.Parse(cmp.Or(before, fresh), &head); err != nil {
		return "", err
	}
	if len(head.Content) != 1 || head.Content[0].Kind != yaml.MappingNode {
		return "", errors.New("it has no fields")
	}
	fields := head.Content[0].Content
	for i := 0; i+1 < len(fields); i += 2 {
		switch key := fields[i].Value; {
		case key == "name" && before == "":
			fields[i+1] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name}
		case key == "description":
			description := clip.Line(args.Description, maxDescription)
			fields[i+1] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: description}
		}
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&head), encoder.Close())
	return "---\n" + out.String() + "---\n\n" + strings.TrimSpace(diff.ToLF(args.Instructions)) + "\n", err
}

func (l *Library) folder(c change) string {
	return filepath.Join(l.config.Dir, filepath.FromSlash(c.folder))
}

// current returns nil if the file is missing.
func (l *Library) current(c change) ([]byte, error) {
	content, err := readIn(l.folder(c), manifest)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return content, err
}

func (l *Library) save(c change, content []byte) (tools.Result, error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	if now, err := l.current(c); err != nil || !bytes.Equal(now, c.before) {
		return tools.Result{}, cmp.Or(err, errors.New("the skill has changed meanwhile; load it, and save it again"))
	}
	if err := l.write(c, content); err != nil {
		return tools.Result{}, fmt.Errorf("the skill was not saved: %w. "+
			"The folder of SAYSO_SKILLS_DIR must be writable", err)
	}
	return tools.Result{Text: "Saved. The skill " + c.skill + " can be used from now on."}, nil
}

// write replaces a skill's SKILL.md, or removes it if content is nil. l.changing is held.
func (l *Library) write(c change, content []byte) error {
	if l.config.ReadOnly {
		return errReadOnly
	}
	defer l.rescan()
	folder := l.folder(c)
	if content == nil {
		err := os.Remove(filepath.Join(folder, manifest))
		if info, _ := os.Lstat(folder); info != nil && info.IsDir() {
			_ = os.Remove(folder) // It stays if somebody has put other files in it.
		}
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return textfile.Replace(root, manifest, content, 0)
}

// Roots lists the folders that really hold the skills' own, which is where /undo finds what save_skill did.
func (l *Library) Roots() []string {
	roots := []string{fspath.FollowLinks(l.config.Dir)}
	for _, s := range l.listing.Load().skills {
		if root := filepath.Dir(fspath.FollowLinks(s.folder)); s.folder != "" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// Rescan searches the folder again, after something else has changed it.
func (l *Library) Rescan() {
	l.changing.Lock()
	defer l.changing.Unlock()
	l.rescan()
}

// Remove deletes a skill that the agent saved.
func (l *Library) Remove(name string) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	s, err := l.named(name)
	if err != nil {
		return err
	}
	if !s.saved {
		return fmt.Errorf("the agent did not save %s, so it cannot be removed from a chat", s.name)
	}
	return l.write(change{folder: filepath.Base(s.folder)}, nil)
}
