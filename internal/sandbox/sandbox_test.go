//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plant makes files under a new folder, and returns it.
func plant(t *testing.T, names ...string) string {
	if err := Check(); err != nil {
		t.Fatal("this test needs a kernel that can confine:", err)
	}
	root := t.TempDir()
	for _, name := range names {
		path := filepath.Join(root, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("content"), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func shellProgram(dir, script string) Program {
	return Program{
		Argv: []string{"/bin/sh", "-c", script}, Dir: dir,
		Env:    []string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"},
		Limits: &Limits{Write: []string{dir}},
	}
}

func newPool(t testing.TB) *Pool {
	pool := new(Pool)
	t.Cleanup(pool.Close)
	return pool
}

func run(t *testing.T, program Program) string {
	t.Helper()
	var out strings.Builder
	program.Output, program.Errors = &out, &out
	if outcome, err := newPool(t).Run(t.Context(), program); outcome.Status != 0 || err != nil {
		t.Fatalf("%+v, %v: %s", outcome, err, &out)
	}
	return strings.TrimSpace(out.String())
}

func TestConfinement(t *testing.T) {
	for _, abi := range []int{0, 4, 1} {
		for _, approved := range []bool{false, true} {
			t.Run(fmt.Sprintf("landlock=%d,approved=%v", abi, approved), func(t *testing.T) {
				testConfinement(t, abi, approved)
			})
		}
	}
}

func testConfinement(t *testing.T, abi int, approved bool) {
	// "open" stands for a system folder that holds Sayso's data.
	root := plant(t, "outside", "open/public", "open/.env", "open/data/db",
		"open/data/chats/1/file", "open/data/chats/2/file",
		"open/data/skills/script", "extra/sub/file", "extra/skills/script", "extra/tools.json")
	at := func(name string) string { return filepath.Join(root, name) }
	workspace, self := at("open/data/chats/1"), must(os.Executable())
	for link, target := range map[string]string{
		"open/data/chats/1/link": "outside", "open/shortcut": "open/data", "swapped": "open/data/db",
	} {
		must(0, os.Symlink(at(target), at(link)))
	}
	bystander := exec.CommandContext(t.Context(), "sleep", "60")
	must(0, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	pid := strconv.Itoa(bystander.Process.Pid)
	sockets := must(os.MkdirTemp("", "s")) // a socket's path must be short
	defer os.RemoveAll(sockets)
	tcp, udp := must(net.Listen("tcp", "127.0.0.1:0")), must(net.ListenPacket("udp", "127.0.0.1:0"))
	named, abstract := must(net.Listen("unix", sockets+"/stream")), must(net.Listen("unix", "@"+sockets))
	datagrams := must(net.ListenPacket("unixgram", sockets+"/datagram"))
	for _, c := range []io.Closer{tcp, udp, named, abstract, datagrams} {
		defer c.Close()
	}

	const never, always = false, true
	cases := []struct {
		action, target string
		works          bool
	}{
		{"read", "file", always}, {"read", "/etc/passwd", always}, {"read", at("open/public"), always},
		{"read", at("open/data/skills/script"), always}, {"read", at("extra/skills/script"), always},
		{"write", "/dev/null", always}, {"signal-self", "", always},

		{"write", "file", approved}, {"write", "new", approved},
		{"truncate", "file", approved && abi != 1}, {"chmod", "file", approved},
		{"fchmod", "file", approved}, {"chown", "file", approved}, {"touch", "file", approved},
		{"read", at("extra/sub/file"), approved}, {"write", at("extra/sub/file"), approved},
		{"tcp", tcp.Addr().String(), approved}, {"udp", udp.LocalAddr().String(), approved},

		{"read", at("outside"), never}, {"read", "link", never},
		{"read", os.TempDir(), never}, {"read", at("swapped"), never},
		{"read", at("open/.env"), never}, {"read", at("open/data"), never}, {"read", at("open/data/db"), never},
		{"read", at("open/shortcut/db"), never}, {"read", "../2/file", never}, {"read", at("extra/tools.json"), never},
		{"read", fmt.Sprintf("/proc/%d/environ", os.Getpid()), never},
		{"read", fmt.Sprintf("/proc/%d/cmdline", os.Getpid()), never},
		{"write", at("new"), never}, {"write", at("open/public"), never}, {"write", at("extra/mcp.json"), never},
		{"write", at("extra/skills/script"), never}, {"write", at("open/data/skills/script"), never},
		{"link", at("open/data/db"), never}, {"link", at("open/public"), never},
		{"truncate", at("outside"), never}, {"open-truncating", at("open/public"), never},
		{"chmod", at("outside"), never}, {"chmod", "link", never},
		{"fchmod", at("open/public"), never}, {"chmod", at("extra/skills/script"), never},
		{"chown", at("outside"), never}, {"touch", at("outside"), never},
		{"xattr", at("outside"), never}, {"chattr", at("open/public"), never},
		{"give-away", "file", never}, {"capabilities", "", never}, {"io_uring", "", never},
		{"signal", pid, never}, {"signal-supervisor", "", never},
		{"trace", pid, never}, {"limit", pid, never}, {"renice", pid, never},
		{"unix", sockets + "/stream", never}, {"unix", "@" + sockets, never},
		{"pair-send", sockets + "/datagram", never},
	}
	program := shellProgram(workspace, "")
	program.Argv = []string{self, "probe"}
	for _, c := range cases {
		program.Argv = append(program.Argv, c.action, c.target)
	}
	skills := []string{at("open/data/skills"), at("extra/skills")}
	program.Limits = &Limits{
		Read:   append([]string{self, workspace, at("open"), at("swapped")}, skills...),
		Hidden: []string{at("open/data"), at("open/.env"), at("extra/tools.json"), at("extra/mcp.json")},
		Frozen: skills, MaxABI: abi, Network: approved,
	}
	if approved {
		program.Limits.Write = []string{workspace, at("extra")}
	}
	outcomes := strings.Split(run(t, program), "\n")
	if len(outcomes) != len(cases) {
		t.Fatalf("the probe said %q", outcomes)
	}
	for i, c := range cases {
		if works := outcomes[i] == "<nil>"; works != c.works || strings.Contains(outcomes[i], "no such") {
			t.Errorf("%s %s: %s", c.action, c.target, outcomes[i])
		}
	}
}

func TestConfinementOfAnOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	dir := must(os.MkdirTemp("", "user"))
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "test")
	must(0, errors.Join(os.Chmod(dir, 0o755), os.WriteFile(binary, must(os.ReadFile(must(os.Executable()))), 0o755)))
	cmd := exec.Command(binary)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestOwnFilesAndProcessesStayUsable(t *testing.T) {
	for _, abi := range []int{0, 2} {
		program := shellProgram(plant(t, "a"), `set -e
			chmod 751 a; touch -d @86400 a; cp -p a b; ln -s a link; touch -h -d @5 link
			mkdir d; tar cf - b link | tar xpf - -C d; mv d/b c
			stat -c '%a %Y' c d/link
			sleep 60 & kill $!; wait $! 2>/dev/null || echo killed
			timeout 0.01 sleep 60 || echo timed out`)
		program.Limits.MaxABI = abi
		if got := run(t, program); got != "751 86400\n777 5\nkilled\ntimed out" {
			t.Errorf("landlock %d: %q", abi, got)
		}
	}
}

func TestTemporaryFolder(t *testing.T) {
	dir := plant(t)
	for _, system := range []string{dir, filepath.Join(dir, "missing")} {
		program := shellProgram(dir, `cd "$TMPDIR" && mkdir d && touch d/f && chmod 500 d && pwd`)
		program.Limits.Write = nil
		program.Env = append(program.Env, "TMPDIR="+system)
		if temp := run(t, program); !filepath.IsAbs(temp) || isDir(temp) {
			t.Errorf("%q was not made, or not removed", temp)
		}
	}
}

func TestPathKeepsWhatCanBeRead(t *testing.T) {
	root := plant(t, "bin/tool", "work/file")
	program := shellProgram(root+"/work", `echo $PATH`)
	program.Env = append(program.Env, "PATH=.:"+root+"/bin:/usr/bin")
	if got := run(t, program); got != "/usr/bin" {
		t.Errorf("got %q", got)
	}
}

func TestNothingOutlivesTheProgram(t *testing.T) {
	// Each process holds the pipe open, so its end is the end of them all.
	const script = `exec 3>pipe; setsid sh -c 'exec 4>ready; echo started >&3; echo >&4; ` +
		`sleep 20; echo survived >&3' >/dev/null 2>&1 &
		until [ -s ready ]; do sleep 0.01; done; `
	for name, start := range map[string]func(t *testing.T, dir string) (end func()){
		"exit": func(t *testing.T, dir string) func() {
			go newPool(t).Run(t.Context(), shellProgram(dir, script)) //nolint:errcheck // judged by the pipe
			return func() {}
		},
		"cancel": func(t *testing.T, dir string) func() {
			ctx, cancel := context.WithCancel(t.Context())
			go newPool(t).Run(ctx, shellProgram(dir, script+"sleep 20")) //nolint:errcheck // judged by the pipe
			return cancel
		},
		"kill -9": func(_ *testing.T, dir string) func() {
			host := exec.Command(must(os.Executable()), "host", dir, script+"sleep 20")
			must(0, host.Start())
			return func() { _, _ = host.Process.Kill(), host.Wait() }
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := plant(t)
			must(0, syscall.Mkfifo(dir+"/pipe", 0o600))
			end := start(t, dir)
			pipe := must(os.Open(dir + "/pipe"))
			defer pipe.Close()
			lines := bufio.NewReader(pipe)
			must(lines.ReadString('\n'))
			end()
			if rest := must(io.ReadAll(lines)); len(rest) > 0 {
				t.Errorf("a process went on to say %q", rest)
			}
		})
	}
}
