package delivery_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestASlowUploadIsLeftToFinish(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.BeforeSend(hubtest.Delayed(20*time.Minute, hubtest.IsFile))
		w.Put("big.bin", "content")
		w.Script("send", model.Calls("send_file", `{"path":"big.bin"}`))
		w.Me.Say("send")
		w.Private(hubtest.Partner).Ask("hello", "echo: hello")
		w.Pass(20 * time.Minute)
		hubtest.Equal(w, "the file", w.Me.Receives("big.bin").Content, "content")
	})
}

func TestAReadOnlyDiskRefusesMoreFilesThanFitInMemory(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.BeforeSend(hubtest.Delayed(time.Hour, hubtest.IsFile))
		other := w.Private(hubtest.Partner)
		other.Ask("the code is 1234", "echo:")
		w.Put("small.bin", strings.Repeat("x", 4<<20))
		w.Put("big.bin", "")
		w.Must(os.Truncate(filepath.Join(w.Workspace, "big.bin"), 47<<20))
		w.Script("send", model.Calls("send_file", `{"path":"small.bin"}`),
			model.Calls("send_file", `{"path":"big.bin"}`))
		w.Me.Say("send")
		w.Pass(time.Minute)
		w.Has(w.Heard(), "memory has room for only 46 MB more")
		other.Ask("hello", "echo: hello")
		w.Has(w.Heard(), "1234")
	})
}
