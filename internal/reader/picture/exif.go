package picture

import (
	"bytes"
	"encoding/binary"
	"io"
)

const orientationTag = 0x0112

// orientation is how the camera was held, from 1 (upright) to 8, as Exif counts.
func orientation(file *io.SectionReader) int {
	head := make([]byte, min(file.Size(), 256<<10))
	_, _ = file.ReadAt(head, 0) // a short read leaves zeros, which name no orientation
	// Exif data is laid out like a TIFF file. JPEG and PNG announce it near their start.
	for _, marker := range []string{"Exif\x00\x00", "eXIf", ""} {
		if _, exif, ok := bytes.Cut(head, []byte(marker)); ok {
			if turn := tiffOrientation(exif); turn >= 1 && turn <= 8 {
				return turn
			}
		}
	}
	return 1
}

func tiffOrientation(tiff []byte) int {
	var order binary.ByteOrder
	switch {
	case len(tiff) < 8:
		return 0
	case bytes.HasPrefix(tiff, []byte("II*\x00")):
		order = binary.LittleEndian
	case bytes.HasPrefix(tiff, []byte("MM\x00*")):
		order = binary.BigEndian
	default:
		return 0
	}
	start := int64(order.Uint32(tiff[4:]))
	if start+2 > int64(len(tiff)) {
		return 0
	}
	const entrySize = 12
	n, entries := order.Uint16(tiff[start:]), tiff[start+2:]
	for ; n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if order.Uint16(entries) == orientationTag {
			return int(order.Uint16(entries[8:]))
		}
	}
	return 0
}
