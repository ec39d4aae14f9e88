package backup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	// keylessMark ends the name of a file in an archive that lacks its keys, and so must replace no file that has them.
	keylessMark = ".keyless"
	maxCleaned  = 16 << 20 // bytes of a file whose keys are taken out
)

// withoutKeys returns the parts that a plain backup has, and names what it leaves out. The first part
// is the database. It changes that, and makes copies beside it of the files that it must change.
func withoutKeys(parts []Part, from Source) (kept []Part, leftOut []string, err error) {
	keys, database := newKeyFinder(from.Secrets), parts[0]
	holdsKey := func(address string) bool { return keys.fromValue("", address) != address }
	servers, err := store.DropKeys(database.Path, holdsKey)
	if err != nil {
		return nil, nil, fmt.Errorf("taking the keys out of the database's copy: %w", err)
	}
	for _, name := range servers {
		leftOut = append(leftOut, "the sign-in or the address of the MCP server "+name)
	}
	kept = []Part{database}
	for i, part := range parts[1:] {
		if info, err := os.Stat(part.Path); err != nil || !info.Mode().IsRegular() {
			kept = append(kept, part)
			continue
		}
		isSettings := slices.ContainsFunc(from.Settings,
			func(p Part) bool { return fspath.LeadsInto(part.Path, p.Path) })
		if isSettings || strings.HasSuffix(part.Name, ".env") {
			leftOut = append(leftOut, part.Path)
			continue
		}
		switch text, clean, err := keys.fromFile(part); {
		case err != nil:
			leftOut = append(leftOut, fmt.Sprintf("%s, in which no keys could be looked for: %v", part.Path, err))
		case clean == text:
			kept = append(kept, part)
		default:
			cleaned := Part{part.Name + keylessMark, filepath.Join(filepath.Dir(database.Path), fmt.Sprint(i))}
			if err := os.WriteFile(cleaned.Path, []byte(clean), 0o600); err != nil {
				return nil, nil, err
			}
			kept, leftOut = append(kept, cleaned), append(leftOut, "the keys that are written into "+part.Path)
		}
	}
	for _, part := range from.Settings {
		if !slices.Contains(leftOut, part.Path) {
			leftOut = append(leftOut, part.Path)
		}
	}
	return kept, leftOut, nil
}

// fromFile returns a file's text with and without its keys. If it has none, both may be "".
func (f keyFinder) fromFile(part Part) (text, clean string, err error) {
	isConfiguration := strings.HasSuffix(part.Name, ".json") && !strings.HasPrefix(part.Name, dataPrefix)
	if !isConfiguration {
		if found, err := holdsSecret(part.Path, f.known); !found {
			return "", "", err
		}
	}
	data, err := textfile.Read(os.OpenFile, part.Path, maxCleaned)
	if err == nil {
		text, err = textfile.Decode(data)
	}
	if err != nil || !isConfiguration || strings.TrimSpace(text) == "" {
		return text, f.known.Hide(text), err
	}
	clean, err = f.fromJSON(text)
	return text, clean, err
}

func holdsSecret(path string, known secret.Set) (bool, error) {
	file, _, err := textfile.Open(os.OpenFile, path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return known.Scan(file)
}
