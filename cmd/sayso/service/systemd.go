package service

import (
	"fmt"
	"path/filepath"
	"strings"
)

func systemd(configDir string) *Manager {
	const unit = name + ".service"
	return &Manager{
		File:       filepath.Join(configDir, "systemd", "user", unit),
		LogCommand: "journalctl --user -u " + name,
		Advice:     "To keep it running while you are logged out: loginctl enable-linger",
		program:    "systemctl",
		definition: systemdUnit,
		probe:      []string{"--user", "daemon-reload"},
		start:      [][]string{{"--user", "daemon-reload"}, {"--user", "enable", unit}, {"--user", "restart", unit}},
		stop:       []string{"--user", "disable", "--now", unit},
		status:     []string{"--user", "is-active", unit},
		running:    "active",
	}
}

func systemdUnit(launch Launch) string {
	quote := func(v string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(v) + `"`
	}
	var environment strings.Builder
	for _, variable := range launch.Environ {
		fmt.Fprintf(&environment, "Environment=%s\n", quote(variable))
	}
	return fmt.Sprintf(`# %s
[Unit]
Description=%s

[Service]
ExecStart=%s serve
WorkingDirectory=%s
%sRestart=on-failure
RestartSec=5
# A wrong setting stays wrong, however often Sayso starts.
RestartPreventExitStatus=2
# Sayso alone gets SIGTERM, so that it can let a command finish.
KillMode=mixed
TimeoutStopSec=15
# A command that runs out of memory must not take the bot with it.
OOMPolicy=continue
TasksMax=8192
UMask=0077

[Install]
WantedBy=default.target
`, mark, launch.Description, quote(launch.Program), strings.ReplaceAll(launch.Folder, "%", "%%"), &environment)
}
