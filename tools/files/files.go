// Package files holds the tools that read and change the files of a workspace,
// the undoing of those changes, and the inbox for files that users send.
// Every access goes through an os.Root, so no path or link leads outside.
package files

import (
	"context"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// Tools returns the file tools. The eager ones are sent with every request, so each word counts.
func Tools() []tools.Tool {
	e := new(editor)
	return []tools.Tool{
		reader("read_file", "Read", "Read a text or PDF file. Paths are relative to the workspace.", readFile),
		reader("list_files", "List", "List a folder with sizes, or find files by name.", listFiles),
		reader("grep", "Search", "Search the text of files. Gives path:line:text.", grep),
		changer(e, tools.Spec{Name: "write_file", Description: "Create a file, with its folders, or replace all of it."}, planWrite),
		changer(e, tools.Spec{Name: "edit_file", Description: "Replace one passage of a text file."}, planEdit),
		changer(e, tools.Spec{Name: "move_file", Description: "Move or rename a file or folder. It never overwrites.", Deferred: true}, planMove),
		changer(e, tools.Spec{Name: "delete_file", Description: "Delete a file or folder. A folder goes with all that it holds.", Deferred: true}, planDelete),
	}
}

// located is the arguments of a call that is about one path.
type located interface{ path() string }

// reader makes a read-only tool. Its run gets the path with all links resolved.
func reader[A located](name, action, description string, run func(context.Context, workspace, string, A) (tools.Result, error)) tools.Tool {
	spec := tools.Spec{Name: name, Description: description, Tier: approval.ReadOnly}
	return tools.Simple(spec, action, A.path, func(ctx context.Context, env tools.Env, args A) (tools.Result, error) {
		return within(env.Workspace, args.path(), func(w workspace) (tools.Result, error) {
			name, err := w.resolve(args.path())
			if err != nil {
				return tools.Result{}, err
			}
			return run(ctx, w, name, args)
		})
	})
}
