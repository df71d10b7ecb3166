// One test: a line, and below it a body that is made when it is first opened.

function elementsTable(finding) {
  const hasStep = finding.step !== undefined;
  return table(["element", "got", "want", "error", "allowance"], finding.elements.map((element) => {
    const error = Math.abs(real(element.got) - real(element.want));
    // Nine digits tell floats apart; doubles may need all of theirs.
    const digits = error < 5e-8 * Math.abs(element.want) ? 17 : 9;
    const text = (value) => (Number.isSafeInteger(value) ? String(value) : rounded(value, digits));
    const index = (element.index ?? []).slice(hasStep ? 1 : 0).map((i) => `[${i}]`).join("");
    return [(finding.arg ?? "") + index, text(element.got), text(element.want), rounded(error), rounded(element.allowance)];
  }));
}

function findingBlock(test, finding) {
  const [first, ...rest] = (finding.message ?? "").split("\n");
  const ran = test.cases?.find((each) => each.id === finding.case);
  return html("div.finding", { style: `border-color: var(--${test.verdict})` },
    html("p", html(`b.${test.verdict}`, finding.kind), finding.arg && ` in ${finding.arg}`, ": ", first),
    rest.length > 0 && html("pre", rest.join("\n")),
    facts([
      ["case", ran ? caseText(ran) : finding.case],
      ["inputs", pairsText(ran?.inputs)],
      ["at", finding.lines?.map((place) => `${place.file}:${place.line}`).join(", ")],
      ...(finding.hints ?? []).map((hint) => ["hint", hint]),
      ["printed", ran?.printed && html("pre", ran.printed)],
    ]),
    finding.elements && elementsTable(finding));
}

function repeatBlock(command) {
  const text = html("code", command);
  const copy = () => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(command);
  };
  return html("div.bar.repeat", text, html("button", { click: copy }, "Copy"));
}

function sourceFigure(test, excerpt) {
  const places = (test.findings ?? []).flatMap((finding) => finding.lines ?? []);
  const line = (text, i) => {
    const number = excerpt.first_line + i;
    const isNamed = places.some((place) => place.file === excerpt.file && place.line === number);
    return html(isNamed ? "div.marked" : "div", html("span.dim", number), text);
  };
  return html("figure.source", html("h2", excerpt.file), html("pre", (excerpt.lines ?? []).map(line)));
}

function caseRow(test, each) {
  const call = each.timing?.call;
  const seconds = secondsOf(each);
  const before = each.baseline?.seconds;
  const copyRate = test.method?.copy_bytes_per_second;
  const rate = call && copyRate && each.bytes / call.median;
  return [
    caseText(each),
    html(`span.${each.verdict}`, each.verdict),
    each.outputs && ratioText(ratioOf(each)),
    seconds !== undefined && timeText(seconds),
    call && percent(call.spread / call.median),
    call && timeText(call.p99),
    call && timeText(call.worst),
    rate && `${bytesText(rate)}/s, ${percent(rate / copyRate)} of a copy`,
    each.timing?.kernels && timeText(each.timing.kernels.median),
    before && `${timeText(before)}, ${changeText(seconds / before - 1)}`,
    each.timing?.flags && html("span.skip", each.timing.flags.join(", ")),
  ].map((cell) => cell || "");
}

function casesBlock(test) {
  const headings = ["case", "verdict", "error", "time", "spread", "p99", "worst", "bandwidth", "kernels", "baseline", "flags"];
  const all = counted(test.case_count, "case");
  const title = test.cases.length < test.case_count
    ? `${test.cases.length.toLocaleString("en")} of ${all}, here and in the charts: the notable ones and a sample`
    : all;
  return folded("details.cases", title, () => table(headings, test.cases.map((each) => caseRow(test, each))),
    test.cases.length <= 12 && test.cases.some((each) => each.timing));
}

function kernelsTable(kernels) {
  return table(["kernel", "threads", "registers", "spilled", "local memory", "shared memory", "occupancy"],
    kernels.map((each) => [
      each.name, String(each.threads), String(each.registers),
      Number.isFinite(each.spilled_bytes) ? bytesText(each.spilled_bytes) : "unknown",
      bytesText(each.local_bytes), bytesText(each.shared_bytes), percent(each.occupancy),
    ]));
}

// `make` is called when it is first opened.
function folded(spec, summary, make, isOpen) {
  const details = html(spec, html("summary", summary));
  const unfold = () => details.open && details.children.length === 1 && details.append(make());
  details.addEventListener("toggle", unfold);
  details.open = isOpen;
  unfold();
  return details;
}

function testBody(test) {
  const [first, ...further] = test.findings ?? [];
  const grid = (figures) => figures.some(Boolean) && html("div.grid", figures);
  const unlisted = test.finding_count - 1 - further.length;
  return html("div.body",
    first && findingBlock(test, first),
    test.repeat && repeatBlock(test.repeat),
    grid((test.maps ?? []).flatMap((map) => [mapFigure(map), gotAgainstWant(map)])),
    (test.sources ?? []).map((excerpt) => sourceFigure(test, excerpt)),
    further.length > 0 && folded("details", counted(test.finding_count - 1, "more finding"), () =>
      html("div.further", further.map((finding) => findingBlock(test, finding)),
        unlisted > 0 && html("p.dim", `The JSON has ${unlisted} more.`))),
    (test.notes ?? []).map((note) => html("p.note", html("b.skip", "note "), note)),
    test.brief && html("p.dim", "There was no room for this test's details. The JSON has them."),
    grid([errorChart(test), timeChart(test), ...signalCharts(test)]),
    test.timeline && timelineFigure(test.timeline),
    test.kernels && kernelsTable(test.kernels),
    test.cases && casesBlock(test),
    facts([
      ["not run", test.cases_not_run > 0 && counted(test.cases_not_run, "case")],
      ["arrays", test.saved],
      ["compiler", test.compiler],
      ["conditions", typeof test.conditions === "string" && test.conditions],
    ]));
}

function testBlock(test, isOpen) {
  const all = counted(test.case_count, "case");
  const ratio = real(test.worst_ratio);
  const figures = [
    test.failed_count > 0 ? `${test.failed_count} of ${all}` : test.case_count > 0 && all,
    // Beside another kind of finding, a good figure would only mislead.
    (ratio > 1 || (ratio >= 0 && test.verdict === "pass")) && ratioText(ratio),
    test.change !== undefined && `time ${changeText(real(test.change))}`,
    test.resumed && "resumed",
  ];
  return folded("details.test", [
    html(`span.verdict.${test.verdict}`, test.verdict),
    html("span.name", test.name),
    html("span.dim", test.board && `${test.board}: `, `${test.suite}:${test.line}`),
    test.findings && html(`span.${test.verdict}`, test.findings[0].kind),
    test.notes && html("span.skip", counted(test.notes.length, "note")),
    html("span.figures.dim", figures.filter(Boolean).join(" · ")),
  ], () => testBody(test), isOpen);
}
