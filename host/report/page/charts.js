// Charts of points and lines.

const CHART = { width: 520, height: 200, left: 66, right: 30, top: 10, bottom: 24 };

function ticksBetween(low, high, axis) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  let step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  if (axis.log || axis.whole) step = Math.max(1, Math.round(step));
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.min(Math.floor(high / step + 1e-9) - first + 1, 8);
  return Array.from({ length: count || 0 }, (_, i) => (first + i) * step);
}

// Values that the axis can't hold, such as 0 on a logarithmic one, are drawn at its nearer end.
function scaleFor(axis, values, from, to) {
  const warp = axis.log ? Math.log10 : (value) => value;
  const held = values.map(warp).filter((value) => Math.abs(value) < 1e300);
  let low = held.length ? held.reduce((a, b) => Math.min(a, b)) : 0;
  let high = held.length ? held.reduce((a, b) => Math.max(a, b)) : 0;
  const hasZeroFloor = axis.roomForZero && values.includes(0);
  if (axis.log) {
    low = Math.floor(low) - (hasZeroFloor ? 1 : 0);
    high = Math.max(Math.ceil(high), low + 1) + (values.includes(Infinity) ? 1 : 0);
  } else if (high - low <= 1e-12 * Math.abs(high)) {
    const margin = Math.abs(high) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  const place = (warped) => from + (to - from) * Math.min(1, Math.max(0, (warped - low) / (high - low)));
  const textOf = axis.text ?? ((value) => rounded(value, 6));
  return {
    at: (value) => place(Number.isNaN(value) ? high : warp(value)).toFixed(1),
    ticks: ticksBetween(low, high, axis).map((tick) => ({
      at: place(tick),
      text: textOf(hasZeroFloor && tick === low ? 0 : axis.log ? 10 ** tick : tick),
    })),
  };
}

function drawSeries(series, x, y) {
  const dot = (point, style) =>
    svg("circle", { class: `dot ${style}`, cx: x.at(point.x), cy: y.at(point.y), r: style === "want" ? 4 : 2.8 },
      svg("title", {}, point.title ?? String(point.y)));
  if (!series.isLine || series.points.length === 1)
    return series.points.map((point) => dot(point, point.style ?? series.style));
  const finite = series.points.filter((point) => Number.isFinite(point.y));
  const points = finite.map((point) => `${x.at(point.x)},${y.at(point.y)}`).join(" ");
  return [
    svg("polyline", { class: `line ${series.style}`, points }),
    series.points.filter((point) => !Number.isFinite(point.y)).map((point) => dot(point, "fail")),
  ];
}

// An axis is { log, whole, roomForZero, text }. A series is { name, style, isLine, points }, and a point
// { x, y, title, style }. `rule` is the height of a limit.
function chart({ title, caption, xAxis, yAxis, series, rule }) {
  const { width, height, left, right, top, bottom } = CHART;
  const drawn = series.filter((each) => each.points.length);
  if (!drawn.length) return null;
  const points = drawn.flatMap((each) => each.points);
  const x = scaleFor(xAxis, points.map((point) => point.x), left, width - right);
  const y = scaleFor(yAxis, [...points.map((point) => point.y), rule ?? NaN], height - bottom, top);
  const across = (at, style) => svg("line", { class: style, x1: left, x2: width - right, y1: at, y2: at });
  const key = (each) => html(`span.key.${each.style}`, each.style === "want" ? "○ " : "● ", each.name);
  return html("figure",
    html("h2", title, drawn.length > 1 && drawn.map(key)),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
      y.ticks.map((tick) => [
        across(tick.at, "gridline"),
        svg("text", { x: left - 8, y: tick.at + 4, "text-anchor": "end" }, tick.text),
      ]),
      x.ticks.map((tick) => svg("text", { x: tick.at, y: height - 6, "text-anchor": "middle" }, tick.text)),
      rule && across(y.at(rule), "rule"),
      drawn.map((each) => drawSeries(each, x, y))),
    html("figcaption", caption));
}

const lineOf = (name, style, values, xOf) => ({
  name,
  style,
  isLine: true,
  points: (values ?? []).map((value, i) => ({ x: xOf(i), y: real(value) })),
});
