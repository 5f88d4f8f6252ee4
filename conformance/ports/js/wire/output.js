// From a wire entry's final reply to text or files (OUT-1 to OUT-4).
import { isBase64Media, isDataUri, uriIn } from "../download/data-uri.js";
import { heldInline } from "../download/inline.js";
import { KINDS, linkedFile } from "../engine/files.js";
import { asText } from "../engine/json.js";
import { read } from "../engine/paths.js";
import { isHttp } from "../engine/url.js";
import { find, firstHolding, firstString } from "./select.js";

export const itemsOf = (reply, { itemsPath = "", skip, flagsPath }, id) =>
  find(reply, itemsPath, id).filter(
    (item, index) => !firstHolding(item, skip, id) && !(flagsPath && read(reply, `${flagsPath}.${index}`) === true),
  );

/** `{files, text?}`, or `undefined` with neither. An inline file is `{type, inline: {base64, label} or {uri}}`. */
export function readOutput({ kind, output }, reply, id, linkTo, locate, isWhole) {
  if (kind === "text") {
    const text = find(reply, output.textPath, id).map(asText).find((each) => each !== undefined);
    return text === undefined ? undefined : { files: [], text };
  }
  const { type } = KINDS[kind];
  const filesOf = (item) => {
    let [base64, address] = [output.base64Path, output.urlPath].map((selector) => firstString(item, selector, id));
    if (base64 ? isHttp(base64) : address && isBase64Media(address)) [base64, address] = base64 ? ["", base64] : [address];
    if (base64) {
      const uri = uriIn(base64);
      const inline = uri ? { uri } : { base64, label: firstString(item, output.mimeTypePath, id) };
      if (!address || !isHttp(locate(address)) || isWhole(inline)) return [{ type, inline }];
    }
    const url = output.link ? linkTo(item) : address && locate(address);
    if (!url) return [];
    return [isDataUri(url) ? { type, inline: { uri: url } } : linkedFile(kind, url)];
  };
  const items = itemsOf(reply, output, id);
  const finished = items.filter((item) => !firstHolding(item, output.draft, id)).flatMap(filesOf);
  const files = finished.length > 0 ? finished : items.flatMap(filesOf).slice(-1);
  return files.length > 0 ? { files, madeFrom: items.map((item) => [item, ...filesOf(item)]) } : undefined;
}

const stringsIn = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn));
const isLinkOrMedia = (text) => isHttp(text) || text.includes(";base64,") || isBase64Media(text);

/** OUT-24. With a folder, a bad file is an error in its own right. */
export function unreadItems(madeFrom, call) {
  const isLeftOut = (file) => !file || (file.inline && !call.options.outputDir && heldInline(call, [file]).length === 0);
  return madeFrom.filter(([item, file]) => isLeftOut(file) && stringsIn(item).some(isLinkOrMedia)).map(([item]) => item);
}
