// Package media tells what a file is from its bytes, and writes PNG files (specs/bytes.md).
package media

import (
	"fmt"
	"slices"
	"strings"
)

// Error is a failure with one of the spec's codes.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func fail(code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// Info describes a file. What is unknown is zero.
type Info struct {
	MimeType string `json:"mimeType"`
	Width    uint32 `json:"width,omitempty"`
	Height   uint32 `json:"height,omitempty"`
}

var oddExtensions = map[string]string{
	"image/jpeg": "jpg", "image/svg+xml": "svg", "video/quicktime": "mov", "audio/mp4": "m4a", "audio/mpeg": "mp3",
	"video/x-matroska": "mkv", "video/x-msvideo": "avi", "video/x-ms-asf": "asf", "video/x-flv": "flv",
	"video/mpeg": "mpg", "video/mp2t": "ts", "video/3gpp": "3gp", "audio/x-caf": "caf",
	"audio/x-au": "au", "audio/x-w64": "w64", "audio/x-wavpack": "wv",
}

// Extension has no leading dot.
func (i Info) Extension() string {
	if extension, odd := oddExtensions[i.MimeType]; odd {
		return extension
	}
	_, subtype, _ := strings.Cut(i.MimeType, "/")
	return subtype
}

// Sniff gives the type of data, and its dimensions if its header is sound.
func Sniff(data []byte) Info {
	info := Info{MimeType: typeOf(data)}
	if measure, ok := measurers[info.MimeType]; ok {
		if width, height := measure(data); width > 0 && height > 0 {
			info.Width, info.Height = width, height
		}
	}
	return info
}

// Bounds are the limits for Validate. A nil one sets no limit.
type Bounds struct {
	Types             []string
	MaxBytes, MaxEdge *int64
}

// Validate is Sniff for data that must be sound and within bounds.
func Validate(data []byte, bounds Bounds) (Info, error) {
	info := Sniff(data)
	switch {
	case bounds.MaxBytes != nil && int64(len(data)) > *bounds.MaxBytes:
		return Info{}, fail("too_large", "the file is larger than %d bytes", *bounds.MaxBytes)
	case info.MimeType == "":
		return Info{}, fail("invalid_media", "the file is of no known type")
	case bounds.Types != nil && !slices.Contains(bounds.Types, info.MimeType):
		return Info{}, fail("invalid_media", "%s is not an allowed type", info.MimeType)
	case measurers[info.MimeType] != nil && info.Width == 0:
		return Info{}, fail("invalid_media", "the %s header is broken", info.MimeType)
	case bounds.MaxEdge != nil && int64(max(info.Width, info.Height)) > *bounds.MaxEdge:
		return Info{}, fail("invalid_media", "an edge is longer than %d pixels", *bounds.MaxEdge)
	}
	return info, nil
}

// has tells whether any of the signatures is at that offset.
func has(data []byte, at int, signatures ...string) bool {
	return slices.ContainsFunc(signatures, func(signature string) bool {
		return at+len(signature) <= len(data) && string(data[at:at+len(signature)]) == signature
	})
}
