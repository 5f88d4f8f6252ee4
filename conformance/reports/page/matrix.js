// The table: capabilities, their requirements, and those requirements' cases, against the ports.

const ROWS_AT_ONCE = 200;
const WORST_FEW = 4;
const NO_REQUIREMENT = "(no requirement)";

const shownPorts = () => data.ports.map((_, index) => index).filter((index) => state.port === "" || index === +state.port);
const badness = (cases, ports) => cases.filter((item) => ports.some((port) => isFailing(item.results[port]))).length;

function searchText(item) {
  item.text ??= [
    item.id,
    ...item.requirements,
    ...item.results.flatMap((result) => [result?.reason, ...(result?.failure?.problems ?? []).flatMap(Object.values)]),
  ].join("\n").toLowerCase();
  return item.text;
}

// A word is found in a case or in the text of its rules. A rule's id matches whole, so ID-1 is not ID-10.
function wordTest(word) {
  if (rules.has(word.toUpperCase())) {
    const id = word.toUpperCase();
    return (item) => item.requirements.includes(id) || item.results.some((result) => result?.rules?.includes(id));
  }
  const saying = new Set(data.rules.filter(([, text]) => text.toLowerCase().includes(word)).map(([id]) => id));
  return (item) => searchText(item).includes(word) || item.requirements.some((id) => saying.has(id));
}

function hasVerdict(item, ports) {
  const results = ports.map((port) => item.results[port]).filter(Boolean);
  if (state.verdict === "failing") return results.some(isFailing);
  if (state.verdict === "disagree") {
    const judged = item.results.filter((result) => result && result.verdict !== "unsupported");
    return new Set(judged.map((result) => result.verdict === "pass")).size > 1;
  }
  return results.some((result) => !state.verdict || result.verdict === state.verdict);
}

function filteredCases() {
  const ports = shownPorts();
  const tests = state.q.toLowerCase().split(/\s+/).filter(Boolean).map(wordTest);
  return data.cases.filter(
    (item) => (!state.capability || item.capability === state.capability) && hasVerdict(item, ports) && tests.every((test) => test(item)),
  );
}

function groups(cases, keysOf) {
  const found = new Map();
  for (const item of cases) {
    for (const key of keysOf(item)) (found.get(key) ?? found.set(key, []).get(key)).push(item);
  }
  return found;
}

// Returns a function that removes the rows again, with all that was opened below them.
function insertRows(anchor, items, rowOf, atFirst = ROWS_AT_ONCE) {
  const rows = [];
  const more = el("tr.more");
  const addPage = (size) => {
    const isLast = items.length - rows.length <= size + 2; // a button for two rows would save nothing
    for (const item of items.slice(rows.length, isLast ? undefined : rows.length + size)) {
      const row = rowOf(item);
      more.before(row);
      rows.push(row);
      row.placed?.();
    }
    const button = el("button", { onclick: () => addPage(ROWS_AT_ONCE) }, `Show more (${items.length - rows.length} left)`);
    more.replaceChildren(el("td", { colSpan: 99 }, button));
    if (rows.length === items.length) more.remove();
  };
  anchor.after(more);
  addPage(atFirst);
  return () => [...rows, more].forEach((row) => (row.close?.(), row.remove()));
}

function tallyCell(cases, port) {
  const counts = {};
  for (const item of cases) {
    const verdict = item.results[port]?.verdict ?? "not run";
    counts[verdict] = (counts[verdict] ?? 0) + 1;
  }
  const judged = cases.length - (counts.unsupported ?? 0) - (counts["not run"] ?? 0);
  const worst = ["fail", "error", "warn", "known-failure", "pass"].find((verdict) => counts[verdict]) ?? "unsupported";
  const title = Object.entries(counts).map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  return el("td", el(`span.cell.${worst}`, { title }, judged ? `${MARKS[worst]} ${counts.pass ?? 0}/${judged}` : "–"));
}

function groupRow(kind, label, cases, ports, isOpen, fill) {
  const button = el("button", { ariaExpanded: "false" }, label);
  const row = el(`tr.${kind}`, el("th", { scope: "row" }, button), ports.map((port) => tallyCell(cases, port)));
  row.onclick = () => {
    row.close = row.close ? void row.close() : fill(row);
    button.ariaExpanded = String(Boolean(row.close));
  };
  if (isOpen) row.placed = row.onclick;
  return row;
}

