// multipart/form-data (STEP-5). FormData would turn each line break of a text into CRLF.
import { randomUUID } from "node:crypto";
import { asText, canonical } from "../engine/json.js";

/** `fields` is a list of `[name, value]`. A file's value is `{name, mimeType, bytes}`. */
export function encodeForm(fields) {
  const boundary = randomUUID();
  const pieces = fields.flatMap(([name, value]) => {
    const escaped = name.replace(/["\r\n]/g, encodeURIComponent);
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="${escaped}"`;
    return [value]
      .flat()
      .flatMap((each) =>
        Buffer.isBuffer(each?.bytes)
          ? [`${head}; filename="${each.name}"\r\nContent-Type: ${each.mimeType}\r\n\r\n`, each.bytes, "\r\n"]
          : `${head}\r\n\r\n${asText(each) ?? canonical(each)}\r\n`,
      );
  });
  const body = Buffer.concat([...pieces, `--${boundary}--\r\n`].map((piece) => Buffer.from(piece)));
  return { body, contentType: `multipart/form-data; boundary=${boundary}` };
}
