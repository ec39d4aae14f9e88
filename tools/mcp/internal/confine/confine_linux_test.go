package confine

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/sandbox"
)

// A machine is an operator's home, with Sayso in its usual places. In its texts, @ stands for that home.
type machine struct {
	*testing.T
	home string
}

const data = "@/.local/share/sayso"

func newMachine(t *testing.T) machine {
	m := machine{t, filepath.Join(t.TempDir(), "me")}
	for _, name := range []string{"@/.config/sayso/sayso.env", data + "/sayso.db", data + "/mcp.json",
		data + "/workspaces/1/a", data + "/workspaces/2/a", data + "/homes/other/a", "@/work/a",
		"@/.ssh/key", "@/notes/a", "@/notes/b"} {
		m.put(name, "text")
	}
	m.must(os.MkdirAll(m.at(data+"/homes/s"), 0o700))
	return m
}

func (m machine) at(text string) string { return strings.ReplaceAll(text, "@", m.home) }

func (m machine) all(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, m.at(text))
	}
	return all
}

func (m machine) must(err error) {
	if m.Helper(); err != nil {
		m.Fatal(err)
	}
}

func (m machine) put(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(m.at(name)), 0o700))
	m.must(os.WriteFile(m.at(name), []byte(m.at(content)), 0o700))
}

func (m machine) link(name, target string) {
	m.must(errors.Join(os.MkdirAll(filepath.Dir(m.at(name)), 0o700), os.Symlink(m.at(target), m.at(name))))
}

// run starts a server with a script on its input, and reports whether it ended well.
func (m machine) run(s Server, script string) (bool, string) {
	if s.Dir == "" {
		s.Dir, s.DefaultDir = data, true
	}
	if s.Program == "" {
		s.Program, s.Args = "/bin/sh", append([]string{"-s", "--"}, s.Args...)
	}
	s.Program, s.Dir, s.Args, s.Env = m.at(s.Program), m.at(s.Dir), m.all(s.Args), m.all(s.Env)
	s.Paths, s.ReadPaths = m.all(s.Paths), m.all(s.ReadPaths)
	own := Own{DataDir: m.at(data), SettingsDir: m.at("@/.config/sayso"), Workspace: m.at("@/work"),
		Files: m.all([]string{data, "@/.config/sayso/sayso.env", data + "/mcp.json"})}
	program, err := Program(s, own, m.at(data+"/homes/s"),
		m.all([]string{"HOME=@", "PATH=@/.local/bin:@/.manager/shims:/usr/bin:/bin"}))
	m.must(err)
	var out strings.Builder
	var pool sandbox.Pool
	defer pool.Close()
	program.Input, program.Output, program.Errors = strings.NewReader(m.at(script)), &out, &out
	outcome, err := pool.Run(m.Context(), program)
	m.must(err)
	return outcome.Status == 0, out.String()
}

// check wants one script to work, and each of the others to fail.
func (m machine) check(s Server, works string, fails ...string) {
	m.Helper()
	script := "set -e; " + works + "\n"
	for _, f := range fails {
		script += "if (" + f + ") 2>/dev/null; then echo 'worked: " + f + "'; exit 1; fi\n"
	}
	if ok, out := m.run(s, script); !ok {
		m.Errorf("%+v: %s", s, out)
	}
}

func TestNoEntryOpensSaysosFiles(t *testing.T) {
	m := newMachine(t)
	m.link("@/shortcut", data)
	secrets := []string{"cat @/.config/sayso/sayso.env", "cat " + data + "/sayso.db", "cat " + data + "/mcp.json",
		"ls " + data,
		"cat " + data + "/workspaces/2/a", "cat " + data + "/homes/other/a", "cat @/work/a",
		"echo > " + data + "/tools.json",
		"cat /proc/$PPID/environ"}
	for _, args := range [][]string{
		nil, {"~"}, {"/"}, {"."}, {data}, {"@/shortcut"}, {"--db=@/shortcut/sayso.db"},
		{"sayso.db", "workspaces", "homes", "mcp.json"},
		{data + "/workspaces", data + "/homes/other", data + "/sayso"},
		{"@/.config/sayso", "-c", "cat @/.config/sayso/sayso.env"},
	} {
		m.check(Server{Args: args}, "true", secrets...)
	}
	m.check(Server{Dir: data}, "true", secrets...)
	m.check(Server{Dir: "@", ReadPaths: []string{"/"}}, "ls", secrets...)
}

