package sandbox

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/sayso/sayso/internal/child"
)

// stopTime is how long a supervisor gets to end its program and clear up, before it is killed.
const stopTime = 3 * time.Second

// A supervisor is a supervising process as Sayso sees it. What that process does is in supervise.go.
type supervisor struct {
	cmd      *exec.Cmd
	lifeline io.Closer // its standard input; closing that tells it to stop
	orders   *gob.Encoder
	reports  *gob.Decoder
	courier  courier
	expiry   *time.Timer // runs while it is idle
	stopped  sync.Once
}

func startSupervisor() (*supervisor, error) {
	self, err := child.Self()
	if err != nil {
		return nil, err
	}
	s := &supervisor{cmd: exec.Command(self, superviseFlag)}
	// Its threads count against the same limits as Sayso's, so it keeps to a few.
	s.cmd.Env = append(child.Environ(os.Environ()), "GOMAXPROCS=2")
	child.Detach(s.cmd)
	release, err := s.courier.connect(s.cmd)
	if err != nil {
		return nil, err
	}
	defer release()
	lifeline, inErr := s.cmd.StdinPipe()
	answers, outErr := s.cmd.StdoutPipe()
	// Start comes even after a failure, since it is what closes the pipe that did open.
	if err := errors.Join(inErr, outErr, s.cmd.Start()); err != nil {
		s.courier.close()
		if s.cmd.Process != nil {
			_ = s.cmd.Process.Kill()
			_ = s.cmd.Wait()
		}
		return nil, err
	}
	s.lifeline, s.orders, s.reports = lifeline, gob.NewEncoder(lifeline), gob.NewDecoder(answers)
	return s, nil
}

// send hands over a program and its standard streams.
func (s *supervisor) send(o order, files [3]*os.File) (err error) {
	if o.Handles, err = s.courier.send(s.cmd.Process, files); err != nil {
		return err
	}
	return s.orders.Encode(o)
}

// await returns the last report on the current program.
func (s *supervisor) await() (report, error) {
	leader := 0
	for {
		var r report
		if err := s.reports.Decode(&r); err != nil {
			killOrphan(leader)
			return report{}, errors.New("the command was killed from outside")
		}
		if r.Started == 0 {
			return r, nil
		}
		leader = r.Started
	}
}

// killOrphan ends the process group of a program whose supervisor is gone. A leader of 0 never started.
func killOrphan(leader int) {
	if leader == 0 {
		return
	}
	if process, err := os.FindProcess(leader); err == nil {
		_ = child.Kill(process)
		_ = process.Release()
	}
}

// stop ends the supervisor with its program, and waits for that.
func (s *supervisor) stop() {
	s.stopped.Do(func() {
		_ = s.lifeline.Close()
		overdue := time.AfterFunc(stopTime, func() { _ = s.cmd.Process.Kill() })
		defer overdue.Stop()
		_ = s.cmd.Wait()
		s.courier.close()
	})
}
