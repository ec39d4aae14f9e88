package telegram

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/tools"
)

func TestDownload(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run()
		w.Private(alice).SendFile("document", "a.txt", "content", "")
		ref := w.heard()[0].Files[0].Ref
		w.restart()
		file, err := w.bot.Download(w.Context(), ref)
		w.must(err)
		content, err := io.ReadAll(file)
		w.expect(err == nil && file.Close() == nil && string(content) == "content", "read %q, %v", content, err)

		w.FailNext("file", &fault{Drop: true}, &fault{Code: 502})
		for _, want := range []string{"connection reset", "status 502"} {
			_, err = w.bot.Download(w.Context(), ref)
			w.failsWith(err, want)
		}
		huge := strings.Repeat("a", maxDownload+1)
		_, err = w.bot.Download(w.Context(), w.File(huge)["file_id"].(string))
		w.is(err, bridge.ErrRefused)
	})
}

func TestTemporaryRefusalOfAFileIsTriedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.FailNext("getFile", telegramtest.BadRequest("wrong file_id or the file is temporarily unavailable"))
		_, err := w.bot.Download(w.Context(), w.File("a")["file_id"].(string))
		w.expect(err != nil && !errors.Is(err, bridge.ErrRefused), "the error is %v", err)
	})
}

func TestSelfHostedServersFiles(t *testing.T) {
	root := t.TempDir()
	folder := filepath.Join(root, strings.ReplaceAll(telegramtest.Token, ":", "~"))
	for _, dir := range []string{folder, root} {
		if err := os.CopyFS(dir, fstest.MapFS{"files/file-0": {Data: []byte("from the disk")}}); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range map[string]struct{ api, prefix, want string }{
		"on this machine":        {"http://bots.test", folder + "/", "from the disk"},
		"on another machine":     {"http://bots.test", root + "/elsewhere/" + telegramtest.Token + "/", "over HTTP"},
		"outside its own folder": {"http://bots.test", root + "/", ""},
		"climbing out of it":     {"http://bots.test", folder + "/../", ""},
		"Telegram's own":         {"", folder + "/", ""},
	} {
		inWorld(t, func(w *world) {
			w.config.APIURL = c.api
			w.Set(telegramtest.Settings{FilePrefix: c.prefix})
			var content []byte
			if file, err := New(w.config).Download(w.Context(), w.File("over HTTP")["file_id"].(string)); err == nil {
				content, _ = io.ReadAll(file)
				w.must(file.Close())
			}
			w.expect(string(content) == c.want, "%s: read %q, want %q", name, content, c.want)
		})
	}
	inWorld(t, func(w *world) {
		w.config.APIURL = "http://bots.test"
		w.FailNext("file", &fault{Code: 404})
		_, err := New(w.config).Download(w.Context(), w.File("a")["file_id"].(string))
		w.failsWith(err, "--local")
	})
}

// slowLine takes a second for each 4 KB of a request.
type slowLine struct {
	http.RoundTripper
	io.ReadCloser
}

func (l slowLine) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Body = slowLine{ReadCloser: r.Body}
	return l.RoundTripper.RoundTrip(r)
}

func (l slowLine) Read(p []byte) (int, error) {
	time.Sleep(time.Second)
	return l.ReadCloser.Read(p[:min(len(p), 4<<10)])
}

func TestFileIsSentFromItsPathHoweverSlowly(t *testing.T) {
	file, content := &tools.File{Name: "a.bin", Path: filepath.Join(t.TempDir(), "a")}, strings.Repeat("x", 4<<20)
	inWorld(t, func(w *world) {
		_, err := w.bot.Send(w.Context(), toAlice, bridge.Message{File: file})
		w.is(err, bridge.ErrRefused)

		w.must(os.WriteFile(file.Path, []byte(content), 0o600))
		w.config.Client = &http.Client{Transport: slowLine{RoundTripper: w.Client().Transport}}
		w.bot = New(w.config)
		began := time.Now()
		w.send(toAlice, bridge.Message{File: file})
		w.expect(time.Since(began) > 15*time.Minute && w.Private(alice).Messages()[0].File.Content == content,
			"took %v", time.Since(began))
	})
}
