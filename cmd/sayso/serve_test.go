//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/providers/directory/localtest"
)

const appendLine = `execute_command {"command":"echo x >> count"}`

func (s *stage) get(url string) (status int, body string) {
	s.Helper()
	response, err := http.Get(url)
	s.ok(err)
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

// fifo makes a pipe in the workspace, at which a test and a command can meet.
func (s *stage) fifo(name string) string {
	s.write("work/.keep", "")
	path := filepath.Join(s.dir, "work", name)
	s.ok(syscall.Mkfifo(path, 0o600))
	return path
}

func TestMessageCardTapAnswer(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	address := s.listen()
	s.write("work/list.txt", "milk\n")
	s.start()
	s.chat.Say(`edit_file {"path":"list.txt","old_string":"milk","new_string":"oat milk"}`)
	card := s.chat.Await("list.txt", "Approve", "Deny", "Always")
	s.holds(card.Text, "-milk", "+oat milk")
	if s.read("work/list.txt") != "milk\n" || card.Silent {
		t.Errorf("before the tap, the file is %q; the card is silent: %v", s.read("work/list.txt"), card.Silent)
	}
	s.chat.Tap(card, "Approve")
	s.chat.Await("Done:")
	if settled := s.chat.Await("Approved by"); s.read("work/list.txt") != "oat milk\n" || len(settled.Buttons) > 0 {
		t.Errorf("the file is %q, the card %+v", s.read("work/list.txt"), settled)
	}
	_, page := s.get(address + "/metrics")
	s.holds(page, `sayso_approvals_total{outcome="approved"} 1`, `sayso_runs_total{outcome="answered"} 1`,
		`sayso_cost_usd_total{model="openai/m"`)
}

func TestKillAtEachStage(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	started := s.fifo("started")
	s.start()
	s.chat.Say(appendLine + "\n" + `execute_command {"command":"echo y >> count; echo > started; sleep 60"}`)
	card := s.chat.Await("echo x", "Approve")

	s.kill() // while the card waits
	s.start()
	s.chat.Tap(card, "Approve")
	s.chat.Tap(card, "Approve")
	s.chat.Tap(s.chat.Await("echo y", "Approve"), "Approve")
	_, err := os.ReadFile(started)
	s.ok(err)

	s.kill() // while a command runs
	s.telegram.Inject(func(c telegramtest.Call) *telegramtest.Fault {
		if strings.Contains(c.Params["text"], "Done:") && c.Method == "sendMessage" {
			return &telegramtest.Fault{Code: http.StatusBadGateway}
		}
		return nil
	})
	s.start()
	s.chat.Await("outcome is unknown")
	s.telegram.Until("the answer is tried", func() bool {
		sent := s.telegram.Calls("sendMessage")
		return strings.Contains(sent[len(sent)-1].Params["text"], "Done:")
	})

	s.kill() // while the answer waits
	s.telegram.Inject(nil)
	s.start()
	s.chat.Await("Done: The call was interrupted")
	if got := s.read("work/count"); got != "x\ny\n" || s.model.count() != 3 {
		t.Errorf("count is %q after %d model calls", got, s.model.count())
	}
}

func TestADeployLetsACommandFinish(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.env["SAYSO_APPROVAL_POLICY"] = "high-risk"
	started, release := s.fifo("started"), s.fifo("release")
	s.start()
	s.chat.Say(`execute_command {"command":"echo > started; cat release"}`)
	_, err := os.ReadFile(started)
	s.ok(err)
	s.ok(s.server.Process.Signal(syscall.SIGTERM))
	s.ok(os.WriteFile(release, []byte("finished in time"), 0))
	s.ok(s.server.Wait())
	s.start()
	s.chat.Await("Done: finished in time")
}

func TestCtrlCEndsAWaitForInput(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	cmd := s.command("run", "--events", "-")
	in, err := cmd.StdinPipe()
	s.ok(err)
	s.ok(cmd.Start())
	_, err = in.Write(make([]byte, 2<<20)) // more than a pipe holds, so it is being read
	s.ok(err)
	s.ok(cmd.Process.Signal(os.Interrupt))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
}

func TestOneServerForEachDataFolder(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.start()
	_, complaint := s.run(1, "", "serve")
	s.holds(complaint, "another sayso serve is running")
	answer, _ := s.run(0, "", "run", "beside it")
	s.holds(answer, "Done: beside it")
}

func TestABackupHoldsTheFilesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.write("work/novel.txt", "chapter one")
	s.start()
	s.chat.Say(appendLine)
	s.chat.Await("echo x", "Approve")
	s.ok(os.Symlink("work", filepath.Join(s.dir, "link")))
	for _, readable := range []string{"work/b", "link/b", "data/workspaces/b", "data/skills/b"} {
		_, log := s.run(2, "", "backup", "--all", readable)
		s.holds(log, "the agent can read")
	}
	s.run(0, "", "backup", "plain")
	s.run(1, "", "backup", "plain")
	s.kill()
	s.write("work/novel.txt", "chapter two")
	s.run(0, "", "restore", "--force", "--only-database", "plain")
	s.holds(s.read("work/novel.txt"), "chapter two")
	s.ok(os.RemoveAll(filepath.Join(s.dir, "work")))
	s.env["SAYSO_DATA_DIR"] = filepath.Join(s.dir, "restored")
	s.run(0, "", "restore", "plain")
	s.start()
	s.chat.Await("restored from a backup", "Retry")
	s.holds(s.read("work/novel.txt"), "chapter one")
}

