// Elements and the spelling of numbers. Text enters the page only as text nodes, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// `spec` is a tag, with classes after dots. Children that are empty or false are left out.
function html(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) attributes.class = classes.join(" ");
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A column in which every cell is empty is left out.
function table(headings, rows) {
  const used = headings.map((_, column) => rows.some((row) => row[column]));
  const cells = (tag, row) => html("tr", row.map((cell, column) => used[column] && html(tag, cell)));
  return html("div.scroll", html("table", cells("th", headings), rows.map((row) => cells("td", row))));
}

function facts(pairs) {
  return html("dl", pairs.map(([name, value]) => value && [html("dt", name), html("dd", value)]));
}

// The data spells what is not finite as text.
const real = (value) => (value === "inf" ? Infinity : value === "-inf" ? -Infinity : Number(value));

function rounded(value, digits = 3) {
  if (typeof value === "string" || !Number.isFinite(value)) return String(value);
  const short = Number(value.toPrecision(digits));
  const size = Math.abs(short);
  return size > 0 && (size < 1e-4 || size >= 1e9) ? short.toExponential() : String(short);
}

function scaled(value, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; ++unit) value /= 1000;
  return `${rounded(value)} ${units[unit]}`;
}

const timeText = (seconds) => scaled(seconds * 1e6, ["µs", "ms", "s"]);
const bytesText = (bytes) => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);
const percent = (share) => `${rounded(100 * share, share < 0.995 ? 2 : 3)}%`;
const changeText = (share) => `${share < 0 ? "" : "+"}${(100 * share).toFixed(1)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const pairsText = (object) => Object.entries(object ?? {}).map((pair) => pair.join(" = ")).join(", ");

function ratioText(ratio) {
  if (ratio === 0) return "no error";
  if (!Number.isFinite(ratio)) return "beyond any allowance";
  return ratio > 1 ? `${rounded(ratio)} × allowance` : `${percent(ratio)} of allowance`;
}
