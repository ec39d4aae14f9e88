package conversation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
)

func TestStatusCountsTheWholeRequest(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		var tokens float64
		var unit string
		_, figure, _ := strings.Cut(w.Me.Ask("/status", "Idle").Text, "Next request: about ")
		_, _ = fmt.Sscanf(figure, "%f%s", &tokens, &unit)
		if unit == "k" {
			tokens *= 1000
		}
		w.Me.Ask("hi", "echo: hi")
		request := w.LastRequest()
		size := len(request.System)
		for _, tool := range request.Tools {
			size += len(tool.Description) + len(tool.Schema)
		}
		if tokens < float64(size)/6 || tokens > float64(size)/2 {
			w.Errorf("/status says %s for a request of %d bytes", figure, size)
		}
	})
}
