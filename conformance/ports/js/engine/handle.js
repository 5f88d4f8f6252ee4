// Job handles, which let any process go back to a job (HANDLE-1, HANDLE-5).
import { MediaError } from "./errors.js";
import { isObject } from "./json.js";

export const isJobId = (id) => typeof id === "string" && !["", ".", ".."].includes(id);
const originOf = (style) => new URL(style.baseUrl).origin;

export function makeHandle({ verb, style, jobId, redactor }) {
  return { handleVersion: 1, verb, jobId: redactor.hide(jobId), origin: originOf(style) };
}

function refuse(why) {
  throw new MediaError("invalid_argument", `media: the job handle ${why}`);
}

/** The first of `plans` that the handle fits. */
export function planForHandle(handle, plans) {
  const { handleVersion, verb, jobId, origin, ...unknown } = isObject(handle) ? handle : {};
  if (handleVersion !== 1) refuse("is not of version 1");
  if (!isJobId(jobId) || Object.keys(unknown).length > 0) refuse("is malformed");
  const fits = (plan) => plan.verb === verb && plan.entry.mode === "async" && originOf(plan.style) === origin;
  return plans.find(fits) ?? refuse("fits no style");
}
