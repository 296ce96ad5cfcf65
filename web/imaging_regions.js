// Regions and lesions: their outlines, their table, and regions that the reader draws on the map.

const modulusName = data.relative ? "relative_modulus" : "youngs_modulus";
const modulusUnit = data.relative ? "relative" : "kPa";
const modulusText = (value) => `${formatNumber(value)} ${data.relative ? "(relative)" : "kPa"}`;
const modulus = unpack(data.maps[modulusName] ?? "");
/** The grid of the maps. Its `plane` is the one on show. */
const mapPlace = { axes: data.axes };

function maskOf({ mask: switches }) {
  const mask = new Uint8Array(modulus.length);
  for (let index = 0; index < switches.length; index += 2) mask.fill(1, switches[index], switches[index + 1]);
  return mask;
}

const background = data.regions.find(({ name }) => name === "background");

/** The outlines in the plane on show, as traces, and their names, as annotations. */
function regionOverlays() {
  const [traces, annotations] = [[], []];
  for (const region of data.regions.filter((region) => region !== background)) {
    const line = outline(mapPlace, maskOf(region));
    if (!line.x.length) continue;
    traces.push({ ...line, mode: "lines", hoverinfo: "skip", line: { color: region.lesion ? "white" : "#ff9d5c", width: 1.5 } });
    const top = quantiles(line.y.filter(Number.isFinite), 0)[0];
    const yanchor = top < data.axes.at(-1)[0] + 0.06 * (data.axes.at(-1).at(-1) - data.axes.at(-1)[0]) ? "top" : "bottom";
    annotations.push({ x: region.center[0], y: top, yanchor, text: plain(region.name), showarrow: false, bgcolor: "#ffffffcc", font: { size: 11 } });
  }
  return { traces, annotations };
}

/** Whether a point of the plane lies in a drawn rectangle or ellipse. */
function shapeContains({ type, x0, x1, y0, y1 }, x, y) {
  const [u, v] = [(2 * x - x0 - x1) / (x1 - x0), (2 * y - y0 - y1) / (y1 - y0)];
  return type === "rect" ? Math.max(Math.abs(u), Math.abs(v)) <= 1 : Math.hypot(u, v) <= 1;
}

/** The statistics of regions.csv for a drawn shape, but for the interval, which needs the solver. */
function drawnRegion(shape, index) {
  const values = planeRows(mapPlace, modulus)
    .flatMap((row, k) => [...row].filter((_, i) => shapeContains(shape, data.axes[0][i], data.axes.at(-1)[k])))
    .filter(Number.isFinite);
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1));
  const box = Math.abs((shape.x1 - shape.x0) * (shape.y1 - shape.y0));
  const center = [(shape.x0 + shape.x1) / 2, (shape.y0 + shape.y1) / 2];
  if (letters.length === 3) center.splice(1, 0, data.axes[1][mapPlace.plane]);
  return {
    name: `drawn ${index + 1}`,
    center,
    diameter: Math.sqrt(shape.type === "rect" ? (4 * box) / Math.PI : box),
    mean,
    median: quantiles(values, 0.5)[0],
    deviation,
    ratio: mean / background?.mean,
    contrastToNoise: (Math.SQRT2 * Math.abs(mean - background?.mean)) / Math.hypot(deviation, background?.deviation),
  };
}

/** The shape as a study file takes it; an ellipse becomes the disc of the same area. */
function regionEntry(shape, { name, center, diameter }) {
  const list = (...values) => `[${values.map((value) => value.toFixed(2)).join(", ")}]`;
  const place = shape.type === "rect" ? `box = [${list(shape.x0, shape.y0)}, ${list(shape.x1, shape.y1)}]` : `center = ${list(...center)}\nradius = ${(diameter / 2).toFixed(2)}`;
  return `[[region]]\nname = "${name}"\n${place}\n`;
}

/** Fills `parent` with the table of all regions, the drawn `shapes` included. */
function showRegionTable(parent, shapes) {
  const drawn = shapes.map(drawnRegion);
  const unit = ` (${modulusUnit})`;
  const headings = ["Region", `Centre ${letters.join(", ")} (mm)`, "Diameter (mm)", `Mean${unit}`, `90% interval${unit}`, `Median${unit}`, `SD${unit}`, "Ratio to background", "Contrast-to-noise"];
  const rows = [...data.regions, ...drawn].map((region) => [
    region.name,
    region === background ? "" : letters.map((_, along) => region.center[along]?.toFixed(1)).join(", "),
    region === background ? null : region.diameter,
    region.mean,
    Number.isFinite(region.low) ? `${formatNumber(region.low)} to ${formatNumber(region.high)}` : "–",
    region.median,
    region.deviation,
    region.ratio,
    region.contrastToNoise,
  ]);
  parent.replaceChildren();
  table(parent, headings, rows);
  if (!data.regions.some(({ lesion }) => lesion)) element(parent, "p", {}, "No lesion was found.");
  if (!drawn.length || letters.length === 3) return;
  element(parent, "p", { className: "muted" }, "To keep the drawn regions and get their intervals, add this to the study file and run again:");
  element(parent, "pre", {}, shapes.map((shape, index) => regionEntry(shape, drawn[index])).join("\n"));
}
