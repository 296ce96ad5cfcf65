// The experiment as the study file describes it: body, supports, probe, view, and force against compression.

const { body, acquisitions } = data.study;
const componentNames = data.study.mesh ? letters : letters.length === 3 ? ["lateral", "elevational", "axial"] : ["lateral", "axial"];

function measuredPlace(acquisition) {
  return acquisition.axes ? { axes: acquisition.axes } : { points: acquisition.points.map(unpack) };
}

function rectangle([x0, x1], [y0, y1], style) {
  return { x: [x0, x1, x1, x0, x0], y: [y0, y0, y1, y1, y0], mode: "lines", hoverinfo: "name", ...style };
}

function probeSpan({ center, width }, along) {
  return [center[along] - width[along] / 2, center[along] + width[along] / 2];
}

/** A region of the study file, seen along the axis that is neither x nor `vertical`. */
function regionTrace({ name, low, high, center, radius }, vertical, index) {
  const style = { name: plain(name), line: { color: palette[1 + (index % 5)], width: 2 } };
  if (radius === null) return rectangle([low[0], high[0]], [low[vertical], high[vertical]], style);
  const angles = Array.from({ length: 65 }, (_, step) => (step * Math.PI) / 32);
  const [x, y] = [angles.map((a) => center[0] + radius * Math.cos(a)), angles.map((a) => center[vertical] + radius * Math.sin(a))];
  return { x, y, mode: "lines", hoverinfo: "name", ...style };
}

/** Body, probe, view and regions, with `vertical` as the drawing's second axis. */
function setupTraces(acquisition, vertical) {
  const fromSide = vertical === depthAxis;
  const thickness = 0.05 * (body?.size.at(-1) ?? acquisition.view.at(-1)[1]);
  const traces = [];
  if (body?.size.length) {
    traces.push(rectangle([0, body.size[0]], [0, body.size[vertical]], { name: "Body", line: { color: "#1c2430", width: 1.5 } }));
  }
  if (body?.size.length && fromSide) {
    const x = Array.from({ length: 17 }, (_, index) => (index * body.size[0]) / 16);
    const marker = { symbol: body.base === "bonded" ? "triangle-up" : "circle-open", size: 10, color: "#1c2430" };
    traces.push({ x, y: x.map(() => body.size.at(-1) + thickness / 3), mode: "markers", marker, name: `Base, ${body.base}`, hoverinfo: "name" });
  }
  if (acquisition.probe) {
    const style = { name: `Probe, ${acquisition.probe.contact}`, fill: "toself", fillcolor: "#5a647288", line: { width: 0 } };
    traces.push(rectangle(probeSpan(acquisition.probe, 0), fromSide ? [-thickness, 0] : probeSpan(acquisition.probe, 1), style));
  }
  traces.push(rectangle(acquisition.view[0], acquisition.view[vertical], { name: "View", line: { color: palette[0], dash: "dash" } }));
  return [...traces, ...data.study.regions.map((region, index) => regionTrace(region, vertical, index))];
}

function drawLoading(parent) {
  const hasForce = acquisitions.some(({ force }) => force.length);
  const traces = acquisitions.map(({ name, compression, force }) => {
    const percent = [0, ...compression.map((value) => (value === null ? null : 100 * value))];
    return { name: plain(name), mode: "lines+markers", ...(hasForce ? { x: percent, y: [0, ...force] } : { y: percent }) };
  });
  const compression = axis("Mean compression in view (%)", { zeroline: true });
  const caption = hasForce
    ? "Force against compression. Both should be positive; a linear body gives a straight line through zero."
    : "Compression at each step. No probe force was given.";
  const layout = hasForce ? { xaxis: compression, yaxis: axis("Force (N)", { zeroline: true }) } : { xaxis: axis("Step"), yaxis: compression };
  figure(parent, "loading", caption, 440)(traces, layout);
}

function describeBody() {
  if (!body) return "No body is given, so the tractions at the edges of the view are unknown.";
  const thickness = body.thickness === null ? "" : `, ${body.thickness} mm thick`;
  const poisson = body.poisson === null ? "found from the data" : body.poisson;
  return `Body: ${body.size.join(" × ")} mm${thickness}, ${body.model}; Poisson's ratio ${poisson}; ${body.base} base; the other faces are free.`;
}

function acquisitionRow({ name, probe, frame, view, compression, measured }) {
  const span = ([low, high], along) => `${letters[along]} ${formatNumber(low)}${low === high ? "" : ` to ${formatNumber(high)}`}`;
  const probeText = probe ? `${probe.width.join(" × ")} mm at ${probe.center.map((c) => formatNumber(c)).join(", ")}, ${probe.contact}` : "none";
  const components = componentNames.filter((_, component) => measured.at(-1)[component]).join(", ");
  return [name, probeText, view.map(span).join(", "), components, frame, compression.length];
}

function showSetup() {
  if (data.study.mesh) return showMeshSetup();
  const parent = section("Set-up");
  element(parent, "p", {}, describeBody());
  const controls = element(parent, "div", { className: "controls" });
  const grid = element(parent, "div", { className: "grid" });
  const drawSide = figure(grid, "set-up", "The set-up, with the measured axial displacement of the last step.", 440);
  const drawTop = letters.length === 3 && figure(grid, "set-up-from-above", "The set-up from above.", 440);
  const show = (index) => {
    const acquisition = acquisitions[index];
    const axial = acquisition.measured.at(-1)[depthAxis];
    const field = axial ? [{ ...fieldTrace(measuredPlace(acquisition), unpack(axial), { quantity: "Axial displacement", unit: "mm", colorscale: "Cividis" }), showlegend: false }] : [];
    const layout = () => mapLayout({ showlegend: true, plot_bgcolor: "white" });
    drawSide([...field, ...setupTraces(acquisition, depthAxis)], layout());
    if (drawTop) drawTop(setupTraces(acquisition, 1), { ...layout(), yaxis: axis("y (mm)", { scaleanchor: "x", constrain: "domain", autorange: "reversed" }) });
  };
  chooser(controls, "Acquisition", acquisitions.map(({ name }) => name), 0, show);
  drawLoading(grid);
  show(0);
  table(parent, ["Data", "Probe", "View (mm)", "Components", "Relative to", "Steps"], acquisitions.map(acquisitionRow));
}
