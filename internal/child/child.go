// Package child holds what all of Sayso's child processes have in common: an
// environment without secrets, and a process group of their own.
package child

import (
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// passed names the variables that a child inherits, besides LC_*.
const passed = "PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TMPDIR " +
	"SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO " +
	"HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY " +
	// Windows programs do not start without these.
	"SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH " +
	"APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROCESSOR_ARCHITECTURE"

// Environ picks from parent the variables that a child may see. A proxy's
// address loses its user and password. The result is never nil, which
// exec.Cmd would take to mean everything.
func Environ(parent []string) []string {
	names := strings.Fields(passed)
	env := []string{}
	for _, entry := range parent {
		name, value, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		if !slices.Contains(names, upper) && !isLocale(name) {
			continue
		}
		if strings.HasSuffix(upper, "_PROXY") && strings.Contains(value, "@") {
			proxy, err := url.Parse(value)
			if err != nil || proxy.User == nil {
				continue
			}
			proxy.User = nil
			value = proxy.String()
		}
		env = append(env, name+"="+value)
	}
	return env
}

// isLocale knows each name in full, because people also use LC_ variables to pass other values through ssh.
func isLocale(name string) bool {
	category, ok := strings.CutPrefix(name, "LC_")
	categories := []string{"ALL", "COLLATE", "CTYPE", "MESSAGES", "MONETARY", "NUMERIC", "TIME"}
	return ok && slices.Contains(categories, category)
}

// Self is the path by which this program can be started again.
func Self() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still there after an upgrade has replaced the file
	}
	return os.Executable()
}

// Detach gives cmd a process group of its own and no terminal, so that signals
// meant for Sayso do not reach it.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = ownGroup() }

// Getenv returns a variable's value in an environment.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
