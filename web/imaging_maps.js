// Drawing a field over the body. A place is { axes } for a grid, first axis fastest, or { points } with a list of
// coordinates for each axis. Of a 3-D grid one plane of constant y is drawn.

const letters = [...data.study.letters];
const depthAxis = letters.length - 1;

/** Moreland's diverging map, whose lightness falls evenly to both sides. */
const diverging = ["#3b4cc0", "#6282ea", "#8db0fe", "#b8d0f9", "#dddddd", "#f5c4ad", "#f49a7b", "#de604d", "#b40426"].map(
  (colour, index) => [index / 8, colour],
);

/** The given quantiles of the finite values, from a sample if there are very many. */
function quantiles(values, ...fractions) {
  const stride = 2 * Math.floor(values.length / 400000) + 1;
  const sorted = Float32Array.from(values).filter((value, index) => index % stride === 0 && Number.isFinite(value)).sort();
  return fractions.map((fraction) => {
    const position = fraction * (sorted.length - 1);
    return (sorted[Math.floor(position)] + sorted[Math.ceil(position)]) / 2;
  });
}

/** Midway between the points of an axis, and as far again at both ends. */
function edgesAround(points) {
  if (points.length === 1) return [points[0] - 0.5, points[0] + 0.5];
  const inner = points.slice(1).map((point, index) => (point + points[index]) / 2);
  return [2 * points[0] - inner[0], ...inner, 2 * points.at(-1) - inner.at(-1)];
}

function nearestIndex(points, value) {
  return points.reduce((best, point, index) => (Math.abs(point - value) < Math.abs(points[best] - value) ? index : best), 0);
}

/** The rows of the drawn plane, from the top down. */
function planeRows(place, values) {
  const width = place.axes[0].length;
  const planes = place.axes.length === 3 ? place.axes[1].length : 1;
  const plane = place.plane ?? Math.floor(planes / 2);
  return place.axes.at(-1).map((_, row) => values.subarray((row * planes + plane) * width, (row * planes + plane + 1) * width));
}

/** Round values for a logarithmic colour bar. */
function logarithmicTicks([low, high]) {
  const ticks = [];
  for (let decade = Math.floor(Math.log10(low)); decade <= Math.log10(high); decade++) {
    for (const digit of high / low > 30 ? [1, 2, 5] : high / low > 5 ? [1, 1.5, 2, 3, 4, 6, 8] : [1, 2, 3, 4, 5, 6, 7, 8, 9]) ticks.push(Number(`${digit}e${decade}`));
  }
  return { tickvals: ticks.map(Math.log10), ticktext: ticks.map(String) };
}

/** The trace of a `quantity`. Without a `range`, the colours leave out the most extreme values; `signed` centres them on 0. */
function fieldTrace(place, values, { quantity, unit = "", range, signed = false, logarithmic = false, colorscale = "Viridis", ticks } = {}) {
  range ??= quantiles(values, 0.01, 0.99);
  if (signed) range = [-1, 1].map((sign) => sign * Math.max(...range.map(Math.abs)));
  const [low, high] = logarithmic ? range.map(Math.log10) : range;
  const shown = logarithmic ? values.map(Math.log10) : values;
  const colours = {
    colorscale: signed ? diverging : colorscale,
    colorbar: { title: { text: unit ? `${quantity} (${unit})` : quantity, side: "right" }, thickness: 14, outlinewidth: 0, exponentformat: "power", tickvals: ticks, ...(logarithmic && logarithmicTicks(range)) },
  };
  const hovertemplate = `x %{x:.2f}, ${letters.at(-1)} %{y:.2f} mm<br>%{customdata:.4~g} ${unit}<extra></extra>`;
  if (place.axes) {
    const rows = (field) => planeRows(place, field).map((row) => Array.from(row));
    const [x, y] = [place.axes[0], place.axes.at(-1)];
    return { type: "heatmap", x, y, z: rows(shown), customdata: rows(values), zmin: low, zmax: high, hoverongaps: false, hovertemplate, ...colours };
  }
  // More markers than this would stall the page.
  const stride = Math.ceil(values.length / 8000);
  const thinned = (list) => Array.from(list).filter((_, index) => index % stride === 0 && Number.isFinite(values[index]));
  const marker = { color: thinned(shown), cmin: low, cmax: high, size: 6, showscale: true, ...colours };
  return { mode: "markers", x: thinned(place.points[0]), y: thinned(place.points.at(-1)), customdata: thinned(values), marker, hovertemplate };
}

/** Equal scales, with depth downwards. Grey shows where there is no value. */
function mapLayout(settings = {}, [across, down] = []) {
  const shared = { constrain: "domain", showgrid: false, ticks: "outside" };
  const isDepth = letters.at(-1) === "z" && !data.study.mesh;
  const vertical = down ? { range: isDepth ? [down[1], down[0]] : down } : { autorange: isDepth ? "reversed" : true };
  return {
    xaxis: axis("x (mm)", { ...shared, range: across, constraintoward: "right" }),
    yaxis: axis(isDepth ? "Depth z (mm)" : `${letters.at(-1)} (mm)`, { ...shared, ...vertical, scaleanchor: "x" }),
    plot_bgcolor: "#eef0f3",
    showlegend: false,
    ...settings,
  };
}

/** A figure of one field. Returns `draw(place, values, style, overlays, layout)`, which gives the plot's element. */
function mapFigure(parent, name, caption, height = 400) {
  const draw = figure(parent, name, caption, height);
  parent.lastChild.style.maxWidth = "40rem";
  return (place, values, style, overlays = [], layout = {}) => {
    const spans = place.axes && [place.axes[0], place.axes.at(-1)].map(edgesAround).map((edges) => [edges[0], edges.at(-1)]);
    return draw([fieldTrace(place, values, style), ...overlays], mapLayout(layout, spans));
  };
}

/** The border of a mask in the drawn plane, as the x and y of a broken line. */
function outline(place, mask) {
  const rows = planeRows(place, mask);
  const [across, down] = [place.axes[0], place.axes.at(-1)].map(edgesAround);
  const line = { x: [], y: [] };
  const add = (i0, k0, i1, k1) => line.x.push(across[i0], across[i1], null) && line.y.push(down[k0], down[k1], null);
  for (let k = 0; k < down.length; k++) {
    for (let i = 0; i < across.length; i++) {
      const inside = Boolean(rows[k]?.[i]);
      if (inside !== Boolean(rows[k]?.[i - 1])) add(i, k, i, k + 1);
      if (inside !== Boolean(rows[k - 1]?.[i])) add(i, k, i + 1, k);
    }
  }
  return line;
}

/** A menu that starts at `selected`, and is hidden if there is nothing to choose. */
function chooser(parent, label, choices, selected, onChange) {
  const select = menu(parent, label, choices, onChange);
  select.selectedIndex = selected;
  select.parentElement.hidden = choices.length < 2;
  return select;
}

/** A slider over the indices below `count`. */
function indexSlider(parent, label, count, value, onInput) {
  return slider(parent, label, { min: 0, max: count - 1, value }, onInput);
}
