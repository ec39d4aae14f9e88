// Package chart holds make_chart, which draws a chart and sends it to the chat.
package chart

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/plot"
	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/tools"
)

// folder holds the charts, at the top of the workspace.
const folder = "charts"

// maxCopies is how many charts may share a title.
const maxCopies = 1000

type arguments struct {
	Title  string        `json:"title,omitempty"`
	Kind   string        `json:"kind" jsonschema:"bar, line or pie"`
	Labels []string      `json:"labels"`
	Series []plot.Series `json:"series" jsonschema:"each with one value for each label; put the unit in its name"`
}

// Tool returns make_chart. It needs no tap, since it only adds a picture to a folder of its own.
func Tool() tools.Tool {
	spec := tools.Spec{Name: "make_chart", Tier: approval.ReadOnly, Deferred: true, Members: true, Plain: true,
		Description: "Send the user a bar, line or pie chart. It is saved in the workspace too."}
	return tools.Simple(spec, "Draw", func(args arguments) string { return args.Title }, draw)
}

func draw(_ context.Context, env tools.Env, args arguments) (tools.Result, error) {
	kind := plot.Kind(strings.ToLower(args.Kind))
	c := plot.Chart{Title: args.Title, Kind: kind, Labels: args.Labels, Series: args.Series}
	if err := c.Check(); err != nil {
		return tools.Result{}, err
	}
	if missing := c.Undrawable(); missing != "" {
		return tools.Result{}, fmt.Errorf("the chart's font lacks %q; "+
			"write the title, labels and names in Latin, Greek or Cyrillic letters", missing)
	}
	png, err := plot.PNG(c)
	if err != nil {
		return tools.Result{}, err
	}
	result := tools.Result{File: &tools.File{Name: stem(c.Title) + ".png", Data: png}}
	if name, err := save(room.Workspace(env.Workspace, env.Member), stem(c.Title), png); err != nil {
		result.Text = fmt.Sprintf("The chart is drawn, and goes to the chat as a picture. It is not saved: %v.", err)
	} else {
		result.Saved = name
		name, _ = filepath.Rel(filepath.Join(".", env.Folder), name)
		saved := filepath.ToSlash(name)
		result.Text = "The chart is drawn, and goes to the chat as a picture. It is saved as " + saved + "."
	}
	return result, nil
}

// stem makes a file name of a title.
func stem(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		return "chart"
	}
	return strings.TrimSuffix(clip.Head(strings.Join(words, "-"), 60), "-")
}

// save writes a new file, and never replaces one.
func save(workspace room.Folder, stem string, png []byte) (name string, err error) {
	if !filepath.IsAbs(workspace.Path) {
		return "", errors.New("there is no workspace")
	}
	if err := workspace.Fit(int64(len(png))); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(workspace.Path)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	name = path.Join(folder, stem+".png")
	for n := 2; n <= maxCopies+1; n++ {
		f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			name = path.Join(folder, fmt.Sprintf("%s-%d.png", stem, n))
			continue
		} else if err != nil {
			return "", err
		}
		_, err = f.Write(png)
		if err = errors.Join(err, f.Close()); err != nil {
			_ = root.Remove(name)
		}
		return name, err
	}
	return "", fmt.Errorf("%s/ has %d charts of this title already", folder, maxCopies)
}
