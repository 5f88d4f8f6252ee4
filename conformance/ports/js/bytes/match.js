/** Whether `data` has `signature`, a byte to a character, at `offset`. */
export const has = (data, offset, signature) => data.toString("latin1", offset, offset + signature.length) === signature;

export const PNG_SIGNATURE = "\x89PNG\r\n\x1a\n";
