// The page around the tests: the targets, the search and the theme.

const TESTS_AT_ONCE = 200;
const OPENED = 3;
const VERDICTS = ["fail", "error", "pass", "skip"];

const data = JSON.parse(document.getElementById("data").textContent);
const allTests = VERDICTS.reduce((sum, verdict) => sum + (data.counts[verdict] ?? 0), 0);
const view = { words: [], verdict: null, shown: 0, found: [] };
const list = html("div", { id: "tests" });
const status = html("p.dim", { id: "status", role: "status" });
const more = html("button", { click: showMore }, "Show more");

function searchTextOf(test) {
  test.searchText ??= [
    test.name, test.suite, test.board, test.verdict, test.notes,
    test.findings?.map((finding) => [finding.kind, finding.message, finding.case, finding.arg, finding.hints]),
    test.timeline?.bottlenecks?.map((bottleneck) => bottleneck.kind),
    test.kernels?.map((kernel) => kernel.name),
    test.cases?.map((each) => [each.id, each.printed, each.timing?.flags]),
  ].flat(Infinity).join(" ").toLowerCase();
  return test.searchText;
}

function showMore() {
  const isOpen = (test, i) =>
    view.found.length === 1 || (view.shown + i < OPENED && ["fail", "error"].includes(test.verdict));
  const next = view.found.slice(view.shown, view.shown + TESTS_AT_ONCE);
  list.append(...next.map((test, i) => testBlock(test, isOpen(test, i))));
  view.shown += next.length;
  more.hidden = view.shown === view.found.length;
  const unlisted = allTests - data.tests.length;
  status.textContent = `${view.shown.toLocaleString("en")} of ${counted(allTests, "test")} shown.` +
    (unlisted > 0 ? ` There was no room for the last ${unlisted.toLocaleString("en")}; the JSON has them.` : "");
}

function showTests() {
  view.found = data.tests.filter((test) =>
    (!view.verdict || test.verdict === view.verdict) &&
    view.words.every((word) => searchTextOf(test).includes(word)));
  view.shown = 0;
  list.replaceChildren();
  showMore();
}

function controls() {
  const search = (event) => {
    view.words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
    showTests();
  };
  const choose = (verdict) => () => {
    view.verdict = view.verdict === verdict ? null : verdict;
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === view.verdict);
    showTests();
  };
  const buttons = VERDICTS.filter((verdict) => data.counts[verdict]).map((verdict) =>
    html(`button.${verdict}`, { value: verdict, "aria-pressed": false, click: choose(verdict) },
      `${data.counts[verdict].toLocaleString("en")} ${verdict}`));
  const hint = "Search tests, findings and cases";
  return html("div.bar", html("input", { type: "search", placeholder: hint, "aria-label": hint, input: search }), buttons);
}

function runBlock(run) {
  const target = run.target ?? {};
  const device = [target.architecture, target.driver && `CUDA ${target.driver}`, target.board && `board ${target.board}`];
  return html("div.run", facts([
    ["Incomplete", !run.complete && html("b.error", run.problem ?? "the run did not finish")],
    ["Result", run.totals],
    ["Target", target.name && [html("b", target.name), ` (${device.filter(Boolean).join(", ")})`]],
    ["Caution", target.kind === "cpu" && html("span.skip", "Times on the CPU emulation are not GPU times.")],
    ["Conditions", run.conditions],
    ["Checks", target.checks?.join(", ")],
    ["Baseline", run.baseline],
    ...(run.notes ?? []).map((note) => ["Note", note]),
  ]));
}

// Only a whole run in which something passed, and nothing failed, is green.
function headline() {
  const { fail, error, pass } = data.counts;
  if (fail) return ["fail", `${counted(fail, "test")} failed`];
  if (data.runs.some((run) => !run.complete)) return ["error", "The run is incomplete"];
  if (error) return ["error", counted(error, "error")];
  return pass ? ["pass", `${counted(pass, "test")} passed`] : ["error", "No test ran"];
}

function themeButton() {
  const root = document.documentElement.dataset;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (root.theme = system.matches ? "dark" : "light");
  follow();
  system.addEventListener("change", follow);
  const swap = () => (root.theme = root.theme === "dark" ? "light" : "dark");
  return html("button", { id: "theme", click: swap }, "Light / dark");
}

const [outcome, title] = headline();
document.title = `silpil: ${title}`;
showTests();
document.getElementById("page").replaceChildren(
  html("div.bar", html("h1", "silpil: ", html(`span.${outcome}`, title)), themeButton()),
  ...data.runs.map(runBlock), controls(), list, status, more);
