import { writeFileSync } from "node:fs";
import { generateImage } from "ai";

const [name, model] = process.argv.slice(2);
const provider = (await import(`@ai-sdk/${name}`))[name];
const { image } = await generateImage({ model: provider.image(model), prompt: "a fox" });
writeFileSync("fox.png", image.uint8Array);
