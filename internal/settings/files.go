package settings

import (
	"cmp"
	"maps"
	"path/filepath"
	"runtime"
)

// readFiles adds the variables of both settings files to those of the environment.
// Neither file sees the other, so a stranger's .env cannot build an address from the user's keys.
func (s *Settings) readFiles(dotenvPath string) (problems []error) {
	if dotenvPath != "" {
		var err error
		s.DotEnv, err = filepath.Abs(dotenvPath)
		problems = append(problems, err)
	}
	s.UserFile = s.userFile()
	environment := maps.Clone(s.variables)
	s.origins, s.overruled = map[string]string{}, map[string]string{}
	for _, path := range []string{s.DotEnv, s.UserFile} {
		variables, faults := readFile(path, environment)
		problems = append(problems, faults...)
		if variables != nil {
			s.Files = append(s.Files, path)
		}
		for name, value := range variables {
			if s.variables[name] == "" {
				s.variables[name], s.origins[name] = value, path
			} else if s.origins[name] != "" {
				s.overruled[name] = value
			}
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
