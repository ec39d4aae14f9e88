package files

import (
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/internal/textfile"
)

func TestReceive(t *testing.T) {
	d := newDesk(t, nil)
	for _, c := range [][3]string{
		{"report.txt", "one", "report.txt"}, {"report.txt", "two", "report-2.txt"}, {"report.txt", "one", "report.txt"},
		{"report.txt", "two", "report-2.txt"}, {"../../private.txt", "x", "private.txt"},
		{`C:\a\Отчёт (1).pdf`, "x", "Отчёт (1).pdf"},
		{"..", "x", "file"}, {".env", "x", "env"}, {"-a\n$`\u202e.sh", "x", "a____.sh"},
		{strings.Repeat("é", 300) + ".txt", "x", strings.Repeat("é", 60) + ".txt"},
	} {
		got, err := Receive(d.dir, c[0], strings.NewReader(c[1]))
		if data := d.read(got); err != nil || got != "inbox/"+c[2] || data != c[1] {
			t.Errorf("%q landed at %q with %q, %v", c[0], got, data, err)
		}
	}
	f, err := Open(*d.env, "inbox/report.txt")
	d.check(err)
	defer f.Close()
	if data, err := io.ReadAll(f); err != nil || string(data) != "one" {
		t.Errorf("opened %q, %v", data, err)
	}
	if _, err := textfile.Read(os.OpenFile, f.Name(), 2); err == nil || !strings.Contains(err.Error(), "limit is 2 B") {
		t.Errorf("got %v", err)
	}
}

func TestFilesReceivedAtOnceAreAllKept(t *testing.T) {
	d := newDesk(t, nil)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if _, err := Receive(d.dir, "photo.jpg", strings.NewReader(fmt.Sprint(i))); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if entries, _ := os.ReadDir(d.at("inbox")); len(entries) != 8 {
		t.Errorf("got %v", entries)
	}
}

func TestLinkedInboxIsLeftAlone(t *testing.T) {
	d := newDesk(t, tree{"inbox": "-> src", "src/a": "x"})
	before := d.state()
	if _, err := Receive(d.dir, "b", strings.NewReader("")); err == nil || d.state() != before {
		t.Errorf("%v\n%s", err, d.state())
	}
}

func FuzzSafeName(f *testing.F) {
	f.Add("../a b.tar.gz")
	f.Fuzz(func(t *testing.T, name string) {
		stem, extension := safeName(name)
		if name = stem + extension; path.Dir("inbox/"+name) != "inbox" || len(name) > 200 || name[0] == '.' {
			t.Errorf("got %q", name)
		}
	})
}
