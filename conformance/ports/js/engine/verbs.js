// The table of verbs. The order of verbs, and of each one's arguments, is canonical.

const string = (description) => ({ type: "string", description });
const integer = (description) => ({ type: "integer", description });

const prompt = string("What to make.");
const aspectRatio = string("The shape of the picture, such as 16:9.");
const image = string("The URL of a picture to start from.");
const audio = string("The URL of a recording.");

export const VERBS = {
  image: {
    tool: "generate_image",
    description: "Make a picture from a prompt.",
    args: {
      prompt,
      width: integer("The width in pixels."),
      height: integer("The height in pixels."),
      aspectRatio,
      seed: integer("The random seed."),
    },
    required: ["prompt"],
  },
  video: {
    tool: "generate_video",
    description: "Make a video from a prompt.",
    args: { prompt, image, seconds: integer("The length in seconds."), aspectRatio },
    required: ["prompt"],
  },
  speech: {
    tool: "generate_speech",
    description: "Read a text aloud.",
    args: { text: string("What to say."), voice: string("The voice to say it in.") },
    required: ["text"],
  },
  transcribe: {
    tool: "transcribe_audio",
    description: "Write down what a recording says.",
    args: { audio },
    required: ["audio"],
  },
  cloneVoice: {
    tool: "clone_voice",
    description: "Make a voice from recordings of it.",
    args: {
      name: string("A name for the voice."),
      samples: { type: "array", items: { type: "string" }, description: "The URLs of the recordings." },
    },
    required: ["name", "samples"],
  },
  talking: {
    tool: "talking_video",
    description: "Make a video in which a picture speaks a recording.",
    args: { image, audio },
    required: ["image", "audio"],
  },
};
