package telegram

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge"
)

// getFileTimeout is long because the server fetches the whole file before it answers.
const getFileTimeout = 2 * time.Minute

var errNotServed = fmt.Errorf("%w: the server at TELEGRAM_API_URL does not serve files; "+
	"run it with --local, and let Sayso read its folder at the same path", bridge.ErrRefused)

// Download opens the file whose id is ref.
func (b *Bot) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	var f file
	getFile := request{method: "getFile", params: params{"file_id": ref}, timeout: getFileTimeout}
	if err := b.api.call(ctx, getFile, &f); err != nil {
		return nil, err
	}
	body, err := b.api.open(ctx, f.Path)
	return body, b.api.failure("download", err)
}

// open reads a file from the disk if a self-hosted server left it there, and else over HTTP.
func (a api) open(ctx context.Context, path string) (io.ReadCloser, error) {
	if folder, name, ok := a.inBotFolder(path); ok {
		if f, err := openRegular(folder, name); err == nil {
			return f, nil
		}
		path = name // the server is on another machine, where a web server may serve the folder
	}
	address := a.base + "/file/bot" + a.token + "/" + (&url.URL{Path: path}).EscapedPath()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := a.client.Do(r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound && a.selfHosted() {
		return nil, errNotServed
	}
	return nil, fmt.Errorf("status %d", response.StatusCode)
}

// inBotFolder splits the absolute path that a server in local mode gives. The
// server names a bot's folder after its token, and no file outside such a
// folder is opened, so that a server cannot have Sayso read its own settings.
func (a api) inBotFolder(path string) (folder, name string, ok bool) {
	if !a.selfHosted() || !filepath.IsAbs(path) {
		return "", "", false
	}
	path = filepath.ToSlash(filepath.Clean(path))
	// Where a file name cannot have a colon, the server writes a tilde.
	for _, bot := range []string{a.token, strings.ReplaceAll(a.token, ":", "~")} {
		if above, name, ok := strings.Cut(path, "/"+bot+"/"); ok {
			return above + "/" + bot, name, true
		}
	}
	return "", "", false
}

// openRegular opens a file that lies within folder. Opening a pipe would block, so it looks first.
func openRegular(folder, name string) (*os.File, error) {
	if info, err := os.Stat(filepath.Join(folder, name)); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, os.ErrInvalid)
	}
	return os.OpenInRoot(folder, name)
}
