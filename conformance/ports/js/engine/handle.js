// Job handles, which let any process go back to a job (HANDLE-1, HANDLE-5, JOB-8).
import { MediaError } from "./errors.js";
import { isObject } from "./json.js";

const MAX_CAPTURE = 8192;

export const fitsHandle = (capture) =>
  typeof capture === "string" && capture !== "" && [...capture].length <= MAX_CAPTURE;
export const isJobId = (id) => typeof id === "string" && !["", ".", ".."].includes(id);
const originOf = (style) => new URL(style.baseUrl).origin;

export function makeHandle({ verb, style, jobId, captures, redactor }) {
  const handle = { handleVersion: 1, verb, jobId: redactor.hide(jobId), origin: originOf(style) };
  const hidden = Object.entries(captures).map(([name, text]) => [name, redactor.hide(text)]);
  return hidden.length > 0 ? { ...handle, captures: Object.fromEntries(hidden) } : handle;
}

function refuse(why) {
  throw new MediaError("invalid_argument", `media: the job handle ${why}`);
}

/** The first of `plans` that the handle fits. */
export function planForHandle(handle, plans) {
  const { handleVersion, verb, jobId, origin, captures = {}, ...unknown } = isObject(handle) ? handle : {};
  if (handleVersion !== 1) refuse("is not of version 1");
  const hasGoodCaptures = isObject(captures) && Object.values(captures).every(fitsHandle);
  if (!isJobId(jobId) || !hasGoodCaptures || Object.keys(unknown).length > 0) refuse("is malformed");
  const fits = (plan) => plan.verb === verb && plan.entry.mode === "async" && originOf(plan.style) === origin;
  const withEarlier = (plan) => (plan.earlier && jobId.includes(plan.earlier.idContains) ? [plan.earlier.plan, plan] : plan);
  const plan = plans.flatMap(withEarlier).find(fits) ?? refuse("fits no style");
  for (const name of Object.keys(captures)) {
    if (!plan.captureNames.includes(name)) refuse(`has a capture "${name}" that its style lacks`);
  }
  return plan;
}
