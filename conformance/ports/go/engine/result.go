package engine

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Result has Text for the kind "text", and Files for the others.
type Result struct {
	Files  []File  `json:"files"`
	Text   *string `json:"text,omitempty"`
	JobID  string  `json:"jobId,omitempty"`
	Status string  `json:"status"`
}

// File is one file of a result. It is not fetched.
type File struct {
	Type     string `json:"type"`
	MimeType string `json:"mimeType"`
	URL      string `json:"url"`
}

var kinds = map[string]File{
	"image": {Type: "image", MimeType: "image/png"},
	"video": {Type: "file", MimeType: "video/mp4"},
	"audio": {Type: "audio", MimeType: "audio/mpeg"},
}

var mimeTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp", ".gif": "image/gif",
	".mp4": "video/mp4", ".webm": "video/webm", ".mov": "video/quicktime",
	".m4a": "audio/mp4", ".mp3": "audio/mpeg", ".wav": "audio/wav", ".ogg": "audio/ogg", ".flac": "audio/flac",
}

func (c *call) result(reply any, status string) (Result, error) {
	result := Result{Files: []File{}, JobID: c.jobID, Status: status}
	value, _ := read(reply, c.entry.ResultPath)
	if c.entry.Kind != "text" {
		result.Files = appendFiles(result.Files, c.entry.Kind, value)
	} else if text, ok := asText(value); ok {
		result.Text = &text
	}
	if result.Text == nil && len(result.Files) == 0 {
		return Result{}, fmt.Errorf("%s: no result at %s", c.verb, c.entry.ResultPath)
	}
	return result, nil
}

func appendFiles(files []File, kind string, value any) []File {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			files = appendFiles(files, kind, item)
		}
	case string:
		if v != "" {
			file := kinds[kind]
			file.URL = v
			if mimeType, known := mimeTypes[extension(v)]; known {
				file.MimeType = mimeType
			}
			files = append(files, file)
		}
	}
	return files
}

func extension(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	// Path is percent-decoded. RawPath is not, but is set only where the two differ in more than the usual escapes.
	written := parsed.RawPath
	if written == "" {
		written = parsed.EscapedPath()
	}
	return strings.ToLower(path.Ext(written))
}
