// A mediaconform adapter. This file is yours: make its functions call your port.

// Add "clock" once your port takes its time from host.clock.
const HELLO = { name: "my-js-port", version: "0.0.0", capabilities: ["core"] };

// Reads the styles and the arguments. JSON.parse rounds a whole number beyond 2^53, which JSON-1 forbids.
// If your port has a parser that keeps every digit, call it here. This function may be async.
const parseJson = (text) => JSON.parse(text);

// The engine serves many calls. Give your port what it can use of `host`, which always speaks for the latest call:
//   onProgress({verb, jobId, status})
//   onEvent({name, ...})                only later capabilities have events
//   env                                 the call's variables. process.env also holds these, and no others
//   clock                               undefined until you declare "clock"; see adapter-clock.mjs
// `call` has the same, for a port that takes them with each call. It also has:
//   providerOptions                     for generate
//   signal                              an AbortSignal, which cancels the call
async function createEngine(styles, host) {
  // const port = await import("./my-port.js");
  // const media = port.createMedia({ styles, onProgress: host.onProgress });
  return {
    generate: (verb, args, call) => todo("generate", "RESULT-2"),
    callTool: (name, args, call) => todo("callTool", "TOOL-4"),
    listTools: () => todo("listTools", "TOOL-1"),
  };
}

function todo(method, rule) {
  const message = `is not finished: make ${method}() in adapter.js call your port. See: mediaconform explain ${rule}`;
  throw Object.assign(new Error(message), { code: "unimplemented" });
}

import("./adapter-protocol.mjs").then(({ serve }) => serve(HELLO, { createEngine, parseJson }));
