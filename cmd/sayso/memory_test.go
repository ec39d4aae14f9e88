//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// memory returns the server's proportional set size in MiB, and how much of that is its data.
// The rest is pages of the binary, which the kernel can drop and read again.
func (s *stage) memory() (all, data float64) {
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", s.server.Process.Pid))
	s.ok(err)
	mib := func(field string) float64 {
		_, rest, _ := strings.Cut(string(rollup), "\n"+field+":")
		var kib float64
		_, err := fmt.Sscan(rest, &kib)
		s.ok(err)
		return kib / 1024
	}
	return mib("Pss"), mib("Pss_Anon")
}

func (s *stage) reportMemory(b *testing.B, state string) {
	all, data := s.memory()
	b.ReportMetric(all, state+"-MiB")
	b.ReportMetric(data, state+"-data-MiB")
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
	s.reportMemory(b, "idle")
	s.chat.Say("hello")
	s.chat.Await("Done: hello")
	s.reportMemory(b, "greeted")
	for i := range 45 { // 170 KB, which could be near 80% of 128k tokens
		s.chat.Say(fmt.Sprintf("turn %d. %s", i, strings.Repeat("some words ", 345)))
		s.chat.Await(fmt.Sprintf("Done: turn %d.", i))
	}
	s.reportMemory(b, "tokenizer")
}

// BenchmarkSoak keeps 20 chats at work for five minutes, and reports the mean memory of each minute.
func BenchmarkSoak(b *testing.B) {
	const minutes = 5
	s := newStage(b)
	s.write("work/big.txt", strings.Repeat("a line of the file that is read each time\n", 200))
	s.env["SAYSO_AUTO_APPROVE"] = "write_file"
	chats := s.allowChats(20)
	s.start()
	start, turn := time.Now(), 0
	for minute := 1; minute <= minutes; minute++ {
		var sum, samples float64
		for ; time.Since(start) < time.Duration(minute)*time.Minute; turn++ {
			pace := time.After(2500 * time.Millisecond)
			text := fmt.Sprintf("turn %d %s", turn, strings.Repeat("words ", 300))
			if turn%2 == 0 {
				text = `read_file {"path":"big.txt"}` + "\n" +
					fmt.Sprintf(`write_file {"path":"%d.txt","content":"x"}`, turn%10)
			}
			for _, chat := range chats {
				chat.Say(text)
			}
			<-pace
			all, _ := s.memory()
			sum, samples = sum+all, samples+1
		}
		b.ReportMetric(sum/samples, fmt.Sprintf("minute%d-MiB", minute))
	}
	s.chat.Say("still there?")
	s.chat.Await("Done: still there?")
	b.ReportMetric(float64(turn*len(chats)), "turns")
	b.ReportMetric(float64(s.model.count()), "model-calls")
}
