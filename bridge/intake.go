package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools/files"
)

const (
	maxImage = 3750 << 10 // bytes; as base64, the 5 MB that every provider takes
	maxPaste = 1 << 20
	maxFiles = 10 // in one message

	downloadAttempts = 3
	attachmentTime   = 3 * time.Minute // to fetch and transcribe one
)

// A draft is a message on its way from a platform's pieces to the model.
type draft struct {
	agent.Input
	lines    []string
	problems []string // for the sender
	files    int
}

// hear turns a message's pieces into one input, once. What cannot be passed on
// is explained to the sender; if that is all of it, the message is done with.
func (w *worker) hear(ctx context.Context, pieces []Arrival) (agent.Input, bool) {
	if i := slices.IndexFunc(w.heard, func(in agent.Input) bool { return in.Refs[0] == pieces[0].ID }); i >= 0 {
		return w.heard[i], true
	}
	var d draft
	for _, a := range pieces {
		d.Refs = append(d.Refs, a.ID)
		w.addPiece(ctx, &d, a)
	}
	if ctx.Err() != nil {
		return agent.Input{}, false
	}
	d.Text = strings.Join(d.lines, "\n")
	usable := strings.TrimSpace(d.Text) != ""
	first := pieces[0].Event
	if !usable && len(d.problems) == 0 {
		d.problems = []string{"I am here. What would you like?"}
	}
	if len(d.problems) > 0 {
		notice := strings.Join(slices.Compact(d.problems), "\n")
		_ = w.update(ctx, func(tx *tx) {
			tx.say(Message{Text: markup.Escape(notice), Answers: first.ID})
			if !usable {
				tx.consume(pieces...)
			}
		})
		d.Text += "\n[Not all of this message could be passed on. The user was told: " + notice + "]"
	}
	if !first.At.Private {
		d.Text = clip.Line(cmp.Or(first.From.Name, first.From.ID), 64) + ": " + d.Text
	}
	if usable {
		w.heard = append(w.heard, d.Input)
	}
	return d.Input, usable
}

func (w *worker) addPiece(ctx context.Context, d *draft, a Arrival) {
	e := a.Event
	if a.Alarm != nil {
		late := w.lateness(*a.Alarm, w.state().Zone)
		d.lines = append(d.lines, "[This is a scheduled task. Do it; do not schedule it again."+late+"]")
		_ = w.update(ctx, func(tx *tx) { tx.say(Message{Text: markup.Escape("⏰ Scheduled: " + clip.Line(e.Text, 100) + late)}) })
	}
	if q := e.Quote; q != nil {
		how := "Replying to "
		if q.Forwarded {
			how = "Forwarded from "
		}
		if q.Text != "" || len(e.Files) > 0 { // a forward may be a picture alone
			d.lines = append(d.lines, "["+how+clip.Line(cmp.Or(q.Author, "someone"), 64)+"]")
		}
		if q.Text != "" {
			d.lines = append(d.lines, window.Outside(q.Text))
		}
		d.Outside = d.Outside || q.Forwarded || !e.At.Private
	}
	if e.Text != "" {
		d.lines = append(d.lines, e.Text)
	}
	if e.Unsupported != "" {
		d.problems = append(d.problems, "I cannot read "+e.Unsupported+". Text, photos, voice notes and files work.")
	}
	for _, file := range e.Files {
		if d.files++; d.files > maxFiles {
			d.problems = append(d.problems, fmt.Sprintf("I take %d files at a time. Send the rest again.", maxFiles))
		} else if err := w.addFile(ctx, d, file); err != nil {
			d.problems = append(d.problems, fmt.Sprintf("I could not use %s: %v", clip.Line(file.Name, 80), err))
		}
	}
}

func (w *worker) addFile(ctx context.Context, d *draft, file Attachment) error {
	ctx, cancel := context.WithTimeoutCause(ctx, attachmentTime, fmt.Errorf("it took over %.0f minutes; send a shorter one", attachmentTime.Minutes()))
	defer cancel()
	data, err := w.download(ctx, file)
	if err != nil {
		return err
	}
	switch file.Kind {
	case Voice:
		text, err := w.cfg.Models.Transcribe(ctx, w.cfg.TranscribeModel, file.Name, data)
		if text = strings.TrimSpace(text); err != nil || text == "" {
			return cmp.Or(context.Cause(ctx), err, errors.New("it holds no words that I can make out"))
		}
		d.lines = append(d.lines, "[Voice note] "+text)
		return nil
	case Photo:
		if mediaType := http.DetectContentType(data); len(data) <= maxImage && viewable(mediaType) {
			return w.addPhoto(ctx, d, providers.Image{MediaType: mediaType, Data: data})
		}
		d.problems = append(d.problems, "Models see PNG, JPEG, GIF and WebP pictures of up to "+clip.Size(maxImage)+", so this one is only a file.")
	case Paste:
		if text, err := textfile.Decode(data); err == nil && len(data) <= maxPaste {
			d.lines = append(d.lines, text)
			return nil
		}
	}
	return w.addDocument(d, file.Name, data)
}

func viewable(mediaType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType)
}

func (w *worker) addPhoto(ctx context.Context, d *draft, image providers.Image) error {
	settings, err := w.settings()
	if err != nil {
		return err
	}
	if _, info, err := w.cfg.Models.Open(ctx, settings.Model); err == nil && !info.Vision {
		d.problems = append(d.problems, settings.Model+" cannot see pictures. Pick a /model that can, and send it again.")
		return nil
	}
	d.lines, d.Images, d.Outside = append(d.lines, "[Picture]"), append(d.Images, image), true
	return nil
}

func (w *worker) addDocument(d *draft, name string, data []byte) error {
	workspace := w.cfg.Workspace(w.key)
	switch {
	case w.state().guest():
		return errors.New("only owners can send me files")
	case workspace == "":
		return errors.New("the disk is read-only; set SAYSO_WORKSPACE to a folder that is not")
	}
	path, err := files.Save(workspace, name, data)
	if err == nil {
		d.lines = append(d.lines, fmt.Sprintf("[File saved as %s, %s]", path, clip.Size(int64(len(data)))))
	}
	return err
}

func (w *worker) download(ctx context.Context, file Attachment) ([]byte, error) {
	limit := w.link.MaxDownload
	for n := 1; file.Size <= limit; n++ {
		body, err := w.link.platform.Download(ctx, file.Ref)
		var data []byte
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(body, limit+1))
			body.Close()
		}
		switch {
		case int64(len(data)) > limit:
			file.Size = int64(len(data))
		case err == nil:
			return data, nil
		case n == downloadAttempts || errors.Is(err, ErrRefused) || wait.Sleep(ctx, wait.Backoff(n, time.Second, time.Minute)) != nil:
			w.cfg.Log.Warn("a download failed", "chat", w.key, "error", err)
			return nil, errors.New("the download failed; please send it again")
		}
	}
	return nil, fmt.Errorf("it is over the %s that I can fetch here; send it in parts", clip.Size(limit))
}
