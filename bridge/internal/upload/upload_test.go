package upload

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/tools"
)

func TestOnlyAStallEndsAnUpload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, file, err := Open(t.Context(), tools.File{Data: []byte("0123456789")}, 10)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		for range file.Size {
			time.Sleep(patience - time.Second)
			if _, err := file.Reader().Read(make([]byte, 1)); err != nil || ctx.Err() != nil {
				t.Fatalf("an upload that moves ended: %v, %v", err, ctx.Err())
			}
		}
		time.Sleep(patience + time.Second)
		if !errors.Is(context.Cause(ctx), errStalled) {
			t.Errorf("after a stall: %v", context.Cause(ctx))
		}
	})
}

func TestFileOverTheLimitIsRefused(t *testing.T) {
	if _, _, err := Open(t.Context(), tools.File{Data: []byte("abc")}, 2); !errors.Is(err, bridge.ErrRefused) {
		t.Errorf("the error is %v", err)
	}
}
