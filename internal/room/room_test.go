package room

import (
	"path/filepath"
	"testing"
)

func TestAMissingPathIsOnItsParentsDisk(t *testing.T) {
	dir := t.TempDir()
	here, below := On(dir), On(filepath.Join(dir, "not", "yet"))
	if here.Reserve <= 0 || here.Reserve > maxReserve || below.Reserve != here.Reserve {
		t.Errorf("the folder is on %+v, and a path below it on %+v", here, below)
	}
}
