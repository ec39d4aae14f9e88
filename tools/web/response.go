package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/tools"
)

type response struct {
	url    *url.URL // after redirects
	status int
	header http.Header
	body   []byte
	cut    bool         // the body went on
	file   reader.Input // in place of body, for a large document
	close  func()
}

// statusLine leaves out the server's own wording.
func (r response) statusLine() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.status, http.StatusText(r.status)))
}

// leadsOn reports whether the response is a redirect that was not followed.
func (r response) leadsOn() bool { return r.status/100 == 3 && r.header.Get("Location") != "" }

// xmlEncoding finds the encoding in an XML declaration, which feeds use in place of a header.
var xmlEncoding = regexp.MustCompile(`^<\?xml[^>]{1,80}encoding=["']([\w.:-]+)`)

// source is what the server declared about the body.
func (r response) source() reader.Source {
	mediaType, parameters, _ := mime.ParseMediaType(cmp.Or(r.header.Get("Content-Type"), "application/octet-stream"))
	if mediaType == "" || mediaType == "application/octet-stream" {
		mediaType, _, _ = strings.Cut(http.DetectContentType(r.body), ";")
	}
	charset := parameters["charset"]
	if declared := xmlEncoding.FindSubmatch(r.body); charset == "" && declared != nil {
		charset = string(declared[1])
	}
	if _, err := textfile.Lookup(charset); err != nil {
		charset = ""
	}
	return reader.Source{
		Name: clip.Tail(r.url.Path, 100), URL: clip.Head(r.url.String(), longestURL),
		MediaType: clip.Head(mediaType, 100), Encoding: charset, Cut: r.cut,
	}
}

// result reads the body, and puts notes before it. A body that cannot be read
// is no failure of the call, whose status the model must still learn.
func (c *client) result(
	ctx context.Context, env tools.Env, r response, request reader.Request, notes string,
) (tools.Result, error) {
	in := r.file
	if r.cut { // half a character would make UTF-8 look like something else
		in = strings.NewReader(clip.Head(string(r.body), len(r.body)-1))
	} else if in == nil {
		in = bytes.NewReader(r.body)
	}
	request.CacheDir, request.Guest = c.cacheDir, env.Guest
	request.Secrets, request.Progress = env.Secrets, env.Progress
	content, err := reader.Read(ctx, in, request)
	if ctx.Err() != nil {
		return tools.Result{}, context.Cause(ctx)
	} else if err != nil {
		content.Text = "[The content was not read: " + err.Error() + ".]"
	}
	result := tools.Result{Text: strings.ToValidUTF8(notes, "\ufffd") + content.Text, Outside: true}
	result.AsWritten = !r.leadsOn() // Where a redirect leads may be the model's own doing.
	for _, image := range content.Images {
		result.Images = append(result.Images, tools.Image(image))
	}
	return result, nil
}
