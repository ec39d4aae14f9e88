package service

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// A Running is the service that this process is.
type Running struct {
	// Restart is the command that starts it again.
	Restart string
	// Loops says that its definition may have it started again after any failure, even a wrong setting.
	// Launchd knows no exceptions, and an upgrade leaves a system's unit as it was written.
	Loops bool
}

// Current reports whether a service manager started this very process.
// A program in a service's shell inherits its variables, so they do not tell alone.
func Current(getenv func(string) string) (Running, bool) {
	ofSystem := os.Getppid() == 1
	switch {
	case ofSystem && getenv("XPC_SERVICE_NAME") == name:
		return Running{Restart: "launchctl kickstart gui/" + strconv.Itoa(os.Getuid()) + "/" + name, Loops: true}, true
	case ofSystem && getenv("INVOCATION_ID") != "":
		return Running{Restart: "sudo systemctl restart " + currentUnit(), Loops: true}, true
	case getenv("SYSTEMD_EXEC_PID") == strconv.Itoa(os.Getpid()):
		return Running{Restart: "systemctl --user restart " + currentUnit()}, true
	}
	return Running{}, false
}

// currentUnit reads the unit's name from that of its control group.
func currentUnit() string {
	self, err := procfs.Self()
	if err != nil {
		return name
	}
	groups, _ := self.Cgroups()
	for _, group := range slices.Backward(groups) {
		if unit, ok := strings.CutSuffix(path.Base(group.Path), ".service"); ok {
			return unit
		}
	}
	return name
}
