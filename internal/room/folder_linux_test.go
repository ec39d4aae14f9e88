package room

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/roomtest"
)

// fill writes zeros to a new file until the folder takes no more.
func fill(t *testing.T, f Folder, name string) error {
	zeros, err := os.Open("/dev/zero")
	file, err2 := os.Create(filepath.Join(f.Path, name))
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	defer zeros.Close()
	defer file.Close()
	_, err = io.Copy(f.Writer(file), zeros)
	return err
}

func TestWritingStopsAtTheReserve(t *testing.T) {
	roomtest.Run(t, 8, func(dir string) {
		f := Folder{Path: dir}
		if err := fill(t, f, "big"); !strings.Contains(err.Error(), "2 MB for its database") || On(dir).Spare() < 0 {
			t.Errorf("got %v, with the disk at %+v", err, On(dir))
		}
		if f.Fit(1<<20) == nil || f.Fit(-1) != nil {
			t.Errorf("growing gives %v, and shrinking %v", f.Fit(1<<20), f.Fit(-1))
		}
	})
}

func TestALimitNamesWhatToDelete(t *testing.T) {
	f := Folder{Path: t.TempDir(), Limit: 1 << 20}
	if err := os.WriteFile(filepath.Join(f.Path, "film.mp4"), make([]byte, 900<<10), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := f.Fit(50 << 10); err != nil {
		t.Error(err)
	}
	for _, err := range []error{f.Fit(200 << 10), fill(t, f, "more")} {
		if err == nil || !strings.Contains(err.Error(), "the largest are film.mp4 (900 KB)") {
			t.Errorf("got %v", err)
		}
	}
}
