// A mediaconform adapter. This file is yours: make its functions call your port.

// Add "clock" once your port takes its time from call.clock.
const HELLO = { name: "my-js-port", version: "0.0.0", capabilities: ["core"] };

// Reads the styles and the arguments. JSON.parse rounds a whole number beyond 2^53, which JSON-1 forbids.
// If your port has a parser that keeps every digit, call it here. This function may be async.
const parseJson = (text) => JSON.parse(text);

// During a call, process.env holds the call's variables and no others. Take from `call` what your port can use:
//   providerOptions                     for generate
//   signal                              an AbortSignal, which cancels the call
//   onProgress({verb, jobId, status})
//   onEvent({name, ...})                only later capabilities have events
//   env                                 the same variables, for a port that takes them as a value
//   clock                               undefined until you declare "clock"; see adapter-clock.mjs
async function createEngine(styles) {
  // const port = await import("./my-port.js");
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
