package workspace

import (
	"context"
	"path"
	"slices"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const maxFolders = 12 // on the buttons of /cd

// chooseFolder takes a path, or a button's digest of a folder in the present one.
func chooseFolder(_ context.Context, c command.Call) (command.Reply, error) {
	env := tools.Env{Workspace: c.Assignment.Workspace, Folder: c.Chat.Folder}
	target := c.Arg
	if c.Tapped && target != ".." {
		below, _ := files.Subfolders(env, maxFolders)
		i := slices.IndexFunc(below, func(folder string) bool { return command.ShortID(folder) == c.Arg })
		if i < 0 {
			return command.Say("That menu is out of date. Send /cd again."), nil
		}
		target = path.Base(below[i])
	}
	if target != "" {
		var err error
		if env.Folder, err = files.Folder(env, target); err != nil {
			return command.Reply{}, err
		}
	}
	r := command.Say("Folder: %s", command.FolderName(env.Folder))
	if instructions, err := files.Open(env, "AGENTS.md"); err == nil {
		instructions.Close()
		r.Text += "\nI follow its `AGENTS.md`."
	}
	below, _ := files.Subfolders(env, maxFolders) // a workspace that has not been made yet has none
	for _, folder := range below {
		r.Choices = append(r.Choices, c.Button(path.Base(folder)+"/", "cd", command.ShortID(folder)))
	}
	if env.Folder != "" {
		r.Buttons = [][]bridge.Button{{c.Button("‹ Up", "cd", "..")}}
	}
	if env.Folder != c.Chat.Folder {
		r.Text += c.FromNextRequest()
		if c.Chat.Written { // the prompt names the folder, so only the paths of earlier messages need this
			r.News.Text = "The user moved to the folder /" + env.Folder + " of the workspace. " +
				"Paths and commands now start there."
		}
	}
	return r.With(func(chat *record.Chat) { chat.Folder = env.Folder }), nil
}
