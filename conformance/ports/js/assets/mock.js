// The provider that needs no key, and draws the same picture for the same prompt (MOCK).
import { createHash } from "node:crypto";
import { encodePng } from "../bytes/png.js";

const NOTE = "the mock drew a placeholder, and no model was asked";

export const MOCK = {
  assets: {
    provider: "mock",
    defaultModel: "mock-image-1",
    modelPrefixes: ["mock"],
    sizes: [
      {
        rule: "exact",
        default: "256x256",
        maxEdge: 2048,
        ratios: {
          "1:1": "256x256",
          "16:9": "448x252",
          "9:16": "252x448",
          "4:3": "320x240",
          "3:4": "240x320",
          "3:2": "384x256",
          "2:3": "256x384",
          "21:9": "588x252",
        },
      },
    ],
    rules: [
      {
        setting: "format",
        in: ["jpeg", "webp"],
        action: "warn",
        warning: "mock_format",
        reason: "the mock draws only PNG",
      },
      { setting: "model", action: "warn", warning: "rehearsal", reason: NOTE },
    ],
  },
};

function paint({ prompt, seed = 0, width, height }, index) {
  const hash = createHash("sha256").update(`${prompt}\n${seed}\n${index}`).digest();
  const across = (steps, at, length) => Math.floor((steps * at) / length);
  const pixels = Buffer.alloc(width * height * 3);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      pixels[at++] = hash[0] + across(256, x, width);
      pixels[at++] = hash[1] + across(256, y, height);
      pixels[at++] = hash[2 + 5 * across(5, y, height) + across(5, x, width)];
    }
  }
  return encodePng(width, height, pixels);
}

/** It has the members of RemoteArtist. */
export class MockArtist {
  host = null;
  mayBeCharged = false;

  constructor({ params }) {
    this.params = params;
  }

  async *draw() {
    const { params } = this;
    const images = Array.from({ length: params.n }, (_, index) => ({
      read: () => paint(params, index),
      warnings: [`rehearsal: ${NOTE}`],
    }));
    const [input_tokens, output_tokens] = [Math.ceil([...params.prompt].length / 4), 1120 * params.n];
    yield {
      images,
      counts: { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens },
      echo: { mock: true, width: params.width, height: params.height, note: NOTE },
    };
  }
}
