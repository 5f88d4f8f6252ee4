import "../loopback.js";
import { writeFile } from "node:fs/promises";
import OpenAI from "openai";

const reply = await new OpenAI().images.generate({ model: "gpt-image-2", prompt: "a fox" });
await writeFile(`${process.env.MEDIACONFORM_OUT}/fox.png`, reply.data[0].b64_json, "base64");
