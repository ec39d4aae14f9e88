package files

import (
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
)

func TestSave(t *testing.T) {
	d := newDesk(t, nil)
	for _, c := range [][3]string{
		{"report.txt", "one", "report.txt"}, {"report.txt", "two", "report-2.txt"}, {"report.txt", "one", "report.txt"},
		{"report.txt", "two", "report-2.txt"}, {"../../private.txt", "x", "private.txt"}, {`C:\a\Отчёт (1).pdf`, "x", "Отчёт (1).pdf"},
		{"..", "x", "file"}, {".env", "x", "env"}, {"-a\n$`\u202e.sh", "x", "a____.sh"},
		{strings.Repeat("é", 300) + ".txt", "x", strings.Repeat("é", 60) + ".txt"},
	} {
		got, err := Save(d.dir, c[0], []byte(c[1]))
		if data, _ := Load(d.dir, got, 3); err != nil || got != "inbox/"+c[2] || string(data) != c[1] {
			t.Errorf("%q landed at %q with %q, %v", c[0], got, data, err)
		}
	}
	if _, err := Load(d.dir, "inbox/report.txt", 2); err == nil || !strings.Contains(err.Error(), "limit is 2 B") {
		t.Errorf("got %v", err)
	}
}

func TestSavesAtOnceKeepEveryFile(t *testing.T) {
	d := newDesk(t, nil)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if _, err := Save(d.dir, "photo.jpg", fmt.Append(nil, i)); err != nil {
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
	if _, err := Save(d.dir, "b", nil); err == nil || d.state() != before {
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
