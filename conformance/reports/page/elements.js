// The page's data, and the one way that elements are made. The scripts are joined into one module.

const data = JSON.parse(document.getElementById("data").textContent);
const rules = new Map(data.rules);
const views = new Map(data.views);
const statusWords = new Map(data.statuses); // worst first
const cases = new Map(data.cases.map((item) => [item.id, item]));

const MARKS = { pass: "✓", warn: "?", fail: "✕", error: "!", stale: "stale", "known-failure": "~", unsupported: "–" };
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu;

const byId = (id) => document.getElementById(id);
const resultOf = (id, port) => cases.get(id).results[data.ports.indexOf(port)];
const isNotable = (result) => Boolean(result) && result.status !== "pass" && result.status !== "unsupported";
const visible = (text) => String(text).replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

// el("td.cell", {title}, ...children). A string always becomes a text node, so nothing can turn into markup.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(3)) {
    if (child instanceof Node) element.append(child);
    else if (child && typeof child === "object") Object.assign(element, child);
    else if (child) element.append(visible(child));
  }
  return element;
}

const fill = (id, ...children) => byId(id).replaceChildren(...el("div", children).childNodes);
const mark = (result) => el(`span.${result?.status ?? "muted"}`, MARKS[result?.status] ?? "·");

function ruleText(id) {
  const pieces = (rules.get(id) ?? "").replaceAll(/\*\*(\w[^*`]*)\*\*/g, "$1").split("`");
  return pieces.map((piece, index) => (index % 2 ? el("code", piece) : piece));
}
