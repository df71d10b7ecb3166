// The pictures of one test.

const secondsOf = (each) => each.timing?.call?.median ?? each.target_seconds;
const ratioOf = (each) => each.outputs && Math.max(...each.outputs.map((output) => real(output.ratio)));
const caseText = (each) => [each.id, pairsText(each.params)].filter(Boolean).join(" with ");

// The value of each case, and the baseline's, by the size of its arrays.
function bySize(test, now, before, text, isBad) {
  const cases = test.cases ?? [];
  const hasSizes = new Set(cases.map((each) => each.bytes)).size > 1;
  const series = (name, style, valueOf) => ({
    name,
    style,
    points: cases
      .map((each, i) => ({ each, x: hasSizes ? each.bytes : i + 1, y: valueOf(each) }))
      .filter(({ y }) => y !== undefined)
      .map(({ each, x, y }) => ({
        x,
        y: real(y),
        title: `${caseText(each)}: ${text(real(y))}`,
        style: style === "got" && isBad(each) ? "fail" : style,
      })),
  });
  return {
    across: hasSizes ? "the bytes that a call reads and writes" : "case",
    xAxis: hasSizes ? { log: true, text: bytesText } : { whole: true },
    series: [series("baseline", "want", before), series("now", "got", now)],
  };
}

function errorChart(test) {
  const data = bySize(test, ratioOf, (each) => each.baseline?.ratio, ratioText, (each) => ratioOf(each) > 1);
  return chart({
    ...data,
    title: "Error against allowance",
    caption: `The worst element, by ${data.across}. Above the line fails.`,
    yAxis: { log: true, roomForZero: true, text: (ratio) => `${ratio < 1e5 ? rounded(ratio) : ratio.toExponential(0)} ×` },
    rule: 1,
  });
}

function timeChart(test) {
  const isSlower = (each) => each.verdict === "fail" && each.baseline;
  const data = bySize(test, secondsOf, (each) => each.baseline?.seconds, timeText, isSlower);
  const times = data.series.flatMap((each) => each.points.map((point) => point.y));
  return chart({
    ...data,
    title: "Time against size",
    caption: `By ${data.across}. ${test.timed ? `Timed ${test.timed}.` : ""}`,
    yAxis: { log: Math.max(...times) > 10 * Math.min(...times), text: timeText },
  });
}

function mapFigure(map) {
  const cells = map.cells ?? [];
  const marks = cells.map((row, y) =>
    [...row.matchAll(/([1-9])\1*/g)].map((run) =>
      svg("rect", { x: run.index, y, width: run[0].length, height: 1, opacity: 0.4 + run[1] / 15 })));
  const shape = (map.shape ?? []).map((length) => `[${length}]`).join("");
  const isStrip = cells.length === 1;
  const cell = map.cell_rows === 1 ? counted(map.cell_columns, "element") : `${map.cell_rows} × ${map.cell_columns} elements`;
  return html("figure",
    html("h2", `Where ${map.arg}${shape} is wrong`),
    svg("svg", {
      class: "map",
      viewBox: `0 0 ${cells[0]?.length ?? 1} ${cells.length || 1}`,
      preserveAspectRatio: "none",
      height: Math.min(200, 48 * cells.length),
      role: "img",
      "aria-label": `Where ${map.arg} is wrong`,
    }, marks),
    html("figcaption",
      `${counted(map.wrong, "wrong element")} in case ${map.case}. A cell is ${cell}; `,
      isStrip ? "the first is on the left." : `a row has ${map.columns}, and the first is at the top.`));
}

function gotAgainstWant(map) {
  const index = (i) => map.first + i;
  return chart({
    title: `Got against want, in ${map.arg}`,
    caption: "By flat index, around the first wrong element." +
      (map.got?.some((value) => typeof value === "string") ? " A red dot is not finite." : ""),
    xAxis: { whole: true, text: String },
    yAxis: {},
    series: [lineOf("got", "got", map.got, index), lineOf("want", "want", map.want, index)],
  });
}

