"use strict";
// What every page shares. Users' text reaches the page only through element() and plain().

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");

/** Okabe-Ito colours, which stay distinct under colour blindness. */
const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

/** A new element, appended to `parent` if there is one. String children become text, never markup. */
function element(parent, tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  parent?.append(node);
  return node;
}

/** A titled section of the page. */
function section(title) {
  return element(main, "section", {}, element(null, "h2", {}, title));
}

/** Warnings or errors, each as a sentence. */
function notices(className, messages, parent = main) {
  for (const message of messages) element(parent, "p", { className, role: "alert" }, message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)));
}

/** Text for a plot's labels, in which plotly would otherwise read tags. */
function plain(text) {
  return String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** The numbers that report::packed encoded. */
function unpack(text) {
  return new Float32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}

/** A number to `digits` significant digits; a dash where there is none. */
function formatNumber(value, digits = 3) {
  if (!Number.isFinite(value)) return "–";
  if (Number.isInteger(value) || Math.abs(value) >= 10 ** digits) return value.toFixed(0);
  return Math.abs(value) < 1e-4 ? value.toExponential(digits - 1) : value.toPrecision(digits);
}

function formatP(p) {
  if (p === null) return "–";
  return p < 0.0001 ? "< 0.0001" : p.toPrecision(2);
}

/** The rows of a report::table_json, as objects. */
function records({ headings, rows }) {
  return rows.map((row) => Object.fromEntries(headings.map((heading, i) => [heading, row[i]])));
}

/** A table whose cells are numbers, null, strings or elements. */
function table(parent, headings, rows) {
  const isNumber = (cell) => typeof cell === "number" || cell === null;
  const isProse = (cell) => typeof cell === "string" && cell.length > 40;
  const kind = (cells) => (cells.every(isNumber) ? "number" : cells.some(isProse) ? "prose" : "");
  const align = headings.map((_, column) => ({ className: kind(rows.map((row) => row[column])) }));
  const node = element(element(parent, "div", { className: rows.length > 50 ? "scroll long" : "scroll", tabIndex: 0 }), "table");
  const head = element(element(node, "thead"), "tr");
  headings.forEach((heading, column) => element(head, "th", { scope: "col", ...align[column] }, heading));
  const body = element(node, "tbody");
  for (const row of rows) {
    const line = element(body, "tr");
    row.forEach((cell, column) => element(line, "td", align[column], isNumber(cell) ? formatNumber(cell) : cell));
  }
  return node;
}

/** A labelled menu that calls `onChange(index)`. */
function menu(parent, label, choices, onChange) {
  const select = element(null, "select", { onchange: () => onChange(select.selectedIndex) });
  for (const choice of choices) element(select, "option", {}, choice);
  element(parent, "label", {}, `${label} `, select);
  return select;
}

/** A labelled slider. */
function slider(parent, label, properties, oninput) {
  const input = element(null, "input", { type: "range", ...properties, oninput });
  element(parent, "label", {}, `${label} `, input);
  return input;
}

/** An axis of a plot's layout. */
function axis(title, settings = {}) {
  return { title: { text: title, standoff: 8 }, automargin: true, zeroline: false, gridcolor: "#e8ebef", exponentformat: "power", minexponent: 5, ...settings };
}

/** A captioned figure with buttons that save it. Returns `draw(traces, layout)`, which gives the plot's element. */
function figure(parent, name, caption, height = 400) {
  const node = element(parent, "figure");
  const plot = element(node, "div", { role: "img", ariaLabel: caption });
  plot.style.height = `min(${height}px, 110vw)`;
  const note = element(element(node, "figcaption", {}, `${caption} `), "span");
  for (const format of ["svg", "png"]) {
    const onclick = () => Plotly.downloadImage(plot, { format, filename: name, scale: format === "png" ? 3 : 1 });
    element(note, "button", { onclick, ariaLabel: `Save ${name} as ${format}` }, format.toUpperCase());
  }
  const style = {
    margin: { l: 60, r: 20, t: 30, b: 50 },
    colorway: palette,
    font: { family: "system-ui, sans-serif", size: 13 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  };
  // Only buttons that work offline: none may send a figure anywhere.
  const config = { responsive: true, displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] };
  // A grid sizes its columns only once all its figures are in it.
  new ResizeObserver(() => plot.data && plot.offsetWidth && Plotly.Plots.resize(plot)).observe(node);
  return (traces, layout) => {
    Plotly.react(plot, traces, { ...style, ...layout }, config);
    return plot;
  };
}
