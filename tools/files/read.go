package files

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

const (
	maxText  = reader.MaxText // the largest file that is searched as text
	maxShown = reader.MaxShown
)

type readArgs struct {
	Path     string `json:"path"`
	Offset   int    `json:"offset,omitempty" jsonschema:"first line or PDF page, from 1"`
	Limit    int    `json:"limit,omitempty" jsonschema:"how many"`
	Encoding string `json:"encoding,omitempty" jsonschema:"only if text is garbled"`
}

func readTool(cacheDir string) tools.Tool {
	spec := tools.Spec{Name: "read_file", Tier: approval.ReadOnly, Members: true,
		Description: "Read a text, PDF, office, mail, zip or picture file. Paths are relative to the workspace."}
	return tools.Simple(spec, "Read", func(args readArgs) string { return args.Path },
		func(ctx context.Context, env tools.Env, args readArgs) (tools.Result, error) {
			return reading(env, args.Path, func(w workspace, name string) (tools.Result, error) {
				return readFile(ctx, w, name, args, cacheDir)
			})
		})
}

func readFile(ctx context.Context, w workspace, name string, args readArgs, cacheDir string) (tools.Result, error) {
	name, member := w.splitMember(name)
	result := tools.Result{Outside: inInbox(name)}
	f, _, err := textfile.Open(w.OpenFile, name)
	if err != nil {
		return result, err
	}
	defer f.Close()
	content, err := reader.Read(ctx, f, reader.Request{
		Source: reader.Source{
			Name: path.Base(name), Member: member, Offset: args.Offset, Limit: args.Limit, Encoding: args.Encoding,
		},
		Address:  path.Clean(filepath.ToSlash(args.Path)) + "/",
		CacheDir: cacheDir, Guest: w.env.Guest, Secrets: w.env.Secrets, Progress: w.env.Progress,
	})
	// With an encoding of its own choice, the model would have shaped the text.
	if result.Text = content.Text; inInbox(name) && err == nil && args.Encoding == "" {
		result.Digest, err = Digest(f)
	}
	for _, image := range content.Images {
		result.Images = append(result.Images, tools.Image(image))
	}
	return result, err
}

// splitMember divides a name such as mail.eml/report.pdf into a file and a path inside that file.
func (w workspace) splitMember(name string) (file, member string) {
	for file = path.Dir(name); file != "."; file = path.Dir(file) {
		if info, err := w.Stat(file); err == nil && info.Mode().IsRegular() {
			return file, strings.TrimPrefix(name, file+"/")
		}
	}
	return name, ""
}
