package secret

import (
	"errors"
	"net/url"
)

// WithoutURL drops the address that net/http puts in its errors, as that can hold a token or a password.
func WithoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
