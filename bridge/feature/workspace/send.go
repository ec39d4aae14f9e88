package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/unpack"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

func (f feature) sendTool() tools.Tool {
	spec := tools.Spec{Name: "send_file", Description: "Send a workspace file or picture to the chat.",
		Tier: approval.ReadOnly, Deferred: true, Members: true, Plain: true}
	return tools.Define(spec, func(_ context.Context, env tools.Env, args sendArgs) (p tools.Proposal, _ error) {
		p.Action, p.Target = "Send", args.Path
		p.Execute = func(ctx context.Context, _ approval.Reach) (tools.Result, error) {
			return f.sendFile(ctx, env, args)
		}
		// A group's own folder holds what was made there. Any other file may be private.
		if !env.Private && (env.Workspace == f.SharedWorkspace || len(env.ReadPaths) > 0) {
			p.Reach.Changes, p.Note = approval.Service, "Everyone in this group will get the file."
		}
		return p, nil
	})
}

type sendArgs struct {
	Path string `json:"path"`
}

// sendFile only makes a copy, which joins the outbox in the transaction that records the result.
func (f feature) sendFile(ctx context.Context, env tools.Env, args sendArgs) (tools.Result, error) {
	content, err := files.Open(env, args.Path)
	if err != nil {
		return tools.Result{}, err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return tools.Result{}, err
	}
	if err := checkPacked(ctx, f.Secrets, content, info.Size()); err != nil {
		return tools.Result{}, err
	}
	to := bridge.Address{Platform: record.PlatformOf(env.Chat)}
	file, err := f.Sender.Keep(ctx, to, filepath.Base(args.Path), content, info.Size())
	return tools.Result{Text: "Sent.", File: &file}, err
}

// checkPacked refuses an archive that holds one of the secrets. It refuses a
// backup in any case, since that may hold keys which this process does not know.
func checkPacked(ctx context.Context, secrets secret.Set, file io.ReaderAt, size int64) error {
	err := unpack.Walk(ctx, file, size, func(name string, content io.Reader) error {
		if path.Base(name) == store.FileName {
			return errors.New("the file is or holds a backup of Sayso, " +
				"with its keys or everyone's conversations, so it cannot be sent")
		}
		found, err := secrets.Scan(content)
		if found {
			return errors.New("the archive holds one of Sayso's secrets, so it cannot be sent; " +
				"pack a copy without that")
		}
		return err
	})
	if errors.Is(err, unpack.ErrTooMuch) {
		return fmt.Errorf("the archive cannot be checked for secrets, as %w; send it in parts", err)
	}
	return err
}
