package access_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
)

func TestPairing(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Owners = nil
		w.Restart()
		code := regexp.MustCompile(`start=(\w+)`).FindStringSubmatch(w.Logs.String())[1]
		w.Group(0, hubtest.Visitor).Say("hello") // no guests without an owner
		guesser := w.Private(hubtest.Visitor)
		for i := range 3 {
			guesser.Say(fmt.Sprint("/start guess", i))
		}
		guesser.Say("/start " + code)
		w.Me.Ask("/start "+code, "You are an owner")
		w.Private(hubtest.Partner).Say("/start " + code)

		w.Crash()
		w.Me.Ask("hello", "echo: hello")
		for _, c := range []hubtest.Chat{guesser, w.Private(hubtest.Partner), w.Group(0, hubtest.Visitor)} {
			hubtest.Equal(w, "what the others see", c.Text(), "")
		}
		hubtest.Equal(w, "codes in the log", len(regexp.MustCompile(`start=`).FindAllString(w.Logs.String(), -1)), 1)
	})
}

func TestDiscordIsAnsweredWhilePairingWaitsForTheDisk(t *testing.T) {
	hubtest.OnDiscord(t, func(w *hubtest.World) {
		w.Owners = nil
		w.Disk.Slow(10 * time.Second)
		w.Restart()
		code := regexp.MustCompile(`[A-Z2-7]{20}`).FindString(w.Logs.String())
		w.Me.Say("/start " + code)
		w.DiscordChat(w.Discord.DM("3")).Ask("/help", "no owner yet") // fails unless acknowledged within 3 s
		w.Me.Sees("You are an owner")
	})
}
