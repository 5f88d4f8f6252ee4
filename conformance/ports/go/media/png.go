package media

import (
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"regexp"
	"slices"
	"unicode/utf8"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	pngHeaderEnd = 33
	maxEdge      = 16_384
	blockBytes   = 0xffff
)

// EncodePNG writes rows of RGB pixels, or of RGBA with alpha, without compressing them.
func EncodePNG(width, height int, pixels []byte, alpha bool) ([]byte, error) {
	if min(width, height) < 1 || max(width, height) > maxEdge {
		return nil, fail("invalid_argument", "each edge must be from 1 to %d pixels", maxEdge)
	}
	rowBytes, colorType := width*3, byte(2)
	if alpha {
		rowBytes, colorType = width*4, 6
	}
	if len(pixels) != rowBytes*height {
		return nil, fail("invalid_argument", "pixels must be %d bytes, not %d", rowBytes*height, len(pixels))
	}
	scanlines := make([]byte, (rowBytes+1)*height)
	for row := 0; row < height; row++ {
		copy(scanlines[row*(rowBytes+1)+1:], pixels[row*rowBytes:][:rowBytes])
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	file := appendChunk([]byte(pngSignature), "IHDR", append(header, 8, colorType, 0, 0, 0))
	file = appendChunk(file, "IDAT", storedZlib(scanlines))
	return appendChunk(file, "IEND", nil), nil
}

func storedZlib(data []byte) []byte {
	stream := []byte{0x78, 0x01}
	for rest := data; len(rest) > 0; {
		size, last := blockBytes, byte(0)
		if len(rest) <= blockBytes {
			size, last = len(rest), 1
		}
		stream = binary.LittleEndian.AppendUint16(append(stream, last), uint16(size))
		stream = binary.LittleEndian.AppendUint16(stream, ^uint16(size))
		stream, rest = append(stream, rest[:size]...), rest[size:]
	}
	return binary.BigEndian.AppendUint32(stream, adler32.Checksum(data))
}

func appendChunk(file []byte, name string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, name...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

var (
	validKeyword = regexp.MustCompile(`^[!-~\xa1-\xff]+( [!-~\xa1-\xff]+)*$`)
	validText    = regexp.MustCompile(`^[\x01-\xff]*$`)
)

// InsertText gives a copy of png with a tEXt chunk straight after IHDR.
func InsertText(png []byte, keyword, text string) ([]byte, error) {
	switch {
	case utf8.RuneCountInString(keyword) > 79 || !validKeyword.MatchString(keyword):
		return nil, fail("invalid_argument", "a keyword is 1 to 79 printable Latin-1 characters, with single inner spaces")
	case !validText.MatchString(text):
		return nil, fail("invalid_argument", "the text must be Latin-1, without NUL")
	case len(png) < pngHeaderEnd || !has(png, 0, pngSignature+"\x00\x00\x00\x0dIHDR"):
		return nil, fail("invalid_media", "the data is not a PNG")
	}
	var latin1 []byte
	for _, r := range keyword + "\x00" + text {
		latin1 = append(latin1, byte(r))
	}
	return append(appendChunk(slices.Clone(png[:pngHeaderEnd]), "tEXt", latin1), png[pngHeaderEnd:]...), nil
}
