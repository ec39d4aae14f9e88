package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"testing"
)

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func fit(t *testing.T, data []byte) (Image, image.Image) {
	t.Helper()
	fitted, _, err := Fit(section(data))
	if err != nil {
		t.Fatal(err)
	}
	shown, format, err := image.Decode(bytes.NewReader(fitted.Data))
	if err != nil || fitted.MediaType != "image/"+format {
		t.Fatalf("%s called %s: %v", format, fitted.MediaType, err)
	}
	return fitted, shown
}

func bright(c color.Color) bool { r, _, _, _ := c.RGBA(); return r > 0xc000 }

// photo is 64×32 and black, with a white corner at the top left as stored.
func photo(turn byte) []byte {
	source := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(source, image.Rect(0, 0, 16, 16), image.White, image.Point{}, draw.Src)
	var out bytes.Buffer
	_ = jpeg.Encode(&out, source, nil)
	exif := "\xff\xd8\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" +
		string(rune(turn)) + "\x00\x00\x00\x00\x00\x00"
	return append([]byte(exif), out.Bytes()[2:]...)
}

func TestPhotosAreTurnedUpright(t *testing.T) {
	for turn, corner := range map[byte]image.Point{
		1: {4, 4}, 2: {60, 4}, 3: {60, 28}, 4: {4, 28}, 5: {4, 4}, 6: {28, 4}, 7: {28, 60}, 8: {4, 60},
	} {
		_, shown := fit(t, photo(turn))
		if tall := shown.Bounds().Dy() == 64; tall != (turn >= 5) || !bright(shown.At(corner.X, corner.Y)) {
			t.Errorf("orientation %d: %v, with no white at %v", turn, shown.Bounds(), corner)
		}
	}
}

func TestFitChangesOnlyWhatItMust(t *testing.T) {
	if fitted, _ := fit(t, photo(1)); !bytes.Equal(fitted.Data, photo(1)) {
		t.Error("a small upright photo was encoded again")
	}
	var transparent, wide bytes.Buffer
	_ = png.Encode(&transparent, image.NewNRGBA(image.Rect(0, 0, 4, 4)))
	if _, shown := fit(t, transparent.Bytes()); !bright(shown.At(1, 1)) {
		t.Error("what is transparent did not become white")
	}
	_ = gif.Encode(&wide, image.NewGray(image.Rect(0, 0, 4*MaxSide, 1)), nil)
	fitted, shown := fit(t, wide.Bytes())
	if fitted.MediaType != "image/png" || shown.Bounds().Size() != image.Pt(MaxSide, 1) {
		t.Errorf("got %s of %v", fitted.MediaType, shown.Bounds())
	}
}

func FuzzOrientation(f *testing.F) {
	f.Add(photo(6)[:40])
	f.Add([]byte("II*\x00\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if turn := orientation(section(data)); turn < 1 || turn > 8 {
			t.Errorf("got %d", turn)
		}
	})
}