function caseRow(item, ports) {
  const cells = ports.map((port) => {
    const verdict = item.results[port]?.verdict;
    const title = `${visible(data.ports[port])}: ${verdict ?? "not run"}`;
    const onclick = (event) => (event.stopPropagation(), choose(item, port));
    return el("td", el(`button.cell.${verdict ?? "unsupported"}`, { title, ariaLabel: title, onclick }, MARKS[verdict] ?? "·"));
  });
  const row = el("tr.case", { onclick: () => choose(item) }, el("th", { scope: "row" }, el("button", item.id)), cells);
  row.item = item;
  row.classList.toggle("chosen", item.id === state.case);
  return row;
}

function failingFirst(cases, ports) {
  const rank = (item) => (badness([item], ports) ? 0 : ports.some((port) => item.results[port]?.failure) ? 1 : 2);
  const ranked = groups(cases, (item) => [rank(item)]);
  return [0, 1, 2].flatMap((each) => ranked.get(each) ?? []);
}

function insertCases(anchor, cases, ports, atFirst) {
  return insertRows(anchor, failingFirst(cases, ports), (item) => caseRow(item, ports), atFirst);
}

function insertRequirements(anchor, cases, ports, isNarrow) {
  const order = (id) => rules.get(id)?.order ?? rules.size;
  const chosen = casesById.get(state.case);
  const leads = (id, own) => id === chosen?.requirements[0] && own.includes(chosen) && badness([chosen], ports) > 0;
  const entries = [...groups(cases, (item) => (item.requirements.length ? item.requirements : [NO_REQUIREMENT]))]
    .map(([id, own]) => ({ id, own, bad: badness(own, ports), leads: leads(id, own) }))
    .sort((a, b) => b.leads - a.leads || b.bad - a.bad || order(a.id) - order(b.id));
  const rowOf = ({ id, own, bad }) => {
    const label = [el("b", id), el("span.text", ruleText(id))];
    const isOpen = cases.length <= 5 || (id === entries[0].id && bad > 0);
    const atFirst = bad && own.length > WORST_FEW ? Math.min(bad, WORST_FEW) : ROWS_AT_ONCE;
    return groupRow("requirement", label, own, ports, isOpen, (row) => insertCases(row, own, ports, atFirst));
  };
  // Unless a filter has thinned them, only the worst rules show at first, so that the other capabilities stay in view.
  const worst = isNarrow ? 0 : Math.min(entries.filter(({ bad }) => bad).length, WORST_FEW);
  return insertRows(anchor, entries, rowOf, worst || ROWS_AT_ONCE);
}

function insertCapabilities(anchor, cases, ports) {
  const found = groups(cases, (item) => [item.capability]);
  const names = data.capabilities.filter((name) => found.has(name));
  const isNarrow = names.length === 1 || state.q || state.verdict;
  insertRows(anchor, names, (name) => {
    const own = found.get(name);
    const fill = (row) => insertRequirements(row, own, ports, isNarrow);
    const label = [el("b", name), el("span.text", `${own.length} ${own.length === 1 ? "case" : "cases"}`)];
    return groupRow("capability", label, own, ports, isNarrow || badness(own, ports) > 0, fill);
  });
}

function insertChanges(anchor, cases) {
  const kept = new Set(cases.map((item) => item.id));
  const isGone = (change) => !casesById.has(change.id) && !state.verdict && !state.capability && change.id.includes(state.q);
  const changes = data.changes.filter(
    (change) => (kept.has(change.id) || isGone(change)) && (state.port === "" || change.port === data.ports[state.port]),
  );
  insertRows(anchor, changes, (change) => {
    const item = casesById.get(change.id);
    const port = data.ports.indexOf(change.port);
    const onclick = () => item && choose(item, port < 0 ? undefined : port);
    const name = el("th", { scope: "row" }, el("button", change.id), el("div.muted.small", `${change.kind} in ${change.port}`));
    return Object.assign(el("tr.case", { onclick }, name, el("td", badge(change.before)), el("td", badge(change.after))), { item });
  });
}

function drawTable(cases) {
  const ports = shownPorts();
  const [title, insert] = {
    matrix: ["Capability, requirement, case", insertCapabilities],
    cases: ["Case", insertCases],
    changes: ["Case", insertChanges],
  }[state.view];
  const columns = state.view === "changes" ? ["Before", "Now"] : ports.map((port) => data.ports[port]);
  const anchor = el("tr");
  const head = el("tr", el("th", title), columns.map((name) => el("th", { scope: "col", title: visible(name) }, name)));
  const table = el(`table.${state.view}`, el("thead", head), el("tbody", anchor));
  insert(anchor, cases, ports);
  anchor.remove();
  byId("results").replaceChildren(table.tBodies[0].rows.length ? table : el("p.empty", "Nothing matches."));
  byId("results").scrollTop = 0;
  byId("shown").textContent = `${cases.length} of ${data.cases.length} cases`;
}