func TestOnePlatformsFaultLeavesTheOtherServing(t *testing.T) {
	t.Parallel()
	s, discord := newStage(t), discordtest.New(t)
	s.env["DISCORD_BOT_TOKEN"], s.env["DISCORD_API_URL"], s.env["DISCORD_ALLOWED_USERS"] = discordtest.Token,
		discord.URL, "5"
	s.listen()
	s.start()
	discord.Connected()
	dm := discord.DM("5")
	dm.Say("first")
	dm.Sees("Done: first")
	s.run(0, "", "healthcheck")

	s.telegram.Inject(func(telegramtest.Call) *telegramtest.Fault {
		return &telegramtest.Fault{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	})
	polls := len(s.telegram.Calls("getUpdates"))
	s.chat.Say("ends the poll under way")
	s.telegram.Until("a poll is refused", func() bool { return len(s.telegram.Calls("getUpdates")) > polls })
	dm.Say(appendLine)
	dm.Tap(dm.Offered("Approve"), "Approve")
	dm.Sees("Done: (no output)")
	_, complaint := s.run(1, "", "healthcheck")
	s.holds(complaint, "TELEGRAM_BOT_TOKEN")
}

func TestWebhook(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	address := s.listen()
	s.env["TELEGRAM_WEBHOOK_URL"] = "https://bot.example.test/hook"
	s.start()
	forged, err := http.Post(address+"/hook", "application/json", strings.NewReader(`{"update_id":1}`))
	s.ok(err)
	forged.Body.Close()
	s.chat.Say("by webhook")
	target, _ := url.Parse(address + "/hook")
	status := s.telegram.Deliver(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL = target }})
	s.kill() // what got its 200 is stored
	s.start()
	s.chat.Await("Done: by webhook")
	if forged.StatusCode < 400 || status != http.StatusOK {
		t.Errorf("a forged update got %d, a real one %d", forged.StatusCode, status)
	}
}

// TestRealLocalServers is skipped unless SAYSO_TEST_OLLAMA and SAYSO_TEST_LLAMACPP name the programs.
func TestRealLocalServers(t *testing.T) {
	s := newStage(t)
	s.env["OLLAMA_HOST"], s.env["LLAMACPP_BASE_URL"] = localtest.Ollama(t), localtest.LlamaCpp(t)
	s.env["SAYSO_OFFLINE"], s.env["OPENAI_API_KEY"], s.env["OPENAI_BASE_URL"], s.env["SAYSO_MODEL"] = "true", "", "", ""
	out, _ := s.run(0, "/model "+localtest.Thinker+"\nhello\n/model "+localtest.Plain+"\nagain\n/model "+
		localtest.Toolless+
		"\nonce more\n/model "+localtest.Llama+"\nand last\n", "chat")
	_, afterThinker, _ := strings.Cut(out, "Reasoning: medium")
	s.holds(afterThinker, localtest.Plain, "Reasoning: not supported", "cannot use tools", "Window: 16.4k tokens")
	usage, _ := s.run(0, "", "usage", "--json")
	s.holds(usage, localtest.Thinker, localtest.Plain, localtest.Toolless, localtest.Llama)
	if strings.Contains(usage, `"failed"`) || strings.Contains(usage, "cost_usd") {
		t.Errorf("a call failed or was priced: %s", usage)
	}
	t.Log(out)
}
