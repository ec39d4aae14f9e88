package hub_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestSecretsStayHidden(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Put("notes.txt", "key="+hubtest.APIKey)
		w.Script("leak", model.Calls("send_file", `{"path":"notes.txt"}`), model.Writes("a.txt", hubtest.APIKey),
			model.Says("It is "+hubtest.APIKey))
		w.Me.Tap(w.Me.Card("here is "+hubtest.APIKey+", leak"), "Deny")
		w.Me.Sees("It is [secret]")
		w.Has(w.Heard(), "holds one of Sayso's secrets")
		w.Script("escape", model.Says(strings.ReplaceAll(hubtest.APIKey, "-", `\-`)+" it is"))
		w.Me.Ask("escape", "[secret] it is")
		w.Lacks(fmt.Sprint(w.Me.Messages())+w.Logs.String(), hubtest.APIKey, "notes.txt")
	})
}

func TestNoBackupAndNoPackedKeyIsSent(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		saved, err := os.ReadFile(onDisk(w).backUp())
		w.Must(err)
		zipped := func(content string) string {
			var out strings.Builder
			archive := zip.NewWriter(&out)
			file, err := archive.Create("a")
			w.Must(err)
			_, err = io.WriteString(file, strings.Repeat(content, 3))
			w.Must(errors.Join(err, archive.Close()))
			return out.String()
		}
		for name, c := range map[string][2]string{
			"holiday.jpg": {string(saved), "a backup of Sayso"}, "b.zip": {zipped(string(saved)), "a backup of Sayso"},
			"letter.docx": {zipped("key: " + hubtest.APIKey), "one of Sayso's secrets"},
			"plain.zip":   {zipped("hello"), "Sent."},
		} {
			w.Put(name, c[0])
			w.Script(name, model.Calls("send_file", `{"path":"`+name+`"}`), model.Says("Tried "+name))
			w.Me.Ask(name, "Tried "+name)
			messages := w.LastRequest().Messages
			w.Has(messages[len(messages)-1].Text, c[1])
		}
	})
}
