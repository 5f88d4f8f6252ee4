// A mediaconform adapter. This file is yours: make its functions call your port.

// Add "clock" once your port takes its time from call.clock.
const HELLO = { name: "my-js-port", version: "0.0.0", capabilities: ["core"] };

// During a call, process.env holds the call's variables and no others. Take from `call` what your port can use:
//   providerOptions                     for generate
//   signal                              an AbortSignal, which cancels the call
//   onProgress({verb, jobId, status})
//   onEvent({name, ...})                only later capabilities have events
//   env                                 the same variables, for a port that takes them as a value
//   clock                               undefined until you declare "clock"; see adapter-clock.mjs
// A whole number beyond 2^53 comes as a BigInt. Your port's JSON.stringify writes its digits.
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

import("./adapter-protocol.mjs").then(({ serve }) => serve(HELLO, createEngine));
