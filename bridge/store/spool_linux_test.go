package store

import (
	"io"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/roomtest"
)

func TestUnsentFilesLeaveRoomForTheDatabase(t *testing.T) {
	roomtest.Run(t, 16, func(dir string) {
		s, err := Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		for err == nil {
			_, err = s.Spool("a", 1<<20, func(to io.Writer) error {
				_, err := to.Write(make([]byte, 1<<20))
				return err
			})
		}
		if !strings.Contains(err.Error(), "for its database") || s.Probe() != nil {
			t.Errorf("the last file got %v, and the database %v", err, s.Probe())
		}
	})
}
