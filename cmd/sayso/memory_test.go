//go:build linux

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// mib is the server's proportional set size.
func (s *stage) mib() float64 {
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", s.server.Process.Pid))
	s.ok(err)
	_, rest, _ := strings.Cut(string(rollup), "\nPss:")
	kib, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	s.ok(err)
	return kib / 1024
}

// BenchmarkCatalogMemory measures memory with the real catalog and an OpenAI
// model: idle, after a greeting, and once the exact tokenizer has had to load.
func BenchmarkCatalogMemory(b *testing.B) {
	catalog, err := os.ReadFile("../../../shared/data/models-dev.json")
	if path := os.Getenv("SAYSO_TEST_CATALOG"); path != "" {
		catalog, err = os.ReadFile(path)
	}
	if err != nil {
		b.Skip("set SAYSO_TEST_CATALOG to a copy of models.dev's api.json")
	}
	s := newStage(b)
	s.model.catalog, s.env["SAYSO_MODEL"] = catalog, "openai/gpt-4o"
	s.start()
	time.Sleep(3 * time.Second)
	b.ReportMetric(s.mib(), "idle-MiB")
	s.chat.Say("hello")
	s.chat.Await("Done: hello")
	b.ReportMetric(s.mib(), "greeted-MiB")
	for i := range 45 { // 170 KB, which could be near 80% of 128k tokens
		s.chat.Say(fmt.Sprintf("turn %d. %s", i, strings.Repeat("some words ", 345)))
		s.chat.Await(fmt.Sprintf("Done: turn %d.", i))
	}
	b.ReportMetric(s.mib(), "tokenizer-MiB")
}

// BenchmarkSoak keeps 20 chats at work for ten minutes, and reports memory after each fifth of that.
func BenchmarkSoak(b *testing.B) {
	const chats, length = 20, 10 * time.Minute
	s := newStage(b)
	s.write("work/big.txt", strings.Repeat("a line of the file that is read each time\n", 200))
	s.env["SAYSO_AUTO_APPROVE"] = "write_file"
	for user := range chats {
		s.env["TELEGRAM_ALLOWED_USERS"] += fmt.Sprint(",", 100+user)
	}
	s.start()
	start, turn := time.Now(), 0
	for fifth := 1; fifth <= 5; fifth++ {
		var sum, samples float64
		for ; time.Since(start) < length*time.Duration(fifth)/5; turn++ {
			pace := time.After(2500 * time.Millisecond)
			text := fmt.Sprintf("turn %d %s", turn, strings.Repeat("words ", 300))
			if turn%2 == 0 {
				text = `read_file {"path":"big.txt"}` + "\n" + fmt.Sprintf(`write_file {"path":"%d.txt","content":"x"}`, turn%10)
			}
			for user := range chats {
				s.telegram.Private(int64(100 + user)).Say(text)
			}
			<-pace
			sum, samples = sum+s.mib(), samples+1
		}
		b.ReportMetric(sum/samples, fmt.Sprintf("MiB-min%02d", 2*fifth))
	}
	s.chat.Say("still there?")
	s.chat.Await("Done: still there?")
	b.ReportMetric(float64(turn*chats), "turns")
	b.ReportMetric(float64(s.model.count()), "model-calls")
}
