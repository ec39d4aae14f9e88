package settings

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/child"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/dotenv"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/textfile"
)

// A LocalFile is a .env as it was at one moment. What is shown, trusted and
// applied is this one reading, so the file cannot be swapped in between.
type LocalFile struct {
	Path string
	// Exists is false also for a folder of that name, such as a Python environment.
	Exists bool

	text        string
	records     string // the folder of the record
	environment map[string]string
}

// ReadLocal reads the .env at path, and applies nothing of it.
func ReadLocal(environ []string, path string) (LocalFile, error) {
	return fromEnviron(environ).readLocal(path)
}

func (s Settings) readLocal(path string) (LocalFile, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return LocalFile{}, err
	}
	f := LocalFile{Path: path, records: s.trustRecords, environment: s.environment}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return f, nil //nolint:nilerr // What cannot be found sets nothing.
	}
	data, err := textfile.Read(os.OpenFile, path, maxDotEnv)
	if err != nil {
		return f, fmt.Errorf("cannot read %s: %w", path, err)
	}
	f.Exists = true
	if f.text, err = textfile.Decode(data); err != nil {
		f.text = string(data) // An encrypted file sets nothing, but a damaged one may.
	}
	return f, nil
}

// trustFolder is where trust is recorded, beside the user's file. It is worked
// out before any file is read, so that none can move it.
func (s Settings) trustFolder() string {
	file := s.UserFile
	if file == "" { // A service may start without HOME.
		account, err := user.Current()
		if err != nil {
			return ""
		}
		file = Settings{variables: map[string]string{"HOME": account.HomeDir}}.userFile()
	}
	if file == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(file), "trusted")
}

// record returns the file that holds the trust in f's place, and what it holds if f is trusted as it is.
// A .env that is a link is not followed: its relative paths would mean something else in another folder.
func (f LocalFile) record() (path, content string) {
	place := filepath.Join(fspath.FollowLinks(filepath.Dir(f.Path)), filepath.Base(f.Path))
	return filepath.Join(f.records, digest.Of(place)), digest.Of(f.text) + " " + place + "\n"
}

// standing reports whether f is trusted as it is, and whether anything has been trusted in its place.
func (f LocalFile) standing() (trusted, known bool) {
	if f.records == "" || !f.Exists {
		return false, false
	}
	path, content := f.record()
	recorded, err := os.ReadFile(path)
	return string(recorded) == content, err == nil
}

// Trusted reports whether the file has been accepted as it is, in this place.
func (f LocalFile) Trusted() bool {
	trusted, _ := f.standing()
	return trusted
}

// Trust accepts the file as it was read.
func (f LocalFile) Trust() error {
	if f.records == "" {
		return errors.New("this user has no home folder in which to record what is trusted; set HOME")
	}
	path, content := f.record()
	err := os.MkdirAll(f.records, 0o700)
	if err == nil {
		err = textfile.Save(path, []byte(content))
	}
	if err != nil {
		return fmt.Errorf("cannot record that %s is trusted: %w\nThis user must be able to write %s",
			f.Path, err, f.records)
	}
	return nil
}

// Names lists the variables that the file sets.
func (f LocalFile) Names() []string { return dotenv.Names(f.text) }

// SteersCommands reports whether the file sets something that commands and servers would inherit, such as PATH.
func (f LocalFile) SteersCommands() bool { return slices.ContainsFunc(f.Names(), inherited) }

func inherited(name string) bool { return len(child.Environ([]string{name + "="})) > 0 }

// With is the file as it reads once Write has set these values in it. Trusting
// that, and not a new reading, leaves out whatever else has been written since.
func (f LocalFile) With(values map[string]string) LocalFile {
	f.Exists, f.text = true, dotenv.Set(f.text, values)
	return f
}

// An UntrustedError says that a .env sets some of Sayso's settings, and has not been accepted as it is.
type UntrustedError struct {
	Path    string
	Changed bool // it was trusted once
	Names   []string
}

func (e *UntrustedError) Error() string {
	if e.Changed {
		return printable(e.Path) + " has changed since it was trusted, so Sayso has stopped"
	}
	const mostNamed = 3
	names := strings.Join(e.Names[:min(len(e.Names), mostNamed)], ", ")
	if more := len(e.Names) - mostNamed; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("%s sets %s, and is not trusted yet, so Sayso has stopped", printable(e.Path), names)
}

// untrusted returns why Sayso must not go on without the .env that it has left unread, or nil.
// The other settings must be resolved, since they say which further variables Sayso reads.
func (s Settings) untrusted(all roster) *UntrustedError {
	trusted, known := s.local.standing()
	names := s.local.Names()
	if trusted || len(names) == 0 {
		return nil
	}
	referenced := s.referenced()
	names = slices.DeleteFunc(names, func(name string) bool {
		return !all.concerns(name) && !slices.Contains(referenced, fold(name))
	})
	if len(names) == 0 {
		return nil
	}
	return &UntrustedError{Path: s.DotEnv, Changed: known, Names: names}
}
