package telegram

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// Download opens the file whose id is ref.
func (b *Bot) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	var f file
	if err := b.api.call(ctx, request{method: "getFile", params: params{"file_id": ref}}, &f); err != nil {
		return nil, err
	}
	body, err := b.api.open(ctx, f.Path)
	if err != nil {
		return nil, b.api.failure("download", err)
	}
	return body, nil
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
