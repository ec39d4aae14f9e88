package telegram

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
)

// Download opens the file whose id is ref. Reading fails after five minutes or 20 MB.
func (b *Bot) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	var f file
	if err := b.api.call(ctx, request{method: "getFile", params: params{"file_id": ref}}, &f); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, fileTimeout)
	body, err := b.api.open(ctx, f.Path)
	if err != nil {
		cancel()
		return nil, b.api.failure("download", err)
	}
	return &download{body: body, cancel: cancel}, nil
}

func (a api) open(ctx context.Context, path string) (io.ReadCloser, error) {
	address := a.base + "/file/bot" + a.token + "/" + (&url.URL{Path: path}).EscapedPath()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := a.client.Do(r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("status %d", response.StatusCode)
	}
	return response.Body, nil
}

type download struct {
	body   io.ReadCloser
	cancel context.CancelFunc
	read   int64
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	if d.read += int64(n); d.read > maxDownload {
		return 0, fmt.Errorf("telegram download: the file is over %s: %w", clip.Size(maxDownload), bridge.ErrRefused)
	}
	return n, err
}

func (d *download) Close() error {
	defer d.cancel()
	return d.body.Close()
}
