package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/tools"
)

// A diagnosis works out, from a command's output and ending, what stood in its way.
// The kernel does not say what it refused, so each finding is a guess and is worded as one.
type diagnosis struct {
	config *Config
	env    tools.Env
	launch launch
	end    ending
	output string
}

// advise returns notes for the model on what the confinement did to a command, and what would work instead.
func (r *Runner) advise(env tools.Env, l launch, end ending, output string) []string {
	if l.plainReader {
		output = ownComplaints(output, l.argv)
	}
	d := diagnosis{config: &r.config, env: env, launch: l, end: end, output: output}
	notes := []string{d.leftProcess(), d.timeout(), d.missedSecret(), d.lowDisk()}
	if r.Confinement() == nil {
		notes = append(notes, d.obstacles()...)
	}
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	for i, note := range notes {
		notes[i] = "[" + note + "]"
	}
	return notes
}

// ownComplaints keeps the lines in which a program of the command speaks for itself, as in
// "cat: x: Permission denied". The rest is what it read, and a log is full of other programs' errors.
func ownComplaints(output string, argv []string) string {
	speakers := strings.FieldsFunc(strings.Join(argv, " "), isSeparator)
	speakers = append(speakers, "fatal", "error", "warning", "grep") // as git and egrep speak
	var complaints strings.Builder
	for line := range strings.Lines(output) {
		if speaker, _, ok := strings.Cut(line, ": "); ok && slices.Contains(speakers, speaker) {
			complaints.WriteString(line)
		}
	}
	return complaints.String()
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t\n;&|()`'\"", r) }

// orApprove ends a note on something that an approved command could do.
func (d diagnosis) orApprove() string { return " If that is why it failed, " + d.launch.toApprove }

func (d diagnosis) approved() bool { return d.launch.access == approved }

// says reports whether the output contains one of the phrases, which are in lower case.
func (d diagnosis) says(phrases ...string) bool { return lineWith(d.output, phrases...) != "" }

func (d diagnosis) leftProcess() string {
	if !d.end.Left || d.end.Exceeded != "" {
		return ""
	}
	const note = "It left a process running, which was ended."
	if d.env.Background == nil || d.launch.custom {
		return note
	}
	return note + ` To keep one running, call with "background": true and no "&".`
}

func (d diagnosis) timeout() string {
	if !d.end.timedOut || d.launch.custom || d.launch.timeout >= maxTimeout {
		return ""
	}
	const note = `If it is only slow, call again with a longer "timeout"`
	if d.env.Background == nil || d.launch.background {
		return note + "."
	}
	return note + `, or with "background": true.`
}

// lowDisk also speaks after a command that was not stopped, since one call can take all the room at once.
func (d diagnosis) lowDisk() string {
	dir := d.config.DataDir()
	if dir == "" {
		return ""
	}
	disk := room.On(dir)
	if disk.Spare() >= 0 {
		return ""
	}
	return fmt.Sprintf("The disk is nearly full: %s is free, and Sayso keeps %s for its database. "+
		"Until there is more, commands can read and delete, as du and rm do, but write little. Tell the user.",
		human.Size(disk.Free), human.Size(disk.Reserve))
}

// missedSecret notices a failed command that speaks of a secret for which it did not ask.
func (d diagnosis) missedSecret() string {
	if !d.end.failed() || d.launch.custom || d.launch.plainReader {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(d.config.Secrets)) {
		if strings.Contains(d.output, name) && !slices.Contains(d.launch.secrets, name) {
			return "It was not given " + name + ". " +
				"To ask for that, start the command with: export " + name + "=$" + name + ";"
		}
	}
	return ""
}

// obstacles words the ways in which the confinement seems to have failed the command.
func (d diagnosis) obstacles() []string {
	local := cmp.Or(d.programObstacle(), d.systemObstacle(), d.pathObstacle())
	switch {
	case d.approved() || d.end.Exceeded != "":
	case d.neededNetwork(local != ""):
		return []string{local, "It tried to use the network. " +
			"Without approval a command has none, not even localhost." + d.orApprove()}
	case local == "" && d.mayHaveNeededToWrite():
		return []string{"It ran without approval, so it could write only in $TMPDIR." + d.orApprove()}
	}
	return []string{local}
}

// neededNetwork wants more than a refused socket, because Java and Python's requests
// open one as they start, only to learn whether IPv6 works. Taking that for a need
// would send the model to ask for approval whenever one of their tests fails.
func (d diagnosis) neededNetwork(explained bool) bool {
	switch {
	case strings.Contains(d.output, "GOPROXY=off"):
		return true
	case !d.end.TriedNetwork:
		return false
	case d.says("not permitted", "eperm",
		"resolve", "resolution", "connect", "getaddrinfo", "unknown host", "unknownhost", "protocol family"):
		return true
	case !d.end.failed():
		return false
	}
	terse := !explained && !strings.Contains(d.output, "\n") // One line may well leave out the cause.
	return terse || d.says("network", "socket", "unreachable", "download", "fetch", "offline", "localhost", "127.0.0.1")
}

func (d diagnosis) mayHaveNeededToWrite() bool {
	failedAloud := d.end.Status != 0 && d.output != "" && !d.launch.plainReader
	return d.launch.access == unasked && (failedAloud || d.refusal() != "")
}

// refusal returns the line that most clearly reports a refused call, or "".
func (d diagnosis) refusal() string {
	return cmp.Or(lineWith(d.output, "permission denied", "read-only file system", "accessdeniedexception"),
		lineWith(d.output, "operation not permitted"))
}

// lineWith returns the first line that contains one of the phrases, whatever its case.
func lineWith(text string, phrases ...string) string {
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) }) {
			return line
		}
	}
	return ""
}
