// The page's data, and the one way that elements are made. The scripts are joined into one module.

const data = JSON.parse(document.getElementById("data").textContent);
const { terms } = data;
const ports = new Map(data.ports.map((port) => [port.name, port]));
const portNames = [...ports.keys()];
const rules = new Map(data.rules.map((rule) => [rule.id, rule]));
// Even with no case that cites a rule, a search for one is answered among the rules.
const hasTab = ([name, groups]) => groups.length || name === "topics" || (name === "rules" && rules.size && data.cases.length);
const views = new Map(Object.entries(data.views).filter(hasTab));
const causes = new Map(data.views.causes.map((group) => [group.key, group]));
const statusWords = new Map(data.statuses); // worst first
const cases = new Map(data.cases.map((item) => [item.id, item]));

const MARKS = { pass: "✓", warn: "?", fail: "✕", error: "!", stale: "stale", "known-failure": "~", unsupported: "–" };
const CHANGE_STATUSES = { "newly failing": "fail", fixed: "pass", changed: "warn" };
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu;

const byId = (id) => document.getElementById(id);
const resultOf = (id, port) => cases.get(id).results[portNames.indexOf(port)];
const isNotable = (result) => Boolean(result) && result.status !== "pass" && result.status !== "unsupported";
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const visible = (text) => String(text).replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

// el("td.cell", {title}, ...children). A string always becomes a text node, so nothing can turn into markup.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child && typeof child === "object") Object.assign(element, child);
    else if (child) element.append(visible(child));
  }
  return element;
}

const fill = (id, ...children) => byId(id).replaceChildren(...el("div", children).childNodes);
const mark = (result) => el(`span.${result?.status ?? "muted"}`, MARKS[result?.status] ?? "·");
const badge = (status, text) => el(`span.badge.${status}`, text);
const spaced = (...parts) => parts.flat(Infinity).filter(Boolean).map((part, index) => [index > 0 && " ", part]);
const changeBadge = (kind, text = kind) => badge(`change.${CHANGE_STATUSES[kind] ?? "muted"}`, text);
const section = (title, ...children) => el("section", el("h3", title), children);
