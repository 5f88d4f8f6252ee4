// One case on one port: its rules, what differs, and the wire.

const section = (title, ...children) => el("section", el("h3", title), children);

// Marks the stretch between what the two share at the start and at the end.
function diffLines(expected, actual) {
  const [a, b] = [[...expected], [...actual]];
  let start = 0;
  let end = 0;
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const line = (kind, chars) => {
    const part = (from, to) => chars.slice(from, to).join("");
    const middle = part(start, chars.length - end);
    return el(`div.${kind}`, el("span", kind), el("code", part(0, start), middle && el("mark", middle), part(chars.length - end)));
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

function exchangeItem(exchange, index, isBlamed, gapMs) {
  const remarks = [exchange.resend && "a library's resend", exchange.malformed && `malformed: ${exchange.malformed}`];
  const summary = el(
    "summary",
    el("div.request", el("b", exchange.method), " ", el("span.muted", `{${exchange.origin}}`), exchange.path),
    exchange.body && el("div.body", exchange.body),
    el("div.body", "← ", el(/^[23]\d\d$/.test(exchange.reply) ? "b.pass" : "b.known-failure", exchange.reply), " ", exchange.replyBody),
    remarks.filter(Boolean).map((remark) => el("div.known-failure", remark)),
  );
  const headers = [headerLines(`Headers of requests[${index}]`, exchange.headers), headerLines("Headers of the reply", exchange.replyHeaders)];
  const time = el("time", duration(exchange.atMs), index > 0 && gapMs >= 1 && el("div.small", `+${duration(gapMs)}`));
  return el(isBlamed ? "li.blamed" : "li", time, el("details", summary, headers));
}

function timeline({ trace, problems, elapsedMs, answer }) {
  if (!trace.length) return el("p.muted", "Nothing was sent.");
  const blamed = new Set(problems.map((problem) => +/^requests\[(\d+)\]/.exec(problem.where)?.[1]));
  const items = trace.map((each, index) => exchangeItem(each, index, blamed.has(index), each.atMs - trace[index - 1]?.atMs));
  const endMs = Math.max(elapsedMs ?? 0, trace.at(-1).atMs);
  const ticks = trace.map((each, index) => {
    const tick = el(blamed.has(index) ? "i.blamed" : "i", { title: `requests[${index}] at ${duration(each.atMs)}` });
    tick.style.left = `${(100 * each.atMs) / endMs}%`;
    return tick;
  });
  const axis = endMs > 0 && trace.length > 1 && el("div.axis", el("span", "0"), el("div", ticks), el("span", duration(endMs)));
  const end = el("li.end", el("time", duration(endMs)), el("div.muted", answer.length ? "the port answers" : "no answer"));
  return [axis, el("ol.wire", items, end)];
}

const valueList = (values) => el("dl", values.map(([key, text]) => [el("dt", key), el("dd", el("pre", text))]));

function rerunSection(command) {
  const text = el("pre", command);
  const copy = async (event) => {
    getSelection().selectAllChildren(text); // where the clipboard is denied, the keyboard can still copy it
    await navigator.clipboard?.writeText(command).then(() => (event.target.textContent = "Copied"), () => {});
  };
  return section("Rerun", el("div.line", text, el("button", { onclick: copy }, "Copy")));
}

function failureSections({ failure, rerun }) {
  const call = failure.call ? `, call ${failure.call + 1}` : "";
  return [
    section(`What went wrong (${failure.face} face${call})`, failure.problems.map(problemItem)),
    section("Wire", timeline(failure)),
    failure.answer.length > 0 && section("Answer", valueList(failure.answer)),
    failure.stderr.trim() && section("Stderr", el("pre", failure.stderr.replaceAll("\r\n", "\n").trimEnd())),
    rerun && rerunSection(rerun),
    failure.sent.length > 0 && section("Given", valueList(failure.sent)),
  ];
}

function withoutFailure(item, result) {
  const sentences = { pass: "The port did all that this case expects.", unsupported: `It needs ${item.needs.join(", ")}, and the port declares less.` };
  return el("p.muted", result ? (sentences[result.verdict] ?? "No detail was recorded.") : "This port has no verdict on this case.");
}

function drawDetail(item, port, position, total) {
  if (!item) return byId("detail").replaceChildren(el("p.empty", "Choose a case to see its rules, and how each port fared."));
  const result = item.results[port];
  const tabs = data.ports.map((name, index) => {
    const verdict = item.results[index]?.verdict ?? "unsupported";
    const settings = { ariaPressed: String(index === port), onclick: () => choose(item, index) };
    return el("button", settings, el(`b.${verdict}`, MARKS[verdict]), " ", name);
  });
  const stepper = total > 0 && el(
    "div.stepper",
    el("span.muted", position < 0 ? `${total} failing` : `Failure ${position + 1} of ${total}`),
    el("button", { id: "previous", title: "Previous failure (k)", onclick: () => step(-1) }, "↑"),
    el("button", { id: "next", title: "Next failure (j)", onclick: () => step(1) }, "↓"),
  );
  const ruleItem = (id) => el("p.rule", el("b", { title: rules.get(id)?.spec ?? "" }, id), el("span", ruleText(id)));
  const body = el(
    "div.scroller",
    el("h2", badge(result?.verdict), " ", el("code", item.id)),
    result?.reason && el("p.reason", el("b", "Known: "), result.reason),
    (result?.rules ?? item.requirements).map(ruleItem),
    result?.note && el("p.muted", result.note),
    result?.failure ? failureSections(result) : withoutFailure(item, result),
  );
  const focused = document.activeElement.id;
  byId("detail").replaceChildren(el("div.toolbar", el("div.tabs", tabs), stepper), body);
  if (focused) byId(focused)?.focus();
}
