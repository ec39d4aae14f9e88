package telegram

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"github.com/sayso/sayso/bridge/internal/upload"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

const (
	callTimeout = 20 * time.Second
	maxResponse = 32 << 20 // bytes; a poll can hold 100 updates
)

// api makes calls to the Bot API. Its errors never hold the token.
type api struct {
	base, token string
	client      *http.Client
}

type params = tgbotapi.Params

type request struct {
	method    string
	params    params
	file      *tools.File // sent as the parameter fileField
	fileField string
	timeout   time.Duration // callTimeout if zero; a file has none
}

// call makes one attempt at r and decodes its result into result, unless that is nil.
func (a api) call(ctx context.Context, r request, result any) error {
	x := &exchange{client: a.client}
	response, err := a.send(ctx, r, x)
	switch {
	case err == nil && result != nil:
		err = json.Unmarshal(response.Result, result)
	case err == nil:
	case response != nil && response.ErrorCode != 0:
		err = &refusal{
			code:               response.ErrorCode,
			description:        clip.Line(secret.NewSet(a.token).Hide(response.Description), 300),
			ResponseParameters: *cmp.Or(response.Parameters, &tgbotapi.ResponseParameters{}),
		}
	// The proxy in front of the API gives this answer, which is no JSON.
	case x.status == http.StatusRequestEntityTooLarge:
		err = &refusal{code: x.status, description: http.StatusText(x.status)}
	case x.status != 0:
		err = fmt.Errorf("status %d, and no answer of the Bot API", x.status)
	}
	return a.failure(r.method, err)
}

// send has the library make the request, through x.
func (a api) send(ctx context.Context, r request, x *exchange) (*tgbotapi.APIResponse, error) {
	library := tgbotapi.BotAPI{Token: a.token, Client: x}
	library.SetAPIEndpoint(strings.ReplaceAll(a.base, "%", "%%") + "/bot%s/%s")
	if r.file == nil {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, callTimeout))
		defer cancel()
		x.ctx = ctx
		return library.MakeRequest(r.method, r.params)
	}
	ctx, file, err := upload.Open(ctx, *r.file, maxUpload)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	x.ctx = ctx
	content := tgbotapi.FileReader{Name: file.Name, Reader: file.Reader()}
	return library.UploadFiles(r.method, r.params, []tgbotapi.RequestFile{{Name: r.fileField, Data: content}})
}

// selfHosted reports whether the Bot API is another server than Telegram's own.
func (a api) selfHosted() bool { return !strings.HasSuffix(a.base, ".telegram.org") }

// failure names the call that failed, without the address that Go puts in its errors.
func (a api) failure(method string, err error) error {
	if err == nil {
		return nil
	}
	err = secret.WithoutURL(err)
	if hidden := secret.NewSet(a.token).Hide(err.Error()); hidden != err.Error() {
		err = errors.New(hidden)
	}
	return fmt.Errorf("telegram %s: %w", method, err)
}

// An exchange gives one request of the library a context and a size limit,
// and notes the status, which the library drops.
type exchange struct {
	ctx    context.Context
	client *http.Client
	status int
}

func (x *exchange) Do(r *http.Request) (*http.Response, error) {
	response, err := x.client.Do(r.WithContext(x.ctx))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	x.status, response.Body = response.StatusCode, io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// encode is for parameters that are JSON. Their types are ours and always encode.
func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}
