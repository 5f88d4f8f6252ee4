// One case on one port: its rules, what differs, and the wire.

const REQUESTS_KEPT = 40; // version 0.1.0 dropped the rest, and did not say so

const section = (title, ...children) => el("section", el("h3", title), children);

// Marks the stretch between what the two share at the start and at the end, in whole words.
function diffLines(expected, actual) {
  const [a, b] = [expected, actual].map((text) => text.match(/\p{L}+|./gsu) ?? []);
  let start = 0;
  let end = 0;
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const line = (kind, pieces) => {
    const part = (from, to) => pieces.slice(from, to).join("");
    const middle = part(start, pieces.length - end);
    return el(`div.${kind}`, el("span", kind), el("code", part(0, start), middle && el("mark", middle), part(pieces.length - end)));
  };
  return el("div.diff", line("expected", a), line("actual", b));
}

function problemItem(problem) {
  const diff = "expected" in problem && diffLines(problem.expected, problem.actual ?? "");
  return el("div.problem", el("p", el("code", problem.where), " ", problem.message), diff);
}

function headerLines(title, headers) {
  return headers?.length > 0 && [el("div.muted.small", title), el("pre", headers.map((header) => header.join(": ")).join("\n"))];
}

function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${+(ms / 1000).toFixed(3)} s` : `${Math.floor(ms / 60_000)} min ${+((ms % 60_000) / 1000).toFixed(3)} s`;
}

function exchangeItem(exchange, name, isBlamed, gapMs) {
  const summary = el(
    "summary",
    el("div.request", el("b", exchange.method), " ", el("span.muted", `{${exchange.origin}}`), exchange.path),
    exchange.body && el("div.body", exchange.body),
    el("div.body", "← ", el(/^[23]\d\d$/.test(exchange.reply) ? "b.pass" : "b.warn", exchange.reply), " ", exchange.replyBody),
    exchange.resend && el("div.warn", "a library's resend"),
    exchange.malformed && el("div.warn", `malformed: ${exchange.malformed}`),
  );
  const headers = [headerLines(`Headers of ${name}`, exchange.headers), headerLines("Headers of the reply", exchange.replyHeaders)];
  const time = el("time", duration(exchange.atMs), gapMs >= 1 && el("div.small", `+${duration(gapMs)}`));
  return el(isBlamed ? "li.blamed" : "li", time, el("details", summary, headers));
}

function wire({ trace, problems, elapsedMs, answer, face }) {
  if (!trace.length) return el("p.muted", "Nothing was sent.");
  const remark = (time, text) => el("li.remark", el("time", time), el("div.muted", text));
  const items = [];
  let index = 0; // as the judge counts: with those that are left out, and without resends
  for (const [place, exchange] of trace.entries()) {
    const leftOut = exchange.leftOutBefore ?? 0;
    if (leftOut) items.push(remark("⋮", `Requests left out here: ${leftOut}`));
    index += leftOut;
    const name = exchange.resend ? "the resend" : `requests[${index++}]`;
    const gapMs = place && !leftOut ? exchange.atMs - trace[place - 1].atMs : 0;
    items.push(exchangeItem(exchange, name, problems.some(({ where }) => where.startsWith(name)), gapMs));
  }
  if (trace.length === REQUESTS_KEPT && !trace.some((exchange) => exchange.leftOutBefore)) {
    items.push(remark("⋮", `A report keeps ${REQUESTS_KEPT} requests, so later ones may be left out.`));
  }
  if (face !== "command") {
    items.push(remark(duration(Math.max(elapsedMs ?? 0, trace.at(-1).atMs)), answer.length ? "the port answers" : "no answer"));
  }
  return el("ol.wire", items);
}

const valueList = (values) => el("dl", values.map(([key, text]) => [el("dt", key), el("dd", el("pre", text))]));
const ruleItem = (id) => el("p.rule", el("b", id), " ", ruleText(id));

function rerunSection(title, command) {
  const text = el("pre", command);
  const copy = async (event) => {
    getSelection().selectAllChildren(text); // where the clipboard is denied, the keyboard can still copy it
    await navigator.clipboard?.writeText(command).then(() => (event.target.textContent = "Copied"), () => {});
  };
  return section(title, el("div.line", text, el("button", { onclick: copy }, "Copy")));
}

function failureSections({ failure, rerun }, cause) {
  const call = failure.call ? `, call ${failure.call + 1}` : "";
  const context = failure.face === "command" ? "" : ` (${failure.face} face${call})`;
  const harmsFirst = failure.problems.toSorted((a, b) => Boolean(b.harm) - Boolean(a.harm));
  return [
    section(`What went wrong${context}`, harmsFirst.map(problemItem)),
    section("Wire", wire(failure)),
    rerun && rerunSection("Rerun this case", rerun),
    cause?.rerun && cause.rerun !== rerun && rerunSection("Rerun the whole cause", cause.rerun),
    failure.answer.length > 0 && section("Answer", valueList(failure.answer)),
    failure.stderr.trim() && section("Stderr", el("pre", failure.stderr.replaceAll("\r\n", "\n").trimEnd())),
    failure.sent.length > 0 && section("Given", valueList(failure.sent)),
  ];
}

function withoutFailure(item, result) {
  const sentences = {
    pass: "The port did all that this case expects.",
    unsupported: `It needs ${item.needs.join(", ")}, and the port declares less.`,
    stale: result?.stale,
  };
  return el("p", result ? (sentences[result.status] ?? "No detail was recorded.") : "This port has no verdict on this case.");
}

function drawDetail(entry, port) {
  const item = cases.get(entry.id);
  const result = resultOf(item.id, port);
  const cause = entry.group.port === port ? entry.group : undefined;
  const [mainRule, ...otherRules] = new Set([cause?.rule, ...(result?.rules ?? item.rules)].filter(Boolean));
  const badges = [[result?.status ?? "muted", result?.status ?? "not run"], ...(result?.harms ?? []).map((harm) => ["fail", harm])];
  badges.push(...(result?.risks ?? []).map((risk) => ["warn", `a risk of ${risk}`]));
  fill(
    "detail",
    el("h2", badges.map(([status, text]) => [el(`span.badge.${status}`, text), " "]), el("code", item.id)),
    result?.reason && el("p.reason", el("b", "In the baseline: "), result.reason),
    mainRule && ruleItem(mainRule),
    result?.note && el("p", result.note),
    result?.failure ? failureSections(result, cause) : withoutFailure(item, result),
    otherRules.length > 0 && section("Its other rules", otherRules.map(ruleItem)),
  );
  const tab = (name, index) => {
    const settings = { id: `port-${index}`, ariaPressed: String(name === port), onclick: () => choose({ ...entry, of: name }) };
    return el("button", settings, mark(item.results[index]), " ", name);
  };
  fill("ports", data.ports.length > 1 && data.ports.map(tab));
}

function drawMessage(text) {
  fill("detail", el("p.empty", text));
  fill("ports");
}
