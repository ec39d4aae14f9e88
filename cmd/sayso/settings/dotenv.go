package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sayso/sayso/internal/dotenv"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	maxDotEnv     = 1 << 20
	maxConfigFile = 16 << 20 // more than the readers of those files take
)

// parseFile returns the variables of a settings file.
// A ${NAME} in it is looked up in environment, and then in the lines above.
func parseFile(path, text string, environment map[string]string) (variables map[string]string, problems []error) {
	variables = map[string]string{}
	lookup := func(name string) string { return cmp.Or(environment[fold(name)], variables[fold(name)]) }
	faults := dotenv.Parse(text, lookup, func(name, value string) {
		if value != "" {
			variables[fold(name)] = value
		}
	})
	for _, fault := range faults {
		problems = append(problems, fmt.Errorf("%s, %w", path, fault))
	}
	return variables, problems
}

func readText(path string) (string, textfile.Encoding, error) {
	data, err := textfile.Read(os.OpenFile, path, maxDotEnv)
	text, encoding, decodeErr := textfile.DecodeWestern(data)
	if err = cmp.Or(err, decodeErr); err != nil {
		err = fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, encoding, err
}

// Write sets variables in the settings file at path, and keeps all else in it.
// The file is replaced atomically, readable by its owner alone.
func Write(path string, values map[string]string) error {
	path = fspath.FollowLinks(path)
	text, encoding, err := readText(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	data, err := encoding.Encode(dotenv.Set(text, values))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; save it as UTF-8", path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return textfile.Save(path, data)
}
