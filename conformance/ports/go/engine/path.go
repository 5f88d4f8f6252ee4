package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// index reads a segment of ASCII digits (PATH-3).
func index(segment string) (int, bool) {
	number, err := strconv.ParseUint(segment, 10, 31)
	return int(number), err == nil
}

// read gives the value at a path, and whether it is present.
func read(value any, path string) (any, bool) {
	if path == "" {
		return value, true
	}
	for _, segment := range strings.Split(path, ".") {
		present := false
		switch container := value.(type) {
		case map[string]any:
			value, present = container[segment]
		case []any:
			if i, ok := index(segment); ok && i < len(container) {
				value, present = container[i], true
			}
		}
		if !present {
			return nil, false
		}
	}
	return value, true
}

// stringAt is empty if the path is unset or does not lead to a string.
func stringAt(reply any, path string) string {
	if path == "" {
		return ""
	}
	value, _ := read(reply, path)
	text, _ := value.(string)
	return text
}

// write changes body itself, but copies each container below it, so defaults and arguments stay as they were.
func write(body map[string]any, path string, value any) {
	segments := strings.Split(path, ".")
	body[segments[0]] = with(body[segments[0]], segments[1:], value)
}

func with(target any, segments []string, value any) any {
	if len(segments) == 0 {
		return value
	}
	key, rest := segments[0], segments[1:]
	object, isObject := target.(map[string]any)
	if i, isIndex := index(key); isIndex && !isObject {
		array, _ := target.([]any)
		array = append(slices.Clone(array), make([]any, max(0, i+1-len(array)))...)
		array[i] = with(array[i], rest, value)
		return array
	}
	object = copyObject(object)
	object[key] = with(object[key], rest, value)
	return object
}

// copyObject, unlike maps.Clone, never gives nil.
func copyObject(object map[string]any) map[string]any {
	copied := map[string]any{}
	maps.Copy(copied, object)
	return copied
}
