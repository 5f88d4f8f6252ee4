// What the search and the filters leave of a view.
// An entry is a case in a group: {id, of, group}, where `of` names the port whose result it opens.

const RULE_ID = /^[A-Z][A-Z0-9]*-\d+$/;

const lowered = (...texts) => texts.flat(Infinity).filter(Boolean).join("\n").toLowerCase();
const soughtRule = (state) => state.q.trim().toUpperCase();
const isRule = (id) => rules.has(id) || data.harms.some((harm) => harm.rule === id);

// What the page says of a result. Bodies and headers are left out: they have nearly every word and number.
function resultText(result) {
  if (!result) return "";
  const { note, reason, stale, harms, risks, broke, finding, change, failure } = result;
  const problems = failure?.problems.map(({ where, message, expected, actual }) => [`${where} ${message}`, expected, actual]);
  const told = finding && [finding.title, finding.facts.map(([, text]) => text), finding.timeline.map(([, , what]) => what)];
  return lowered(note, reason, stale, harms, risks, broke, told, change?.kind, problems, failure?.stderr);
}

function ruleSays(rule, words) {
  rule.searched ??= lowered(el("p", inline(rule.text)).textContent, rule.text);
  return rule.searched.includes(words);
}

// Tests a case on one port. A rule's id matches whole, so ID-1 is not ID-10.
function wordTest(words, view) {
  // Under a rule stand the cases that cite it, so what a port broke plays no part there.
  const rulesOf = (item, result) => (view === "rules" ? item.rules : [...item.rules, ...(result?.broke ?? [])]);
  const id = words.toUpperCase();
  if (isRule(id)) return (item, result) => rulesOf(item, result).includes(id);
  const saying = new Set(data.rules.filter((rule) => ruleSays(rule, words)).map((rule) => rule.id));
  return (item, result) => {
    item.searched ??= lowered(item.id, item.former_ids, item.rules);
    if (result) result.searched ??= resultText(result);
    return item.searched.includes(words) || result?.searched.includes(words) || rulesOf(item, result).some((each) => saying.has(each));
  };
}

// A phrase is sought whole, so "HTTP 500" is not "HTTP 502 after 500 ms". Only if no case has it are its words sought apart.
function searchTest({ q, view }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const allOf = (texts) => {
    const tests = texts.map((text) => wordTest(text, view));
    return (item, result) => tests.every((test) => test(item, result));
  };
  if (words.length < 2) return allOf(words);
  const hasPhrase = allOf([words.join(" ")]);
  return data.cases.some((item) => item.results.some((result) => hasPhrase(item, result))) ? hasPhrase : allOf(words);
}

function hasVerdict(id, port, verdict) {
  if (verdict === "newly failing") return resultOf(id, port)?.change?.kind === verdict;
  if (verdict !== "disagree") return !verdict || resultOf(id, port)?.status === verdict;
  const judged = cases.get(id).results.filter((result) => result && result.status !== "unsupported");
  return new Set(judged.map((result) => result.status === "pass")).size > 1;
}

function worstPort(id, names) {
  const order = [...statusWords.keys(), undefined];
  const rank = (port) => order.indexOf(resultOf(id, port)?.status);
  return names.toSorted((a, b) => rank(a) - rank(b))[0];
}

// A rule that no case cites is listed when it is sought, or when it names a cause.
function uncitedRules(state) {
  const cited = new Set(data.views.rules.map((group) => group.key));
  const [id, words] = [soughtRule(state), state.q.trim().toLowerCase()];
  const isWanted = (rule) => {
    if (RULE_ID.test(id)) return rule.id === id;
    if (state.verdict || state.capability) return false;
    return words ? ruleSays(rule, words) : causesNamedBy(rule.id).length;
  };
  const wanted = data.rules.filter((rule) => !cited.has(rule.id) && isWanted(rule));
  return wanted.map((rule) => ({ key: rule.id, title: rule.id, entries: [], shown: [] }));
}

// Each group gains `shown`: its entries that pass the filters. A rule that is searched for comes first, then those of causes.
function filteredGroups(state) {
  const isFound = searchTest(state);
  const passing = (entry, group) => {
    const item = cases.get(entry.id);
    if (state.capability && item.capability !== state.capability) return [];
    const own = entry.of === undefined ? portNames.filter((port) => resultOf(item.id, port)) : [entry.of];
    const fits = (port) => hasVerdict(item.id, port, state.verdict) && isFound(item, resultOf(item.id, port));
    const fitting = own.filter((port) => (!state.port || port === state.port) && fits(port));
    return fitting.length ? [{ ...entry, of: worstPort(item.id, fitting), group }] : [];
  };
  const groups = data.views[state.view]
    .map((group) => ({ ...group, shown: group.entries.flatMap((entry) => passing(entry, group)) }))
    .filter((group) => group.shown.length);
  if (state.view !== "rules") return groups;
  const first = [soughtRule(state), ...data.views.causes.map((cause) => cause.rule)];
  const place = ({ key }) => (first.includes(key) ? first.indexOf(key) : first.length);
  return [...groups, ...uncitedRules(state)].sort((a, b) => place(a) - place(b));
}

// Why the list is empty, and any settings that would fill it.
function whyNothing(state) {
  const unfiltered = { verdict: "", capability: "", port: "" };
  if (!cases.size) return { text: `No ${terms.case} was judged.` };
  if (Object.keys(unfiltered).some((key) => state[key]) && filteredGroups({ ...state, ...unfiltered }).length) {
    return { text: "The filters hide all that matches.", offer: "Clear the filters", settings: unfiltered };
  }
  const view = ["topics", "rules"].find((each) => views.has(each) && filteredGroups({ ...state, view: each }).length);
  if (view) return { text: "Nothing in this view matches.", offer: `Look in ${terms[view]}`, settings: { view } };
  const id = soughtRule(state);
  const harm = data.harms.find(({ name, rule }) => id === rule || id === name.toUpperCase());
  if (harm) return { text: `No ${terms.case} showed that it ${harm.words} (${harm.name}).` };
  if (!RULE_ID.test(id)) return { text: "Nothing matches." };
  return { text: data.onlyAudits ? `An audit looks only for the five harms, and ${id} is none of them.` : `There is no rule ${id}.` };
}
