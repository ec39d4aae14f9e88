package intake_test

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// A trickle is a platform whose downloads come in two halves, with a call between them.
type trickle struct {
	bridge.Platform
	between func()
}

func (t trickle) Read([]byte) (int, error) {
	t.between()
	return 0, io.EOF
}

const halfDownload = 1 << 20

func (t trickle) Download(context.Context, string) (io.ReadCloser, error) {
	half := strings.Repeat("x", halfDownload)
	return io.NopCloser(io.MultiReader(strings.NewReader(half), t, strings.NewReader(half))), nil
}

func TestFilesAreStreamedInAndOut(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		var onDisk int64
		var held int
		w.BeforeSend(func(_ context.Context, m bridge.Message) error {
			if hubtest.IsFile(m) {
				held += len(m.File.Data)
			}
			return nil
		})
		hooked := w.Wrap
		w.Wrap = func(p bridge.Platform) bridge.Platform {
			return trickle{hooked(p), func() {
				_ = filepath.Walk(w.Workspace, func(_ string, info fs.FileInfo, err error) error {
					if err == nil && !info.IsDir() {
						onDisk += info.Size()
					}
					return err
				})
			}}
		}
		w.MoveTo(store.Open(w.TempDir()))
		w.Me.Send("document", "big.bin", "x", "")
		w.Me.Sees("saved as inbox/big.bin, 2 MB")
		w.Script("send", model.Calls("send_file", `{"path":"inbox/big.bin"}`))
		w.Me.Say("send")
		hubtest.Equal(w, "bytes sent", len(w.Me.Receives("big.bin").Content), 2*halfDownload)
		w.Stop()
		hubtest.Equal(w, "bytes on disk halfway through the download", onDisk, halfDownload)
		hubtest.Equal(w, "bytes in memory for the upload", held, 0)
	})
}

func TestADownloadIsTriedAgainUnlessItIsRefused(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Telegram.FailNext("getFile", telegramtest.BadRequest("wrong file_id or the file is temporarily unavailable"),
			&telegramtest.Fault{Code: http.StatusBadGateway})
		w.Me.Send("document", "a.txt", "a", "")
		w.Me.Sees("saved as inbox/a.txt")
		w.Telegram.FailNext("getFile", telegramtest.BadRequest("invalid file_id"))
		w.Me.Send("document", "b.txt", "b", "")
		w.Me.Sees("will not hand it over")
		hubtest.Equal(w, "attempts", len(w.Telegram.Calls("getFile")), 3+1)
	})
}

func TestStopDuringADownload(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Telegram.FailNext("getFile", &telegramtest.Fault{Hang: true})
		sender := w.Group(0, hubtest.Owner)
		sender.Send("document", "a.txt", "a", "@"+telegramtest.BotName+" read it")
		w.Group(0, hubtest.Partner).Tap(sender.Offered("Stop"), "Stop")
		sender.Rests()
		hubtest.Equal(w, "the group", sender.Text(), "Stopped.\n")
	})
}

func TestAStalledAttachmentIsGivenUp(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Telegram.FailNext("file", &telegramtest.Fault{Hang: true})
		w.Me.Send("document", "a.txt", "a", "")
		w.Pass(3 * time.Minute)
		w.Me.Sees("the download failed; please send it again")
		w.Me.Send("voice", "v.ogg", "OggSendless", "")
		w.Pass(3 * time.Minute)
		w.Me.Sees("it took over 3 minutes; send a shorter one")
		w.Me.Rests()
	})
}
