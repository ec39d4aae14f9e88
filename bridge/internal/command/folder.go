package command

import (
	"context"
	"path"
	"slices"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const maxFolders = 12 // on the buttons of /cd

// chooseFolder takes a path, or a button's digest of a folder in the present one.
func chooseFolder(_ context.Context, c call) (Reply, error) {
	env := tools.Env{Workspace: c.Assignment.Workspace, Folder: c.Chat.Folder}
	target := c.arg
	if c.tapped && target != ".." {
		below, _ := files.Subfolders(env, maxFolders)
		i := slices.IndexFunc(below, func(folder string) bool { return shortID(folder) == c.arg })
		if i < 0 {
			return say("That menu is out of date. Send /cd again."), nil
		}
		target = path.Base(below[i])
	}
	if target != "" {
		var err error
		if env.Folder, err = files.Folder(env, target); err != nil {
			return Reply{}, err
		}
	}
	r := say("Folder: %s", folderName(env.Folder))
	if instructions, err := files.Open(env, "AGENTS.md"); err == nil {
		instructions.Close()
		r.Text += "\nI follow its `AGENTS.md`."
	}
	below, _ := files.Subfolders(env, maxFolders) // a workspace that has not been made yet has none
	for _, folder := range below {
		r.Choices = append(r.Choices, c.button(path.Base(folder)+"/", "cd", shortID(folder)))
	}
	if env.Folder != "" {
		r.Buttons = [][]bridge.Button{{c.button("‹ Up", "cd", "..")}}
	}
	if env.Folder != c.Chat.Folder {
		r.Text += c.fromNextRequest()
		if c.Chat.Written { // the prompt names the folder, so only the paths of earlier messages need this
			r.News = "The user moved to the folder /" + env.Folder + " of the workspace. Paths and commands now start there."
		}
	}
	return r.with(func(chat *record.Chat) { chat.Folder = env.Folder }), nil
}

func folderName(folder string) string {
	if folder == "" {
		return "the top of the workspace"
	}
	return markup.Code(markup.Printable(folder))
}
