package openai

import (
	"bytes"
	"context"
	"io"
	"mime/multipart"
	"net/http"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/wire"
)

// Transcribe turns size bytes of speech into text. The filename's extension tells the server the format.
// It writes the form itself, because go-openai copies a whole recording into memory.
func Transcribe(
	ctx context.Context, e *wire.Endpoint, id, filename string, audio io.Reader, size int64,
) (string, error) {
	// Writes to a buffer cannot fail.
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	_ = form.WriteField("model", id)
	_, _ = form.CreateFormFile("file", filename)
	head := bytes.NewReader(bytes.Clone(frame.Next(frame.Len())))
	_ = form.Close()

	upload := io.MultiReader(head, io.LimitReader(audio, size), &frame)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL+"/audio/transcriptions", upload)
	if err != nil {
		return "", e.Fail(providers.BadRequest, err.Error())
	}
	req.ContentLength = head.Size() + size + int64(frame.Len())
	req.Header.Set("Content-Type", form.FormDataContentType())
	var transcript sdk.AudioResponse
	err = e.Fetch(req, &transcript)
	return transcript.Text, err
}
