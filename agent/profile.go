package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sayso/sayso/agent/internal/owntools"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/frontmatter"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

const (
	maxProfiles    = 50
	maxProfileSize = 64 << 10 // bytes
	maxDescription = 200      // characters
)

// A Profile is a named way to run the agent. What it leaves empty stays as the chat has it.
type Profile struct {
	Name, Description string
	Model             string
	Reasoning         providers.Reasoning
	Policy            approval.Tier
	// Tools holds names and globs. Nil is every tool, and an empty list is none.
	Tools        []string
	Instructions string
}

// A profileFolder holds the agent profiles, one in each file.
type profileFolder struct {
	dir string // "" if there is none
	// tools are all that a profile can name.
	tools tools.Registry
}

// list reads the files as they are now. Each error names a file that was skipped.
func (f profileFolder) list() (good []Profile, broken []error) {
	if f.dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{fmt.Errorf("SAYSO_AGENTS_DIR: %w", err)}
	}
	for _, entry := range entries {
		file := entry.Name()
		if strings.HasPrefix(file, ".") || !strings.EqualFold(filepath.Ext(file), ".md") {
			continue
		}
		p, err := readProfile(filepath.Join(f.dir, file))
		if err == nil {
			err = f.checkToolNames(p.Tools)
		}
		switch {
		case err != nil:
		case slices.ContainsFunc(good, func(other Profile) bool { return strings.EqualFold(other.Name, p.Name) }):
			err = errors.New("another file has that name")
		case len(good) == maxProfiles:
			err = fmt.Errorf("the limit is %d profiles", maxProfiles)
		default:
			good = append(good, p)
			continue
		}
		broken = append(broken, brokenProfile{file, err})
	}
	return good, broken
}

// checkToolNames catches a profile that was written for another agent, whose tools
// have names such as Read. Any other name may be that of a tool that is switched off.
func (f profileFolder) checkToolNames(globs []string) error {
	for _, glob := range globs {
		capital := 'A' <= glob[0] && glob[0] <= 'Z'
		if capital && len(f.tools.Only([]string{glob}).All()) == 0 {
			return fmt.Errorf("tools: there is no tool named %q; use names such as read_file and execute_command",
				clip.Line(glob, 64))
		}
	}
	return nil
}

type brokenProfile struct {
	file string
	err  error
}

func (b brokenProfile) Error() string { return b.file + ": " + b.err.Error() }

// find gives one by its name. No name is the zero Profile, which changes nothing.
func (f profileFolder) find(name string) (Profile, error) {
	if name == "" {
		return Profile{}, nil
	}
	good, broken := f.list()
	names := make([]string, len(good))
	for i, p := range good {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
		names[i] = p.Name
	}
	for _, err := range broken {
		if b, ok := errors.AsType[brokenProfile](err); !ok || strings.EqualFold(b.file, name+".md") {
			return Profile{}, fmt.Errorf("the agent profile %q cannot be used: %w", name, err)
		}
	}
	return Profile{}, fmt.Errorf("there is no agent profile %q (there are: %s)",
		clip.Line(name, 64), cmp.Or(strings.Join(names, ", "), "none"))
}

func readProfile(file string) (Profile, error) {
	p := Profile{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))}
	if ok, _ := regexp.MatchString(`^[\pL\pM\pN_-]{1,40}$`, p.Name); !ok {
		return p, errors.New("name the file with up to 40 letters, digits, hyphens and underscores")
	}
	data, err := textfile.Read(os.OpenFile, file, maxProfileSize)
	if err != nil {
		return p, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return p, err
	}
	var fields map[string]yaml.Node
	if p.Instructions, err = frontmatter.Parse(text, &fields); err != nil {
		return p, err
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if err := p.set(key, fields[key]); err != nil {
			return p, fmt.Errorf("%s: %w", clip.Line(key, 40), err)
		}
	}
	return p, nil
}

// set refuses a field that it does not know, since a misspelt "tools" would leave every tool in.
func (p *Profile) set(key string, node yaml.Node) (err error) {
	if key == "tools" {
		p.Tools, err = toolGlobs(node)
		return err
	}
	var value string
	if node.Decode(&value) != nil {
		return errors.New("it must be one line of text")
	}
	value = strings.TrimSpace(value)
	switch key {
	case "name": // Other agents' files have one. Here the file's name counts.
	case "description":
		p.Description = clip.Line(value, maxDescription)
	case "model":
		p.Model = value
		if !strings.Contains(strings.Trim(value, "/"), "/") {
			return fmt.Errorf("%q is not written as provider/model", value)
		}
	case "reasoning":
		return p.Reasoning.UnmarshalText([]byte(value))
	case "policy":
		return p.Policy.UnmarshalText([]byte(value))
	default:
		return errors.New("it is not one of description, model, reasoning, policy, tools")
	}
	return nil
}

// toolGlobs takes a list, or one line with commas or spaces.
func toolGlobs(node yaml.Node) ([]string, error) {
	items := []string{node.Value}
	if node.Kind != yaml.ScalarNode && node.Decode(&items) != nil {
		return nil, errors.New("list names or globs, such as read_file, mcp_github_*")
	}
	globs := []string{}
	for _, item := range items {
		globs = append(globs, owntools.Names(item)...)
	}
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("%q is not a name or a glob", glob)
		}
	}
	return globs, nil
}

// narrow keeps the profile's tools, and those that only help to reach them and their results.
func (p Profile) narrow(all tools.Registry) tools.Registry {
	if p.Tools == nil {
		return all
	}
	globs := slices.Clone(p.Tools)
	if len(globs) > 0 {
		globs = append(globs, owntools.Retrieve)
	}
	if all.Only(globs).Index() != "" {
		globs = append(globs, owntools.Search)
	}
	return all.Only(globs)
}

// over lays the profile over s. With narrowOnly, its policy counts only if it is the stricter.
func (p Profile) over(s Settings, narrowOnly bool) Settings {
	s.Model, s.Reasoning = cmp.Or(p.Model, s.Model), cmp.Or(p.Reasoning, s.Reasoning)
	stricter := slices.Index(approval.Tiers(), p.Policy) < slices.Index(approval.Tiers(), s.Gate.Policy)
	if p.Policy != "" && (stricter || !narrowOnly) {
		s.Gate.Policy = p.Policy
	}
	return s
}
