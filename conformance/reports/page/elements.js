// The page's data, its state, and the one way that elements are made. The scripts are joined into one module.

const data = JSON.parse(document.getElementById("data").textContent);
const rules = new Map(data.rules.map(([id, text, spec], order) => [id, { text, spec, order }]));
const casesById = new Map(data.cases.map((item) => [item.id, item]));

// It is kept in the address, so that a link can point at one failure.
const state = { view: "matrix", q: "", verdict: "", capability: "", port: "", case: "", of: "" };

const MARKS = { pass: "✓", warn: "?", fail: "✕", error: "!", "known-failure": "~", unsupported: "–" };
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu;

const byId = (id) => document.getElementById(id);
const isFailing = (result) => result?.verdict === "fail" || result?.verdict === "error";
const visible = (text) => String(text).replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

// el("td.cell", {title}, ...children). A string always becomes a text node, so nothing can turn into markup.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(3)) {
    if (child instanceof Node) element.append(child);
    else if (child && typeof child === "object") Object.assign(element, child);
    else if (child || child === 0) element.append(visible(child));
  }
  return element;
}

const badge = (verdict) => el(`span.badge.${verdict ?? "unsupported"}`, verdict ?? "not run");

function ruleText(id) {
  const pieces = (rules.get(id)?.text ?? "").replaceAll(/\*\*(\w[^*`]*)\*\*/g, "$1").split("`");
  return pieces.map((piece, index) => (index % 2 ? el("code", piece) : piece));
}

function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${+(ms / 1000).toFixed(3)} s` : `${Math.floor(ms / 60_000)} min ${+((ms % 60_000) / 1000).toFixed(3)} s`;
}
