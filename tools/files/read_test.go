package files

import (
	"archive/zip"
	"os"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	line := strings.Repeat("x", 1023) + "\n"
	d := newDesk(t, tree{
		"a.txt": "1\n2\n3\n4", "whole": strings.Repeat(line, 17), "long": strings.Repeat(line, 40), "empty": "",
		"wide": "\xff\xfeh\x00\xe9\x00", "old": "de la tarte et un caf\xe9", "short": "h\xe9",
		"a.gz": "\x1f\x8b\x08\x00",
	})
	d.write("link", "-> "+d.at("a.txt"))
	for _, path := range []string{"a.txt", "./x/../a.txt", d.at("a.txt"), "link"} {
		d.gives("1\n2\n3\n4", "read_file", args{"path": path})
	}
	d.gives("2\n3\n[Lines 2-3 of 4. Go on with offset=4.]", "read_file", args{"path": "a.txt", "offset": 2, "limit": 2})
	d.gives("4\n[Lines 4-4 of 4.]", "read_file", args{"path": "a.txt", "offset": 4})
	d.gives(d.read("whole"), "read_file", args{"path": "whole"})
	d.gives(strings.Repeat(line, 31)+"[Lines 1-31 of 40. Go on with offset=32.]", "read_file", args{"path": "long"})
	d.gives("(empty file)", "read_file", args{"path": "empty"})
	d.gives("hé", "read_file", args{"path": "wide"})
	d.gives("h\uFFFD\n[This is not UTF-8, and its encoding cannot be told, "+
		"so \uFFFD stands for what could not be read. "+
		"Read it again with an encoding, such as windows-1252.]", "read_file", args{"path": "short"})
	d.gives("hé", "read_file", args{"path": "short", "encoding": "windows-1252"})
	d.gives("de la tarte et un café\n[This is not UTF-8, so the encoding Windows-1252 was assumed. "+
		"If it looks garbled, read it again with the right encoding.]", "read_file", args{"path": "old"})
	d.gives("hй", "read_file", args{"path": "short", "encoding": "cp1251"})
	d.refuses("a.gz: it is binary, not text (application/x-gzip, 4 B); unpack it", "read_file", args{"path": "a.gz"})
	d.refuses("last line, 4", "read_file", args{"path": "a.txt", "offset": 5})
	d.refuses("folder", "read_file", args{"path": "."})
	d.refuses("none: ", "read_file", args{"path": "none"})
	d.check(os.Truncate(d.at("long"), maxText+1))
	d.refuses("limit of 16 MB", "read_file", args{"path": "long"})
}

func TestReadInsideAZip(t *testing.T) {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	member, _ := archive.Create("docs/a.txt")
	_, _ = member.Write([]byte("inside"))
	_ = archive.Close()
	d := newDesk(t, tree{"d/a.zip": packed.String(), "plain": "text"})
	d.gives("Files in this zip: 1\ndocs/a.txt (6 B)\n[To open a file named above, read d/a.zip/NAME]",
		"read_file", args{"path": "d/a.zip"})
	d.gives("inside", "read_file", args{"path": "d/a.zip/docs/a.txt"})
	d.refuses("no file of that name", "read_file", args{"path": "d/a.zip/b.txt"})
	d.refuses("no such file", "read_file", args{"path": "plain/b.txt"})
}