function signalCharts(test) {
  const signals = test.signals ?? [];
  const charts = signals.map((signal) => {
    const step = (i) => signal.steps?.[i] ?? i;
    return chart({
      title: `${signal.name} over the steps`,
      caption: `Case ${signal.case}.`,
      xAxis: { whole: true },
      yAxis: {},
      series: [lineOf("got", "got", signal.got, step), lineOf("want", "want", signal.want, step)],
    });
  });
  const times = test.cases?.find((each) => each.steps)?.steps;
  if (!times) return charts;
  const steps = (signals[0]?.steps?.at(-1) ?? 0) + 1;
  return [...charts, chart({
    title: "Time of each step",
    caption: times.deadline_seconds ? "The line is the deadline." : "",
    xAxis: { whole: true },
    yAxis: { text: timeText },
    series: [lineOf("", "got", times.seconds, (i) => (i * steps) / times.seconds.length)],
    rule: times.deadline_seconds,
  })];
}

// Gives each span the number of those that it lies within, in its row.
function rowsOf(spans) {
  const rows = new Map();
  for (const span of spans) {
    if (!rows.has(span.row)) rows.set(span.row, { name: span.row, depth: 1, ends: [], spans: [] });
    const row = rows.get(span.row);
    while (row.ends.at(-1) <= span.start + 1e-10) row.ends.pop();
    row.spans.push({ ...span, depth: row.ends.length });
    row.depth = Math.max(row.depth, row.ends.push(span.start + span.seconds));
  }
  return [...rows.values()].sort((a, b) => String(a.name).localeCompare(b.name, "en", { numeric: true }));
}

function timelineFigure(timeline) {
  const LEVEL = 20;
  const spans = timeline.spans ?? [];
  const end = Math.max(1e-9, ...spans.map((span) => span.start + span.seconds));
  const across = (seconds) => `${(100 * seconds) / end}%`;
  const rows = rowsOf(spans);
  const heightOf = (row) => row.depth * LEVEL + 6;
  let top = LEVEL;
  const boxes = rows.map((row) => {
    const y = top;
    top += heightOf(row);
    return row.spans.map((span) =>
      svg("svg", {
        x: across(span.start),
        y: y + span.depth * LEVEL,
        width: across(Math.max(span.seconds, end / 800)),
        height: LEVEL - 1,
      },
        svg("title", {}, [span.name, timeText(span.seconds), span.detail].filter(Boolean).join(", ")),
        svg("rect", { class: `span-${span.kind}`, width: "100%", height: "100%" }),
        svg("text", { x: 4, y: 14 }, span.name)));
  });
  const ticks = ticksBetween(0, 0.95 * end, {}).map((tick) => [
    svg("line", { class: "gridline", x1: across(tick), x2: across(tick), y1: 0, y2: top }),
    svg("text", { x: across(tick), dx: 4, y: 12 }, timeText(tick)),
  ]);
  const picture = svg("svg", { height: top, role: "img", "aria-label": "Timeline" }, ticks, boxes);
  const zoom = (event) => (picture.style.width = `${100 * 2 ** event.target.value}%`);
  return html("figure",
    html("h2", "Timeline"),
    (timeline.bottlenecks ?? []).map((each) => html("p.bottleneck", html("b.skip", each.kind, " "), each.message)),
    html("div.timeline",
      html("div.rows", { style: `padding-top: ${LEVEL}px` },
        rows.map((row) => html("div", { style: `height: ${heightOf(row)}px` }, row.name))),
      html("div.scroll", picture)),
    html("figcaption.bar",
      html("input", { type: "range", min: 0, max: 7, step: 0.25, value: 0, "aria-label": "Zoom", input: zoom }),
      `Case ${timeline.case}. Tracing slows each CUDA call. `, timeline.cut && "Some spans are left out."));
}