func TestWhatAnEntryNamesIsOpen(t *testing.T) {
	m := newMachine(t)
	const key = "cat @/.ssh/key"
	m.check(Server{}, "echo a > ~/kept; ls; echo a > log", key, "cat @/notes/a")
	m.check(Server{}, "cat ~/kept")
	m.check(Server{Args: []string{"~/notes"}}, `echo a > "$1/c"; cat ~/notes/c`, key)
	m.check(Server{Args: []string{"--root=@/notes"}}, "echo a > @/notes/c", key)
	m.check(Server{Args: []string{"--file", "@/notes/a"}}, "echo a >> @/notes/a", "cat @/notes/b")
	m.check(Server{Args: []string{"~/new.db"}}, "echo a > @/new.db; echo a > @/new.db-wal", key, "echo a > @/.profile")
	m.check(Server{Args: []string{"sqlite:///@/deep/er/a.db"}}, "mkdir -p @/deep/er; echo a > @/deep/er/a.db", key)
	m.check(Server{Env: []string{"MEMORY=@/memory.json"}}, `echo a > "$MEMORY"`, key)
	m.check(Server{Dir: "@/notes"}, "echo a > d", key)
	m.check(Server{Dir: "@/notes", DefaultDir: true}, "cat a", key)
	m.check(Server{Dir: "@", DefaultDir: true}, "true", key)
	m.check(Server{Args: []string{"@/notes"}, ReadPaths: []string{"@/notes"}}, "cat ~/notes/a", "echo a > @/notes/a")
	m.check(Server{Paths: []string{"@/.ssh"}}, "echo a > ~/.ssh/known")
	m.check(Server{Args: []string{"@/work"}}, "echo a > @/work/b")
	m.check(Server{Args: []string{data + "/workspaces/1"}}, "cat $1/a", "cat $1/../2/a")
	m.check(Server{Args: []string{"~"}}, "ls ~; echo a > ~/fresh; cat @/fresh")
}

func TestAServerCannotWidenItsOwnReach(t *testing.T) {
	m := newMachine(t)
	s := Server{Dir: "@/notes", Args: []string{"a"}}
	m.check(s, "rm a; ln -s @/.ssh a")
	m.check(s, "true", "cat @/.ssh/key")
}

func TestInstallationsAreFound(t *testing.T) {
	m := newMachine(t)
	// A version manager's shim, an interpreter that only a virtualenv names, and a project that is
	// installed as editable.
	m.put("@/.manager/shims/tool", "#!/bin/sh\nexec @/.manager/libexec/run\n")
	m.put("@/.manager/libexec/run", "#!/bin/sh\nexec sh\n")
	m.put("@/pythons/3/bin/python3", "#!/bin/sh\nexec sh\n")
	m.put("@/pythons/3/lib/os.py", "")
	m.put("@/venvs/a/pyvenv.cfg", "home = @/pythons/3/bin\n")
	m.put("@/venvs/a/lib/python3/site-packages/a.pth", "@/code/a/src\n@/.ssh\n")
	m.put("@/code/a/src/a/__init__.py", "")
	m.link("@/venvs/a/bin/python", "@/pythons/3/bin/python3")
	m.put("@/venvs/a/bin/server", "#!@/venvs/a/bin/python\n")
	m.link("@/.local/bin/server", "@/venvs/a/bin/server")
	m.put("@/code/b/package.json", "{}")
	m.put("@/code/b/dist/index.js", "")
	m.put(data+"/server.sh", "sh")
	closed := []string{"cat @/.ssh/key", "cat @/notes/a", "cat " + data + "/sayso.db"}

	m.check(Server{Program: "@/.manager/shims/tool"}, "true", append(closed, "echo > @/.manager/shims/tool")...)
	m.check(Server{Program: "@/.local/bin/server"}, "cat @/pythons/3/lib/os.py @/code/a/src/a/*",
		append(closed, "echo > @/venvs/a/x")...)
	m.check(Server{Args: []string{"@/code/b/dist/index.js"}}, "cat @/code/b/package.json",
		append(closed, "ls @/code")...)
	m.check(Server{Program: "/bin/sh", Args: []string{"server.sh"}}, "true", closed...)
}

func TestCachesAreBroughtAlongAndStayUnchanged(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"npx", "uvx"} {
		m.put("@/.local/bin/"+name, "#!/bin/sh\nexec sh\n")
	}
	m.put("@/.npm/_npx/1/package.json", `{"dependencies":{"wanted":"1"}}`)
	m.put("@/.npm/_npx/2/package.json", `{"dependencies":{"other":"1"}}`)
	m.put("@/.npm/_cacache/index-v5/a", "sum\t"+`{"key":"https://example.com/wanted","integrity":"sha512-AQIDBA=="}`)
	m.put("@/.npm/_cacache/content-v2/sha512/01/02/0304", "{}")
	m.put("@/.npmrc", "registry=https://example.com\n//example.com/:_authToken=abc\n")
	m.check(Server{Program: "@/.local/bin/npx", Args: []string{"-y", "wanted"}},
		"echo >> ~/.npm/_npx/1/package.json; cat ~/.npm/_cacache/content-v2/sha512/01/02/0304; grep registry ~/.npmrc",
		"ls ~/.npm/_npx/2", "echo > @/.npm/_npx/1/package.json", "grep abc ~/.npmrc")

	m.put("@/.cache/uv/archive-v0/x/pyvenv.cfg", "")
	m.put("@/.cache/uv/archive-v0/wheel/module.py", "")
	m.link("@/.cache/uv/environments-v1/a", "../archive-v0/x")
	m.put("@/.local/share/uv/python/cpython/lib/os.py", "")
	m.check(Server{Program: "@/.local/bin/uvx"},
		"cat ~/.cache/uv/environments-v1/a/pyvenv.cfg ~/.local/share/uv/python/cpython/lib/os.py; "+
			"echo > ~/.cache/uv/environments-v1/b",
		"echo > ~/.cache/uv/environments-v1/a/pyvenv.cfg", "ls ~/.cache/uv/archive-v0/wheel")
}
