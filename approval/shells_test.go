//go:build unix

package approval

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestKeysAgreeWithRealShells runs random commands whose only programs are recorders.
func TestKeysAgreeWithRealShells(t *testing.T) {
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	for _, name := range []string{"aa", "bb"} {
		script := "#!/bin/sh\nprintf '%s\\0' \"" + name + "${1:+ $1}\" >>'" + log + "'\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	pieces := []string{
		" ", " ", " ", "bb", " bb b", "aa y", ";", "\n", "&&", "||", "|", "&", "'", `"`, `\`, "\\\n", " \\\n", "#", "$",
		"`", "(", ")", "{ ", " }", "{", "}", "!", "=", "2>&1", ">/dev/null", "&>/dev/null", "\r", "\t", "\u00a0", "$'",
		"*", "~", "';'", `"$"`, `\\`, "[", "]",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for tried := 0; tried < 150; {
		command := "aa a "
		for range 3 + random.IntN(7) {
			command += pieces[random.IntN(len(pieces))]
		}
		covered := keys(command)
		if covered == nil || !strings.Contains(command, "bb") {
			continue
		}
		tried++
		for _, shell := range []string{"/bin/sh", "/bin/bash"} {
			_ = os.Remove(log)
			cmd := exec.Command(shell, "-c", command)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir}
			_, _ = cmd.Output()
			ran, _ := os.ReadFile(log)
			for key := range strings.SplitSeq(string(ran), "\x00") {
				if key != "" && !slices.Contains(covered, key) {
					t.Errorf("%s ran %q in %q, whose keys are %q", shell, key, command, covered)
				}
			}
		}
	}
}
