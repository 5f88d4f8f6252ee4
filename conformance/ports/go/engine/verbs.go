package engine

type argument struct {
	name, jsonType string
	required       bool
	description    string
}

var (
	prompt      = argument{"prompt", "string", true, "What to make."}
	aspectRatio = argument{"aspectRatio", "string", false, "The shape of the picture, such as 16:9."}
	audio       = argument{"audio", "string", true, "The URL of a recording."}
)

// The order of the verbs, and of each one's arguments, is canonical.
var verbs = []struct {
	name, tool, description string
	arguments               []argument
}{
	{"image", "generate_image", "Make a picture from a prompt.", []argument{
		prompt,
		{"width", "integer", false, "The width in pixels."},
		{"height", "integer", false, "The height in pixels."},
		aspectRatio,
		{"seed", "integer", false, "The random seed."},
	}},
	{"video", "generate_video", "Make a video from a prompt.", []argument{
		prompt,
		{"image", "string", false, "The URL of a picture to start from."},
		{"seconds", "integer", false, "The length in seconds."},
		aspectRatio,
	}},
	{"speech", "generate_speech", "Read a text aloud.", []argument{
		{"text", "string", true, "What to say."},
		{"voice", "string", false, "The voice to say it in."},
	}},
	{"transcribe", "transcribe_audio", "Write down what a recording says.", []argument{audio}},
	{"cloneVoice", "clone_voice", "Make a voice from recordings of it.", []argument{
		{"name", "string", true, "A name for the voice."},
		{"samples", "array", true, "The URLs of the recordings."},
	}},
	{"talking", "talking_video", "Make a video in which a picture speaks a recording.", []argument{
		{"image", "string", true, "The URL of a picture of a face."},
		audio,
	}},
}
