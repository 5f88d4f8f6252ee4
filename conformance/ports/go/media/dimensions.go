package media

import "encoding/binary"

const maxJPEGMarkers = 10_000

// A measurer gives zeros for a broken header (DIM-1 to DIM-6).
var measurers = map[string]func(data []byte) (width, height uint32){
	"image/png": measurePNG, "image/gif": measureGIF, "image/webp": measureWebP, "image/jpeg": measureJPEG,
}

func be16(data []byte) uint32 { return uint32(binary.BigEndian.Uint16(data)) }
func le16(data []byte) uint32 { return uint32(binary.LittleEndian.Uint16(data)) }
func le24(data []byte) uint32 { return le16(data) | uint32(data[2])<<16 }

func measurePNG(data []byte) (width, height uint32) {
	if len(data) < 24 || !has(data, 12, "IHDR") {
		return 0, 0
	}
	return binary.BigEndian.Uint32(data[16:]), binary.BigEndian.Uint32(data[20:])
}

func measureGIF(data []byte) (width, height uint32) {
	if len(data) < 10 {
		return 0, 0
	}
	return le16(data[6:]), le16(data[8:])
}

func measureWebP(data []byte) (width, height uint32) {
	switch {
	case len(data) >= 30 && has(data, 12, "VP8 ") && has(data, 23, "\x9d\x01\x2a"):
		return le16(data[26:]) & 0x3fff, le16(data[28:]) & 0x3fff
	case len(data) >= 25 && has(data, 12, "VP8L") && data[20] == 0x2f:
		bits := binary.LittleEndian.Uint32(data[21:])
		return bits&0x3fff + 1, bits>>14&0x3fff + 1
	case len(data) >= 30 && has(data, 12, "VP8X"):
		return le24(data[24:]) + 1, le24(data[27:]) + 1
	}
	return 0, 0
}

func measureJPEG(data []byte) (width, height uint32) {
	rest := data[2:]
	for count := 0; count < maxJPEGMarkers && has(rest, 0, "\xff"); count++ {
		for has(rest, 0, "\xff") {
			rest = rest[1:]
		}
		if len(rest) < 8 { // There is no room left for a frame header.
			break
		}
		marker, length := rest[0], int(be16(rest[1:]))
		switch {
		case marker == 0x01 || marker >= 0xd0 && marker <= 0xd8:
			rest = rest[1:]
		case marker == 0x00 || marker == 0xd9 || marker == 0xda || length < 2:
			return 0, 0
		case marker>>4 != 0xc || marker == 0xc4 || marker == 0xc8 || marker == 0xcc:
			rest = rest[min(1+length, len(rest)):]
		case length < 7:
			return 0, 0
		default:
			return be16(rest[6:]), be16(rest[4:])
		}
	}
	return 0, 0
}
