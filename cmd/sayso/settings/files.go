package settings

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// readFiles adds the variables of a trusted .env, and of the user's file, to those of the environment.
// Neither file sees the other, so a .env cannot build an address from the user's keys.
func (s *Settings) readFiles(dotenvPath string) (problems []error) {
	if dotenvPath != "" {
		var err error
		s.local, err = s.readLocal(dotenvPath)
		s.DotEnv, problems = s.local.Path, append(problems, err)
	}
	if s.local.Trusted() {
		problems = append(problems, s.apply(s.DotEnv, s.local.text)...)
	}
	// A folder in the file's place is a mount with no source.
	if info, err := os.Stat(s.UserFile); errors.Is(err, os.ErrNotExist) || err == nil && info.IsDir() {
		return problems
	}
	text, _, err := readText(s.UserFile)
	if err != nil {
		return append(problems, err)
	}
	return append(problems, s.apply(s.UserFile, text)...)
}

// apply takes from a file the variables that have no value yet.
func (s *Settings) apply(path, text string) (problems []error) {
	variables, problems := parseFile(path, text, s.environment)
	s.Files = append(s.Files, path)
	for name, value := range variables {
		if s.variables[name] == "" {
			s.variables[name], s.origins[name] = value, path
		}
	}
	return problems
}

// userFile is sayso/sayso.env in the user's configuration folder, or "" if the environment names no home.
func (s Settings) userFile() string {
	folder := "~/.config"
	switch xdg := s.Getenv("XDG_CONFIG_HOME"); {
	case filepath.IsAbs(xdg):
		folder = xdg
	case runtime.GOOS == "windows":
		folder = cmp.Or(s.Getenv("APPDATA"), "~/AppData/Roaming")
	case runtime.GOOS == "darwin":
		folder = "~/Library/Application Support"
	}
	path, _ := s.absolute(folder+"/sayso/sayso.env", "")
	return path
}

// Origin is the file that gave a variable its value, or "" for the environment.
func (s Settings) Origin(name string) string { return s.origins[fold(name)] }
