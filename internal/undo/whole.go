package undo

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"time"
)

// A clone or a link holds a file whole, and takes no room for as long as the
// original is there. A link shares later writes, so it saves only from a move or a deletion.

var errReplaced = errors.New("the file was replaced meanwhile")

// clone returns the entry of a file with a clone.
func (v *vault) clone(name string, e entry) (entry, error) {
	original, err := v.openFile(name)
	if err != nil {
		return e, err
	}
	defer original.Close()
	kept := e
	kept.Whole = rand.Text()
	if err := v.cloneFile(original, v.path(wholeDir, kept.Whole)); err != nil {
		return e, err
	}
	v.intake.unsynced = append(v.intake.unsynced, v.path(wholeDir, kept.Whole))
	return kept, nil
}

// link returns the entry of a file with a link.
func (v *vault) link(name string, e entry) (entry, error) {
	kept := e
	kept.Whole, kept.Linked = fmt.Sprintf("%x-%x-%x", e.Inode, e.Size, e.Modified), true
	if v.hasWhole(kept) {
		return kept, nil
	}
	err := v.betweenFolders(name, func(inFolder, inVault *os.File) error {
		return linkFile(inFolder, path.Base(name), inVault, kept.Whole)
	})
	if err == nil && !v.hasWhole(kept) {
		err = cmp.Or(os.Remove(v.path(wholeDir, kept.Whole)), errReplaced)
	}
	if err != nil {
		return e, err
	}
	return kept, nil
}

// linkBack gives a file that is held whole a name in the folder again, without copying it.
func (v *vault) linkBack(e entry, name string) error {
	return v.betweenFolders(name, func(inFolder, inVault *os.File) error {
		return linkFile(inVault, e.Whole, inFolder, path.Base(name))
	})
}

// betweenFolders opens the folder that holds name, and the vault's. Working
// from those, a link that a running command puts on the way leads nowhere else.
func (v *vault) betweenFolders(name string, do func(inFolder, inVault *os.File) error) error {
	inFolder, err := v.root.Open(path.Dir(name) + "/.")
	if err != nil {
		return err
	}
	defer inFolder.Close()
	inVault, err := os.Open(v.path(wholeDir))
	if err != nil {
		return err
	}
	defer inVault.Close()
	return do(inFolder, inVault)
}

// hasWhole is false of a link whose file has been written to since.
func (v *vault) hasWhole(e entry) bool {
	if e.Whole == "" {
		return false
	}
	info, err := os.Lstat(v.path(wholeDir, e.Whole))
	if err != nil {
		return false
	}
	held := entryOf(info, time.Time{})
	return held.Kind == file && held.Size == e.Size && (!e.Linked || e.Immutable || held.Modified == e.Modified)
}

func (v *vault) openWhole(e entry) (*os.File, error) {
	if !v.hasWhole(e) {
		return nil, errGone
	}
	return os.Open(v.path(wholeDir, e.Whole))
}
