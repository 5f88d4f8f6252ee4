// One case on one port: what differs, its rules, and the wire.

const SHORT_COMMAND = 300; // characters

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

const valueList = (values) => el("dl.values", values.map(([key, text]) => [el("dt", key), el("dd", el("pre", text))]));
const logText = (text) => el("pre", text.replaceAll("\r\n", "\n").trimEnd());

// A cause's command may name hundreds of cases. It takes a few lines all the same, and is copied whole.
function commandLine(label, command) {
  const isLong = command.length > SHORT_COMMAND;
  const text = el(isLong ? "pre.command.long" : "pre.command", command);
  const copy = async ({ target }) => {
    const bySelection = () => {
      getSelection().selectAllChildren(text);
      return document.execCommand("copy");
    };
    // There is no clipboard on plain HTTP, and a frame may be denied it.
    const isCopied = await (navigator.clipboard?.writeText(command).then(() => true, bySelection) ?? bySelection());
    target.textContent = isCopied ? "Copied" : "Selected";
  };
  const length = isLong && ` (${command.length.toLocaleString("en")} characters)`;
  return el("div.rerun", el("p.small.muted", label, length), el("div.line", text, el("button", { onclick: copy }, "Copy")));
}

function rerunSection({ rerun, cause: key }, noun, causeNoun) {
  const cause = causes.get(key);
  const ofCause = cause?.rerun && cause.rerun !== rerun && commandLine(`The ${counted(cause.rerunCount, noun)} of its ${causeNoun}`, cause.rerun);
  return rerun && section("Rerun", commandLine(`This ${noun}`, rerun), ofCause);
}

function problemSection(failure) {
  const call = failure.call ? `, call ${failure.call + 1}` : "";
  const harmsFirst = failure.problems.toSorted((a, b) => Boolean(b.harm) - Boolean(a.harm));
  return section(`What went wrong (${failure.face} face${call})`, harmsFirst.map(problemItem));
}

function evidenceSections(result) {
  const { failure } = result;
  return [
    section("Wire", wire(failure, false)),
    rerunSection(result, "case", "cause"),
    failure.answer.length > 0 && section("Answer", valueList(failure.answer)),
    failure.stderr.trim() && section("Stderr", logText(failure.stderr)),
    failure.sent.length > 0 && section("Given", valueList(failure.sent)),
  ];
}

function withoutFailure(item, result) {
  const sentences = {
    pass: "The port did all that this case expects.",
    unsupported: `It needs ${item.needs.join(", ")}, and the port declares less.`,
    stale: result?.stale,
  };
  const absent = `This ${terms.port} has no verdict on this ${terms.case}.`;
  return el("p", result ? (sentences[result.status] ?? "No detail was recorded.") : absent);
}

function findingBadges({ harms = [], risks = [] }) {
  return [harms.map((harm) => badge("fail", harm)), risks.map((risk) => badge("warn", `a risk of ${risk}`))];
}

// What the baseline and the earlier run say of it.
function historyLines({ change, reason }) {
  return [
    change && el("p", changeBadge(change.kind), el("span.muted", ` since the earlier run: ${change.move}`)),
    reason && el("p.reason", el("b", "In the baseline: "), reason),
  ];
}

function caseDetail(item, result) {
  const broke = [...new Set(result?.broke)];
  const others = item.rules.filter((id) => !broke.includes(id));
  return [
    el("h2", spaced(badge(result?.status ?? "muted", result?.status ?? "not run"), result && findingBadges(result), el("code", item.id))),
    result && historyLines(result),
    result?.note && el("p", result.note),
    result?.failure ? problemSection(result.failure) : withoutFailure(item, result),
    broke.length > 0 && section(broke.length > 1 ? "The rules" : "The rule", broke.map(namedRule)),
    result?.failure && evidenceSections(result),
    others.length > 0 && section(broke.some((id) => item.rules.includes(id)) ? "The case also tests" : "The case tests", others.map(namedRule)),
  ];
}

function drawDetail(entry, name) {
  const item = cases.get(entry.id);
  const [port, result] = [ports.get(name), resultOf(item.id, name)];
  fill("detail", port?.isAudit && result ? runDetail(item, result, entry.group) : caseDetail(item, result));
  const tab = (each, index) => {
    const settings = { id: `port-${index}`, title: visible(each), ariaPressed: String(each === name) };
    return el("button", settings, { onclick: () => choose({ ...entry, of: each }) }, mark(item.results[index]), " ", each);
  };
  fill("ports", ports.size > 1 && portNames.map(tab));
  // A narrow screen has no room for the header's cards beside a case.
  fill("whose", spaced(el("b", name), port && badge(...port.standing), port?.scope && el("span.warn", `only ${port.scope}`)));
}

function drawMessage(text) {
  fill("detail", el("p.empty", text));
  fill("ports");
  fill("whose");
}
