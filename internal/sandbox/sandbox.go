// Package sandbox runs a program under a supervisor, which is this binary
// executed again. The supervisor has the kernel confine the program, holds it
// to a budget, and ends everything that the program started as soon as it
// exits, is cancelled, or Sayso dies.
//
// A supervisor runs one program at a time, so every process below it belongs to
// that program. It then waits for the next, because starting this binary costs
// more than most commands do. Its standard input carries the programs and stays
// open. The end of that input tells it to stop, which also works when Sayso is
// killed and can send nothing.
package sandbox

import "io"

// A Program is what to run, and within which limits.
type Program struct {
	Argv []string
	Dir  string
	Env  []string
	// Input may be nil. An *os.File is handed to the program as it is.
	Input io.Reader
	// Output and Errors may be nil, or the same comparable writer. A write that fails ends the program.
	// Each is read at a limited rate, so a program that prints without pause has to wait.
	Output, Errors io.Writer
	// Limits is nil for a program that is not confined.
	Limits *Limits
	Budget Budget
}

// Limits is what a confined program may reach, besides reading the system's
// folders and writing a temporary folder of its own. All paths are absolute.
type Limits struct {
	Read  []string // may be read and executed
	Write []string // may be changed too
	// Hidden paths are cut out of everything that contains them. A path in Read
	// or Write that lies strictly inside a hidden one stays usable.
	Hidden []string
	// Frozen paths are cut out of Write in the same way, but stay readable.
	Frozen []string
	// Files may be made, changed and removed, though their folder is closed. So may
	// what is named after one of them and lies beside it, such as a database's journal.
	Files []string
	// Seamless lets a folder from which something was cut out still be listed, and take new
	// entries. Like Files, it slows each opening of a file, since the supervisor has to look at it.
	Seamless bool
	Network  bool
	// Bare is for running this binary itself. It gets no temporary folder, and
	// of the system's files only the shared libraries.
	Bare bool
	// MaxABI, if set, is the newest version of Landlock to use. Tests set it to act as an older kernel.
	MaxABI int
}

// A Budget is what a program may use up, with all its processes together. Zero means no limit.
type Budget struct {
	Memory    int64 // bytes in use, not counting files that are mapped
	Processes int   // processes and threads
	Temp      int64 // bytes in its temporary folder, and in open files that have no name
	Cache     int64 // bytes in CacheDir, including what earlier programs left there
	CacheDir  string
	// DataDir lies on the disk whose reserve the program must leave to the database.
	DataDir string
}

// A Resource is something that a program can run out of.
type Resource string

// The resources. Each but the last two is a field of Budget.
const (
	Memory    Resource = "memory"
	Processes Resource = "processes"
	Temp      Resource = "temp"
	Cache     Resource = "cache"
	// SharedProcesses is the limit of the container or service that Sayso runs in.
	SharedProcesses Resource = "shared processes"
	// Disk is the room on the disk of Budget.DataDir.
	Disk Resource = "disk"
)

// An Outcome is how a program ended.
type Outcome struct {
	// Status is the exit status. It is 126 for a program that could not be started, which says why on Errors.
	Status int
	// Exceeded is set if the program went over its budget, and so was ended.
	Exceeded Resource
	// Left says that the program left processes behind, which were ended.
	Left bool
	// TriedNetwork says that the program was refused the network.
	TriedNetwork bool
}

// An order is a Program as the supervisor is sent it.
type order struct {
	Argv   []string
	Dir    string
	Env    []string
	Limits *Limits
	Budget Budget
	// Handles are the standard streams, on a system that passes files by number.
	Handles []uintptr
}

// A report is a supervisor's answer to an order: first the process, if one started, and then the outcome.
type report struct {
	Started int
	Outcome Outcome
	// Reusable says that nothing of the program remains, so the supervisor can take another.
	Reusable bool
}
