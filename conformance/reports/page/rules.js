// A rule's text, drawn from its Markdown. A link keeps only its words, since the specs are not beside the page.

const INLINE = new RegExp(
  [
    /(?<ticks>`+)(?<code>.+?)(?<!`)\k<ticks>(?!`)/,
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /!?\[(?<link>[^[\]]+)\]\([^()\s]*\)/,
    /\*\*(?!\s)(?<strong>(?:`[^`]*`|[^*`])+)(?<!\s)\*\*/,
    /\*(?!\s)(?<stressed>(?:`[^`]*`|[^*`])+)(?<!\s)\*/,
    /\b_(?!\s)(?<underscored>[^_`]+)(?<!\s)_\b/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

function inline(text) {
  const pieces = [];
  let from = 0;
  for (const { 0: whole, index, groups } of text.matchAll(INLINE)) {
    const { code, escaped, link, strong, stressed = groups.underscored } = groups;
    pieces.push(text.slice(from, index), escaped, link && inline(link));
    pieces.push(code && el("code", code.replace(/^ (.*\S.*) $/, "$1")));
    pieces.push(strong && el("b", inline(strong)), stressed && el("em", inline(stressed)));
    from = index + whole.length;
  }
  return [...pieces, text.slice(from)];
}

function ruleBlock({ text, code, rows }) {
  if (!rows) return text ? el("p", inline(text)) : el("pre", code);
  const line = (tag) => (cells) => el("tr", cells.map((cell) => el(tag, inline(cell))));
  return el("div.table", el("table", el("thead", rows.slice(0, 1).map(line("th"))), el("tbody", rows.slice(1).map(line("td")))));
}

// All that the spec says of it. `lead` stands before its first word.
function wholeRule(id, lead) {
  const { text = "", example, blocks = [] } = rules.get(id) ?? {};
  return el("div.rule", el("p", lead, inline(text)), blocks.map(ruleBlock), example && el("p.example", el("b", "Example: "), inline(example)));
}

const namedRule = (id) => wholeRule(id, [el("b", id), " ", rules.has(id) && el("span.muted", `(${rules.get(id).level}) `)]);

// Why the list has no case for it.
function whyNoCase(id) {
  if (data.harms.some((harm) => harm.rule === id)) {
    const isBroken = data.cases.some((item) => item.results.some((result) => result?.broke?.includes(id)));
    return `No case of this run cites it, but every case is checked for it.${isBroken ? "" : " None broke it."}`;
  }
  if (rules.get(id)?.isOfTheHarness) return "This is a rule of the harness. No case cites it.";
  const scopes = [...new Set(data.ports.map((port) => port.scope).filter(Boolean))];
  const narrowed = scopes.length ? ` The run took only ${scopes.join("; ")}.` : "";
  return [`No case of this run cites it.${narrowed} `, el("code", `mediaconform explain ${id}`), " lists those that do."];
}

// A cause is named by the check that failed, so it may have many cases that do not cite its rule.
const causesNamedBy = (id) => data.views.causes.filter((cause) => cause.rule === id);
