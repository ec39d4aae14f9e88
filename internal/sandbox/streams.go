package sandbox

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// drainTime is how long a program's output is read after its end, in case a process that escaped holds the pipe open.
const drainTime = time.Second

// Output is read at a limited rate, or a program that prints without pause would cost Sayso a whole core.
// The rate is in bytes. Lines and reads count extra, since they are most of the work when they are short.
const (
	outputRate  = 4 << 20  // each second
	outputBurst = 32 << 20 // before the rate applies
	lineCost    = 16
	readCost    = 1 << 10
)

// streams connects a program's reader and writers to files that another process can be given.
type streams struct {
	files   [3]*os.File // the program's input, output and errors
	lent    []*os.File  // those of them that were opened here
	feed    *os.File    // our end of the input
	drains  []*drain
	copying sync.WaitGroup
}

// A drain is our end of an output pipe.
type drain struct {
	pipe  *os.File
	ended chan struct{} // closed when the program has ended
	err   error         // from the program's writer
}

// openStreams starts the copying. It calls fail if one of the program's writers does.
func openStreams(program Program, fail func(error)) (*streams, error) {
	s := &streams{}
	var errs [3]error
	s.files[0], errs[0] = s.input(program.Input)
	s.files[1], errs[1] = s.output(program.Output, fail)
	s.files[2] = s.files[1]
	if program.Errors != program.Output {
		s.files[2], errs[2] = s.output(program.Errors, fail)
	}
	if err := errors.Join(errs[:]...); err != nil {
		s.handedOver()
		return nil, errors.Join(err, s.finish())
	}
	return s, nil
}

func (s *streams) null() (*os.File, error) {
	file, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	s.lent = append(s.lent, file)
	return file, err
}

func (s *streams) input(from io.Reader) (*os.File, error) {
	switch from := from.(type) {
	case nil:
		return s.null()
	case *os.File:
		return from, nil
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.lent, s.feed = append(s.lent, theirs), ours
	// Nothing waits for this, because the program's end cannot interrupt a reader that blocks.
	go func() {
		_, _ = io.Copy(ours, from)
		_ = ours.Close()
	}()
	return theirs, nil
}

func (s *streams) output(to io.Writer, fail func(error)) (*os.File, error) {
	if to == nil {
		return s.null()
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	d := &drain{pipe: ours, ended: make(chan struct{})}
	s.lent, s.drains = append(s.lent, theirs), append(s.drains, d)
	s.copying.Go(func() {
		defer ours.Close()
		if d.err = d.copy(to); d.err != nil {
			fail(d.err)
		}
	})
	return theirs, nil
}

// copy returns the writer's error. A failed read only means that the output has ended.
func (d *drain) copy(to io.Writer) error {
	const pipeSize = 1 << 20 // the most that a pipe can hold when the program ends
	buffer := make([]byte, 32<<10)
	pace := rate.NewLimiter(outputRate, outputBurst)
	// A process that escaped could write for ever, so the bytes that come after the program's end are counted.
	for late := 0; late <= pipeSize; {
		n, err := d.pipe.Read(buffer)
		if n > 0 {
			if _, err := to.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if err != nil {
			break
		}
		d.rest(pace.ReserveN(time.Now(), n+lineCost*bytes.Count(buffer[:n], []byte{'\n'})+readCost).Delay())
		select {
		case <-d.ended:
			// The time that a slow writer took does not count, or it would lose the end of the output.
			late += n
			_ = d.pipe.SetReadDeadline(time.Now().Add(drainTime))
		default:
		}
	}
	return nil //nolint:nilerr // a failed read is the end of the output
}

// rest waits for so long, or until the program has ended.
func (d *drain) rest(pause time.Duration) {
	if pause > 0 {
		select {
		case <-d.ended:
		case <-time.After(pause):
		}
	}
}

// handedOver closes our copies of the program's files, so that its pipes end when it does.
func (s *streams) handedOver() {
	for _, file := range s.lent {
		_ = file.Close()
	}
}

// finish waits for the rest of the output, and returns the error of a writer that failed.
func (s *streams) finish() error {
	_ = s.feed.Close()
	for _, d := range s.drains {
		_ = d.pipe.SetReadDeadline(time.Now().Add(drainTime))
		close(d.ended)
	}
	s.copying.Wait()
	for _, d := range s.drains {
		if d.err != nil {
			return d.err
		}
	}
	return nil
}
