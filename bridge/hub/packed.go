package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/unpack"
)

// checkPacked refuses an archive that holds one of the secrets. It refuses a
// backup in any case, since that may hold keys which this process does not know.
func checkPacked(ctx context.Context, secrets secret.Set, file io.ReaderAt, size int64) error {
	err := unpack.Walk(ctx, file, size, func(name string, content io.Reader) error {
		if path.Base(name) == store.FileName {
			return errors.New("the file is or holds a backup of Sayso, " +
				"with its keys or everyone's conversations, so it cannot be sent")
		}
		found, err := secrets.Scan(content)
		if found {
			return errors.New("the archive holds one of Sayso's secrets, so it cannot be sent; pack a copy without that")
		}
		return err
	})
	if errors.Is(err, unpack.ErrTooMuch) {
		return fmt.Errorf("the archive cannot be checked for secrets, as %w; send it in parts", err)
	}
	return err
}
