
// Fields over the B-mode image of the reference frame, with a slider for the frames.

/** The fields that can be drawn over the echoes: label, unit, factor and style. */
const echoFields = {
  strain: ["Axial strain", "%", 100, { colorscale: "Viridis" }],
  axial: ["Axial displacement", "µm", 1000, { colorscale: "Viridis" }],
  lateral: ["Lateral displacement", "µm", 1000, { signed: true }],
  correlation: ["Correlation", "", 1, { colorscale: "Cividis", range: [0.5, 1] }],
};

/** The envelope in grey, over 50 dB. */
function bmodeTrace({ axes, power }) {
  const decibels = unpack(power).map((value) => (value > 0 ? 10 * Math.log10(value) : NaN));
  const [top] = quantiles(decibels, 0.999);
  const z = planeRows({ axes }, decibels).map((row) => Array.from(row, (value) => (Number.isFinite(value) ? value - top : -50)));
  const colorscale = [[0, "#000"], [1, "#fff"]];
  return { type: "heatmap", x: axes[0], y: axes[1], z, zmin: -50, zmax: 0, zsmooth: "fast", colorscale, showscale: false, hoverinfo: "skip" };
}

/** A figure of a field over the echoes. Returns `draw(place, values, style, opacity)`. */
function overlayFigure(parent, name, caption, sequence) {
  const draw = figure(parent, name, caption, 500);
  const bmode = bmodeTrace(sequence.bmode);
  const spans = sequence.bmode.axes.map(edgesAround).map((edges) => [edges[0], edges.at(-1)]);
  return (place, values, style, opacity) => draw(place ? [bmode, { ...fieldTrace(place, values, style), opacity }] : [bmode], mapLayout({}, spans));
}

function frameLabel({ frame, time_s, force_n }) {
  const amounts = [[time_s, "s"], [force_n, "N"]].filter(([value]) => value !== null);
  return [frame, ...amounts.map(([value, unit]) => `${formatNumber(value)} ${unit}`)].join(", ");
}

/** `map` is { place, values, style, caption }, to draw beside the frames; without one the echoes stand alone. */
function showEchoes(sequence, map) {
  const parent = section(data.echoes.length > 1 ? `Echoes of ${sequence.name}` : "Over the echoes");
  const [controls, grid] = ["controls", "grid"].map((className) => element(parent, "div", { className }));
  const drawMap = overlayFigure(grid, map ? "modulus-over-echoes" : "b-mode", map?.caption ?? "The B-mode image of the reference frame, over 50 dB.", sequence);
  const caption = "Tracked from the reference frame, relative to the probe; compression is negative. Bare echoes are where nothing was measured.";
  const drawField = overlayFigure(grid, "tracked", caption, sequence);
  const { steps, frames } = sequence;
  const size = ({ step }) => Math.abs(frames[step].compression);
  const largest = steps.reduce((best, step, index) => (size(step) > size(steps[best]) ? index : best), 0);
  const draw = () => {
    const name = Object.keys(echoFields)[field.selectedIndex];
    const [quantity, unit, factor, style] = echoFields[name];
    const values = (index) => unpack(steps[index][name]).map((value) => factor * value);
    const range = quantiles(values(colours.selectedIndex === 0 ? frame.valueAsNumber : largest), 0.02, 0.98);
    frameNote.textContent = frameLabel(frames[steps[frame.valueAsNumber].step]);
    drawField({ axes: sequence.axes }, values(frame.valueAsNumber), { quantity, unit, range, ...style }, opacity.valueAsNumber);
  };
  const drawBoth = () => [draw(), drawMap(map?.place, map?.values, map?.style, opacity.valueAsNumber)];
  const field = chooser(controls, "Field", Object.values(echoFields).map(([label]) => label), 0, draw);
  const frame = slider(controls, "Frame", { min: 0, max: steps.length - 1, value: largest, disabled: steps.length < 2 }, draw);
  const frameNote = element(frame.parentElement, "output", { style: "margin-left: 0.3em" });
  const colours = chooser(controls, "Colours span", ["this frame", "the largest strain"].slice(0, steps.length), 0, draw);
  const opacity = slider(controls, "Opacity", { min: 0, max: 1, step: 0.05, value: 0.6 }, drawBoth);
  drawBoth();
  const spacing = sequence.bmode.axes.map((places) => formatNumber(places.at(-1) - places[0]));
  const facts = `The view is ${spacing[0]} mm wide and ${spacing[1]} mm deep. The echoes centre on ${formatNumber(sequence.centerMhz)} MHz.`;
  element(parent, "p", { className: "muted" }, [facts, ...sequence.notes].join(" "));
  return parent;
}

/** The course of a sequence: compression, force and quality of each frame. */
function showFrames(parent, { frames }) {
  const column = (name, factor = 1) => frames.map((row) => (row[name] === null ? null : factor * row[name]));
  if (frames.length > 2) {
    const grid = element(parent, "div", { className: "grid" });
    const line = (name, y, more) => ({ x: column("frame"), y, name, mode: "lines+markers", ...more });
    const xaxis = axis("Frame", { tickformat: "d", dtick: Math.ceil(frames.length / 10) });
    const force = frames.some((row) => row.force_n !== null) ? [line("Force", column("force_n"), { yaxis: "y2" })] : [];
    const yaxis2 = axis("Force (N)", { overlaying: "y", side: "right", showgrid: false, rangemode: "tozero", tickmode: "auto" });
    const yaxis = axis("Mean compression (%)", { rangemode: "tozero" });
    const drawLoad = figure(grid, "compression", "The load in each frame, from the reference frame.", 300);
    const drawQuality = figure(grid, "quality", "The median correlation, and the share of the echoes that could be followed.", 300);
    drawLoad([line("Compression", column("compression", 100)), ...force], { xaxis, yaxis, yaxis2 });
    drawQuality([line("Correlation", column("correlation")), line("Coverage", column("coverage"))], { xaxis: { ...xaxis }, yaxis: axis("Correlation, coverage", { range: [0, 1.05] }) });
  }
  const columns = [
    ["Frame", column("frame")],
    ["Status", frames.map((row) => row.status)],
    ["Time (s)", column("time_s")],
    ["Force (N)", column("force_n")],
    ["Compression (%)", column("compression", 100)],
    ["Measured against", column("measured_against")],
    ["Correlation", column("correlation")],
    ["Coverage (%)", column("coverage", 100)],
  ].filter(([, values]) => values.some((value) => value !== null));
  table(parent, columns.map(([heading]) => heading), frames.map((_, row) => columns.map(([, values]) => values[row])));
}
