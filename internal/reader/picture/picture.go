// Package picture makes pictures fit for a model: upright, of a modest size,
// and in a format that every provider takes. Fit belongs in the reader's child.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers its decoder
	"image/jpeg"
	"image/png"
	"io"

	_ "golang.org/x/image/bmp" // registers its decoder
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/tiff" // this and the next register their decoders
	_ "golang.org/x/image/webp"
)

const (
	// MaxSide is the longest side in pixels. Providers shrink or refuse what is much larger.
	MaxSide   = 1568
	maxBytes  = 1 << 20
	maxPixels = 120_000_000
)

var errDamaged = errors.New("this picture is damaged, or of a rare kind; ask for it as JPEG or PNG")

// An Image is an encoded picture, with its media type.
type Image struct {
	MediaType string
	Data      []byte
}

// Fit makes an Image of a PNG, JPEG, GIF, WebP, BMP or TIFF file, and gives the upright size of the original.
func Fit(file *io.SectionReader) (Image, image.Point, error) {
	whole := func() io.Reader { return io.NewSectionReader(file, 0, file.Size()) }
	config, _, err := image.DecodeConfig(essentials(file))
	if err == nil && int64(config.Width)*int64(config.Height) > maxPixels {
		return Image{}, image.Point{}, fmt.Errorf(
			"this picture has %d×%d pixels, over the limit of %d million; ask for a smaller one",
			config.Width, config.Height, maxPixels/1_000_000)
	}
	// Even a picture that is passed on unchanged is decoded, as a provider would refuse a broken one.
	source, format, err := image.Decode(whole())
	if _, badPNG := errors.AsType[png.FormatError](err); badPNG {
		source, err = png.Decode(essentials(file))
		format = "" // It must be encoded anew.
	}
	if err != nil || source.Bounds().Empty() {
		return Image{}, image.Point{}, errDamaged
	}
	turn, size := orientation(file), source.Bounds().Size()
	if turn >= 5 {
		size.X, size.Y = size.Y, size.X
	}
	small := max(size.X, size.Y) <= MaxSide && file.Size() <= maxBytes
	if turn == 1 && small && (format == "png" || format == "jpeg") && opaque(source) {
		data, err := io.ReadAll(whole())
		return Image{"image/" + format, data}, size, err
	}
	fitted, err := encode(upright(source, turn, size), format == "jpeg")
	return fitted, size, err
}

// essentials is the file, and of a PNG only the chunks that make its pixels. Viewers
// pass over damage in the others, such as a colour profile, where Go's decoder gives up.
func essentials(file *io.SectionReader) io.Reader {
	var head [8]byte
	if _, err := file.ReadAt(head[:], 0); err != nil || string(head[:]) != "\x89PNG\r\n\x1a\n" {
		return io.NewSectionReader(file, 0, file.Size())
	}
	parts := []io.Reader{io.NewSectionReader(file, 0, 8)}
	for at := int64(8); ; {
		if _, err := file.ReadAt(head[:], at); err != nil {
			return io.MultiReader(parts...)
		}
		size := 12 + int64(binary.BigEndian.Uint32(head[:])) // with its length, name and checksum
		if critical := head[4] <= 'Z'; critical || string(head[4:]) == "tRNS" {
			parts = append(parts, io.NewSectionReader(file, at, size))
		}
		at += size
	}
}

func opaque(picture image.Image) bool {
	known, ok := picture.(interface{ Opaque() bool })
	return ok && known.Opaque()
}

// upright turns source and shrinks it to MaxSide, on white. Size is its size once turned.
func upright(source image.Image, turn int, size image.Point) image.Image {
	scale := min(1, MaxSide/float64(max(size.X, size.Y)))
	width := max(1, int(float64(size.X)*scale+0.5))
	height := max(1, int(float64(size.Y)*scale+0.5))
	target := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(target, target.Rect, image.White, image.Point{}, draw.Src)
	w, h := float64(target.Rect.Dx()), float64(target.Rect.Dy())
	x, y := w/float64(size.X), h/float64(size.Y)
	matrix := [...]f64.Aff3{
		1: {x, 0, 0, 0, y, 0}, 2: {-x, 0, w, 0, y, 0}, 3: {-x, 0, w, 0, -y, h}, 4: {x, 0, 0, 0, -y, h},
		5: {0, x, 0, y, 0, 0}, 6: {0, -x, w, y, 0, 0}, 7: {0, -x, w, -y, 0, h}, 8: {0, x, 0, -y, 0, h},
	}[turn]
	// Transform needs no buffer, where Scale would take 32 bytes for each pixel of one.
	draw.BiLinear.Transform(target, matrix, source, source.Bounds(), draw.Over, nil)
	return target
}

// encode prefers PNG, which keeps small print sharp, unless the picture is a photo or would be large.
func encode(picture image.Image, photo bool) (Image, error) {
	var out bytes.Buffer
	if !photo {
		if err := png.Encode(&out, picture); err != nil || out.Len() <= maxBytes/2 {
			return Image{"image/png", out.Bytes()}, err
		}
		out.Reset()
	}
	err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: 85})
	return Image{"image/jpeg", out.Bytes()}, err
}
