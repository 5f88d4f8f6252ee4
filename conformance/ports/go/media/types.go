package media

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
)

const headBytes = 4096

// typeOf is empty for unknown data (SNIFF-1 to SNIFF-8).
func typeOf(data []byte) string {
	head := data[:min(len(data), headBytes)]
	switch {
	case has(head, 0, pngSignature):
		return "image/png"
	case has(head, 0, "\xff\xd8\xff"):
		return "image/jpeg"
	case has(head, 0, "GIF87a", "GIF89a"):
		return "image/gif"
	case has(head, 0, "RIFF") && has(head, 8, "WEBP"):
		return "image/webp"
	case has(head, 0, "RIFF", "RF64", "BW64") && has(head, 8, "WAVE"):
		return "audio/wav"
	case has(head, 0, "OggS\x00"):
		return "audio/ogg"
	case has(head, 0, "fLaC"):
		return "audio/flac"
	case isFrame(head, 0xe2, 0xe3, 0xf2, 0xf3, 0xfa, 0xfb) && head[2] < 0xf0:
		return "audio/mpeg"
	case isAAC(head):
		return "audio/aac"
	case isTag(head):
		return typeAfterTag(data)
	case hasDocType(head, "webm"):
		return "video/webm"
	case hasDocType(head, "matroska"):
		return "video/x-matroska"
	case has(head, 0, "RIFF") && has(head, 8, "AVI "):
		return "video/x-msvideo"
	case has(head, 0, "\x30\x26\xb2\x75\x8e\x66\xcf\x11"):
		return "video/x-ms-asf"
	case has(head, 0, "FLV\x01"):
		return "video/x-flv"
	case has(head, 0, "\x00\x00\x01\xba") && len(head) > 4 && head[4] >= 0x21 && head[4] <= 0x7f:
		return "video/mpeg"
	case hasPackets(head, 0, 188) || hasPackets(head, 4, 192):
		return "video/mp2t"
	case has(head, 4, "mdat") || has(head, 0, "\x00") && has(head, 4, "moov", "wide", "free", "skip", "pnot"):
		return "video/quicktime"
	case has(head, 0, "FORM") && has(head, 8, "AIFF", "AIFC"):
		return "audio/aiff"
	case has(head, 0, "#!AMR\n", "#!AMR-WB\n"):
		return "audio/amr"
	case has(head, 0, "caff\x00\x01"):
		return "audio/x-caf"
	case has(head, 0, ".snd\x00\x00"):
		return "audio/x-au"
	case has(head, 0, "riff\x2e\x91\xcf\x11"):
		return "audio/x-w64"
	case has(head, 0, "\x0b\x77") && len(head) > 5 && head[5] >= 0x20 && head[5] <= 0x87:
		return "audio/ac3"
	case has(head, 0, "wvpk") && has(head, 9, "\x04") && head[8] >= 0x02 && head[8] <= 0x10:
		return "audio/x-wavpack"
	case isLayerTwo(head):
		return "audio/mpeg"
	case has(head, 0, "BM") && has(head, 14, "\x0c", "\x28", "\x34", "\x38", "\x40", "\x6c", "\x7c") && has(head, 15, "\x00\x00\x00"):
		return "image/bmp"
	case has(head, 0, "II\x2a\x00", "MM\x00\x2a"):
		return "image/tiff"
	case has(head, 4, "ftyp"):
		return typeOfBrands(head)
	case isSVG(head):
		return "image/svg+xml"
	}
	return ""
}

func isFrame(data []byte, secondBytes ...byte) bool {
	return len(data) >= 3 && data[0] == 0xff && slices.Contains(secondBytes, data[1])
}

// isLayerTwo asks for two frame headers, since quiet raw sound can spell one (SNIFF-15).
func isLayerTwo(data []byte) bool {
	size := layerTwoSize(data)
	return size > 0 && size < len(data) && layerTwoSize(data[size:]) > 0 && data[size+1] == data[1]
}

func layerTwoSize(data []byte) int {
	if !isFrame(data, 0xf4, 0xf5, 0xfc, 0xfd) || data[2]>>2&3 == 3 {
		return 0
	}
	kbps := []int{0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 0}[data[2]>>4]
	hertz := []int{44100, 48000, 32000}[data[2]>>2&3]
	if data[1] < 0xfc {
		kbps, hertz = []int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0}[data[2]>>4], hertz/2
	}
	if kbps == 0 {
		return 0
	}
	return 1152*kbps*125/hertz + int(data[2]>>1&1)
}

func isAAC(data []byte) bool {
	return isFrame(data, 0xf0, 0xf1, 0xf8, 0xf9) && data[2]>>2&15 <= 12
}

func isTag(data []byte) bool {
	return len(data) >= 10 && has(data, 0, "ID3\x02", "ID3\x03", "ID3\x04") && slices.Max(data[6:10]) < 0x80
}

func typeAfterTag(data []byte) string {
	size := 0
	for _, digit := range data[6:10] {
		size = size<<7 | int(digit)
	}
	if data[5]&0x10 != 0 {
		size += 10
	}
	rest := data[min(10+size, len(data)):]
	switch {
	case has(rest, 0, "fLaC"):
		return "audio/flac"
	case isAAC(rest):
		return "audio/aac"
	}
	return "audio/mpeg"
}

func hasPackets(head []byte, at, size int) bool {
	return has(head, at, "G\x00", "G\x40") && has(head, at+size, "G") && has(head, at+2*size, "G") && has(head, at+3*size, "G")
}

func hasDocType(head []byte, docType string) bool {
	if !has(head, 0, "\x1a\x45\xdf\xa3") {
		return false
	}
	for at := 4; at <= 4+64; at++ {
		for gap := 1; gap <= 8 && has(head, at, "\x42\x82"); gap++ {
			if has(head, at+2+gap, docType) {
				return true
			}
		}
	}
	return false
}

func typeOfBrands(head []byte) string {
	box := head[:min(uint32(len(head)), binary.BigEndian.Uint32(head))]
	anyOf := func(brands ...string) bool {
		found := has(head, 8, brands...)
		for at := 16; at < len(box) && !found; at += 4 {
			found = has(box, at, brands...)
		}
		return found
	}
	switch {
	case has(head, 8, "M4A ", "M4B "):
		return "audio/mp4"
	case has(head, 8, "qt  "):
		return "video/quicktime"
	case anyOf("avif", "avis"):
		return "image/avif"
	case anyOf("heic", "heix", "hevc", "hevx"):
		return "image/heic"
	case anyOf("mif1", "msf1", "crx "):
		return ""
	case anyOf("isom", "iso2", "iso4", "iso5", "iso6", "mp41", "mp42", "avc1", "dash", "M4V "):
		return "video/mp4"
	case anyOf("3gp4", "3gp5", "3gp6", "3gp7", "3g2a", "3g2b"):
		return "video/3gpp"
	case anyOf("f4v ", "XAVC", "MSNV", "mmp4", "isml"):
		return "video/mp4"
	}
	return ""
}

// These are two patterns so that a comment cannot stretch past its first "-->" to reach an <svg.
var (
	xmlProlog = regexp.MustCompile(`(?s)^([ \t\r\n]|<\?.*?\?>|<!--.*?-->)*`)
	svgStart  = regexp.MustCompile(`^(<|<!DOCTYPE[ \t\r\n]+)svg[ \t\r\n>/\[]`)
)

func isSVG(head []byte) bool {
	head = bytes.TrimPrefix(head, []byte("\xef\xbb\xbf"))
	return svgStart.Match(head[len(xmlProlog.Find(head)):])
}
