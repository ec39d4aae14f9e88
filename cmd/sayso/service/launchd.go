package service

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

func launchd(home string) *Manager {
	domain := fmt.Sprintf("gui/%d", os.Getuid())
	file := filepath.Join(home, "Library", "LaunchAgents", name+".plist")
	log := filepath.Join(home, "Library", "Logs", name+".log")
	return &Manager{
		File:       file,
		LogCommand: "tail ~/Library/Logs/" + name + ".log",
		Advice:     "It runs while you are logged in and the Mac is awake.",
		program:    "launchctl",
		definition: func(launch Launch) string { return launchdAgent(launch, log) },
		probe:      []string{"print", domain},
		start:      [][]string{{"bootstrap", domain, file}},
		stop:       []string{"bootout", domain + "/" + name},
		stopsFirst: true,
		status:     []string{"print", domain + "/" + name},
		running:    "state = running",
	}
}

func launchdAgent(launch Launch, log string) string {
	var environment strings.Builder
	for _, variable := range launch.Environ {
		key, value, _ := strings.Cut(html.EscapeString(variable), "=")
		fmt.Fprintf(&environment, "\t\t<key>%s</key><string>%s</string>\n", key, value)
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!-- %s -->
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>serve</string></array>
	<key>WorkingDirectory</key><string>%s</string>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ExitTimeOut</key><integer>15</integer>
	<key>Umask</key><integer>63</integer>
	<key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`, mark, name, html.EscapeString(launch.Program), html.EscapeString(launch.Folder),
		&environment, html.EscapeString(log))
}
