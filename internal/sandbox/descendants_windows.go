package sandbox

import (
	"os"
	"os/exec"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// adoptDescendants joins a job object that holds its members to the budget, and kills them when this process exits.
func adoptDescendants(b Budget) error {
	object, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var info windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	info.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	// The supervisor is a member too, and gets its own share on top.
	if b.Memory > 0 {
		info.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_JOB_MEMORY
		info.JobMemoryLimit = uintptr(b.Memory + 128<<20)
	}
	if b.Processes > 0 {
		info.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_ACTIVE_PROCESS
		info.BasicLimitInformation.ActiveProcessLimit = uint32(b.Processes + 1)
	}
	_, err = windows.SetInformationJobObject(object, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(object, windows.CurrentProcess())
}

// endDescendants is left to the job object, so the supervisor must exit after each program.
func endDescendants(*os.Process) (left, gone bool) { return false, false }

func await(cmd *exec.Cmd) (int, error) {
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// A census has nothing to find, because the job object refuses whatever is over the budget.
type census struct{}

const censusInterval = time.Hour

func (*host) newCensus(int) *census { return &census{} }

func (*census) exceeds(Budget) Resource { return "" }

func (*census) namelessBytes() int64 { return 0 }
