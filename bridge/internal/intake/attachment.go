package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

const (
	maxPaste       = 1 << 20         // bytes; a longer one is saved as a file
	attachmentTime = 3 * time.Minute // to fetch and convert one
)

func (d *draft) addFile(ctx context.Context, file bridge.Attachment) error {
	tooSlow := fmt.Errorf("it took over %.0f minutes; send a shorter one", attachmentTime.Minutes())
	ctx, cancel := context.WithTimeoutCause(ctx, attachmentTime, tooSlow)
	defer cancel()
	switch {
	case file.Kind == bridge.Voice:
		return d.addSpeech(ctx, file)
	case file.Kind == bridge.Paste && file.Size <= maxPaste:
		if isText, err := d.addPaste(ctx, file); isText || err != nil {
			return err
		}
	}
	switch {
	case d.place.Workspace != "":
		return d.keep(ctx, file)
	case file.Kind != bridge.Photo:
		return d.place.NoWorkspace
	}
	return d.download(ctx, file, func(content io.Reader) error { return d.addPicture(ctx, content, "[Picture]") })
}

func (d *draft) addSpeech(ctx context.Context, file bridge.Attachment) error {
	return d.download(ctx, file, func(content io.Reader) error {
		text, err := d.reader.Transcribe(ctx, file.Name, content, file.Size)
		text = strings.TrimSpace(text)
		if err != nil || text == "" {
			return cmp.Or(context.Cause(ctx), err, errors.New("it holds no words that I can make out"))
		}
		if !file.Quoted {
			d.spoken = text
		}
		d.lines = append(d.lines, "[Voice note] "+d.wordsOf(file, text))
		return nil
	})
}

func (d *draft) addPaste(ctx context.Context, file bridge.Attachment) (isText bool, err error) {
	err = d.download(ctx, file, func(content io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(content, maxPaste+1))
		if text, notText := textfile.Decode(data); err == nil && notText == nil && len(data) <= maxPaste {
			d.lines, isText = append(d.lines, d.wordsOf(file, text)), true
		}
		return err
	})
	return isText, err
}

// wordsOf marks a file's text as outside content, unless the sender wrote or spoke it.
func (d *draft) wordsOf(file bridge.Attachment, text string) string {
	if !file.Quoted {
		d.said = append(d.said, text)
		return text
	}
	d.input.Outside, d.passedOn = true, append(d.passedOn, text)
	return window.Outside(text)
}

// keep saves a file in the workspace and, if it is a picture, shows it to the model too.
func (d *draft) keep(ctx context.Context, file bridge.Attachment) error {
	folder := room.Workspace(d.place.Workspace, d.place.Member)
	if err := folder.Fit(file.Size); err != nil {
		return err
	}
	var path string
	err := d.download(ctx, file, func(content io.Reader) (err error) {
		// The size that a chat service announces may be missing or wrong, so the bytes are counted as they come.
		content = io.TeeReader(content, folder.Writer(io.Discard))
		path, err = files.Receive(d.place.Workspace, file.Name, content)
		return err
	})
	if err != nil {
		return err
	}
	d.place.Saved(ctx, path)
	saved, err := files.Open(tools.Env{Workspace: d.place.Workspace}, path)
	if err != nil {
		return err
	}
	defer saved.Close()
	info, err := saved.Stat()
	if err != nil {
		return err
	}
	digest, err := files.Digest(saved)
	if err != nil {
		return err
	}
	if !file.Quoted || d.forwarded { // A file in a reply may be one that the model made and sent.
		d.input.Authors.Files = append(d.input.Authors.Files, digest)
	}
	if relative, err := filepath.Rel(cmp.Or(d.place.Folder, "."), path); err == nil {
		path = filepath.ToSlash(relative)
	}
	switch err := d.addPicture(ctx, saved, "[Picture, saved as "+path+"]"); {
	case err == nil:
		return nil
	case errors.Is(err, errBlind):
		d.problems = append(d.problems, err.Error())
		if file.Kind == bridge.Photo && len(d.lines) == 0 {
			return nil // the model could only say that it sees nothing
		}
	case file.Kind == bridge.Photo || !errors.Is(err, reader.ErrNoPicture):
		d.problems = append(d.problems, fmt.Sprintf("I kept %s, but cannot show it to the model: %v", path, err))
	}
	d.lines = append(d.lines, fmt.Sprintf("[File saved as %s, %s]", path, human.Size(info.Size())))
	return nil
}

var errBlind = errors.New("cannot see pictures; pick a /model that can, and send it again")

func (d *draft) addPicture(ctx context.Context, content io.Reader, line string) error {
	image, err := reader.Picture(ctx, content)
	if err != nil {
		return err
	}
	if model := d.place.Blind(ctx); model != "" {
		return fmt.Errorf("%s %w", model, errBlind)
	}
	d.lines, d.input.Outside = append(d.lines, line), true
	d.input.Images = append(d.input.Images, providers.Image(image))
	return nil
}
