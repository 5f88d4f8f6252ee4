import "../loopback.js";
import { writeFile } from "node:fs/promises";
import Replicate from "replicate";

const replicate = new Replicate({ baseUrl: `${process.env.MEDIACONFORM_BASE_URL}/v1` });
const [file] = await replicate.run("black-forest-labs/flux-dev", { input: { prompt: "a fox" } });
await writeFile(`${process.env.MEDIACONFORM_OUT}/fox.png`, file);
