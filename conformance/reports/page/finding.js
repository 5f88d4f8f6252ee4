// One run of an audit, for the program's developer: what it did, when, what that costs and what to change.

const LABEL_STATUSES = { HARM: "fail", RISK: "warn", "NOT JUDGED": "muted", ERROR: "error" };

const findingBadge = ({ label }) => badge(LABEL_STATUSES[label], label);

// Several findings may have one title. What tells them apart is when it happened, and what to change.
function findingInBrief({ facts }) {
  const { When: when, Change: change } = Object.fromEntries(facts);
  return [when && el("div.text", when), change && el("div.text.muted", el("b", "Change: "), change)];
}

function timeline(moments) {
  const item = ([time, numbers, what, charge]) => {
    const charged = charge && [" ", badge(charge === "charged" ? "fail" : "warn", charge)];
    return el("li", el("time", time), el("span.muted", `#${numbers}`), el("span", what, charged));
  };
  return el("ol.timeline", moments.map(item));
}

// What a program printed is shown as it printed it, and not as JSON.
function outputOf({ answer, stderr }) {
  const item = ([key, json]) => {
    const value = json.startsWith('"') ? JSON.parse(json) : json;
    return [el("dt", key === "exitStatus" ? "exit status" : key), el("dd", logText(value))];
  };
  const values = [...answer, ...(stderr.trim() ? [["stderr", JSON.stringify(stderr)]] : [])];
  return values.length > 0 && el("dl.values", values.map(item));
}

function rawSections({ failure, status }) {
  // These stand last, so what unfolds would otherwise be out of view.
  const onclick = ({ target }) => requestAnimationFrame(() => target.parentElement.scrollIntoView({ block: "nearest" }));
  const folded = (title, open, content) => content && el("details.raw", { open }, el("summary", { onclick }, title), content);
  const count = failure.trace.reduce((sum, exchange) => sum + 1 + (exchange.leftOutBefore ?? 0), 0);
  // Where the run itself went wrong, what the program printed is the best clue.
  return [folded(`Its ${counted(count, "request")} in full`, false, wire(failure, true)), folded("Its output", status === "error", outputOf(failure))];
}

function runDetail(item, result, group) {
  // The example of a finding is told as the terminal tells it, led by that finding's own harm.
  const isExample = group.key === result.cause && group.example === item.id;
  const finding = isExample ? group.finding : result.finding;
  const named = el("p.small.muted", isExample && group.entries.length > 1 ? "For example, in the run " : "In the run ", el("code", item.id));
  if (!finding) {
    const title = result.stale ? [badge("stale", "STALE"), "Its baseline entry excuses nothing"] : [badge("pass", "PASSED"), "No harm was found"];
    return [el("h2", spaced(title)), named, historyLines(result), result.stale && el("p", result.stale), result.note && el("p", result.note)];
  }
  const hasMore = (result.harms?.length ?? 0) + (result.risks?.length ?? 0) > 1;
  return [
    el("h2", findingBadge(finding), " ", finding.title),
    named,
    hasMore && el("p.small.muted", spaced("This run shows", findingBadges(result))),
    historyLines(result),
    el("dl.facts", finding.facts.map(([name, text]) => [el("dt", name), el(`dd.${name.toLowerCase()}`, text)])),
    finding.timeline.length > 0 && section("Timeline", timeline(finding.timeline)),
    rerunSection(result, "run", "finding"),
    result.failure && rawSections(result),
  ];
}
