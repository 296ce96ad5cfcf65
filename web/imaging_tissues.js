// The tissues with their laws, and the curves of any one point.

/** A function through the points (x, y), by parabolas. */
function interpolant(x, y) {
  return (at) => {
    const middle = Math.min(Math.max(nearestIndex(x, at), 1), x.length - 2);
    const near = [middle - 1, middle, middle + 1];
    return near.reduce((sum, i) => sum + near.reduce((term, j) => (j === i ? term : (term * (at - x[j])) / (x[i] - x[j])), y[i]), 0);
  };
}

/** Of a stack of maps: the values at a point, and each tissue's medians. */
function curvesOf(text, levels) {
  const stack = unpack(text);
  const layers = levels.map((_, level) => layerOf(stack, level));
  const medians = (label) => layers.map((layer) => quantiles(layer.filter((_, point) => tissueLabels[point] === label), 0.5)[0]);
  return { at: (point) => layers.map((layer) => layer[point]), tissues: data.tissues.map((_, label) => medians(label)) };
}

const tissueLine = (label) => ({ mode: "lines", name: `Tissue ${label}`, line: { color: tissueColours[label % tissueColours.length], width: 4 } });
const pointLine = { mode: "lines", name: "This point", line: { color: "black", width: 1.5 } };

/** Returns a function that draws a point's stress against strain. */
function stressFigure(parent) {
  const { strains, secant } = data.curves;
  const curves = curvesOf(secant, strains);
  const reached = [data.maps.compression_reached, data.maps.tension_reached].map(unpack);
  const draw = figure(parent, "stress-strain", "A virtual uniaxial test at time zero: solid over the strains really seen, dotted beyond them.", 420);
  const curve = (moduli, [from, to]) => {
    const [low, high] = [Math.max(from, strains[0]), Math.min(to, strains.at(-1))];
    const logModulus = interpolant(strains, moduli.map(Math.log));
    const x = Array.from({ length: 61 }, (_, step) => low + (step * (high - low)) / 60);
    return { x: x.map((strain) => 100 * strain), y: x.map((strain) => strain * Math.exp(logModulus(strain))) };
  };
  const tissues = data.tissues.map(({ compression, tension }, label) => ({ ...curve(curves.tissues[label], [compression, tension]), ...tissueLine(label) }));
  return (point) => {
    const seen = { ...curve(curves.at(point), reached.map((map) => map[point])), ...pointLine };
    const beyond = { ...curve(curves.at(point), [-1, Infinity]), mode: "lines", name: "Extrapolated", line: { ...pointLine.line, dash: "dot" } };
    const [low, high] = quantiles([...tissues, seen].flatMap(({ y }) => y), 0, 1);
    const yaxis = axis(`Nominal stress (${modulusUnit})`, { zeroline: true, range: [low - 0.3 * (high - low), high + 0.3 * (high - low)] });
    draw([...tissues, seen, beyond], { xaxis: axis("Nominal strain (%)", { zeroline: true }), yaxis });
  };
}

/** Returns a function that draws a point's modulus against time. */
function relaxationFigure(parent) {
  const { times, relaxation } = data.curves;
  const curves = curvesOf(relaxation, times);
  const draw = figure(parent, "relaxation", "The modulus after a small step strain, for as long as the record lasted.", 420);
  const tissues = curves.tissues.map((y, label) => ({ x: times, y, ...tissueLine(label) }));
  const layout = () => ({ xaxis: axis("Time (s)"), yaxis: axis(`Modulus (${modulusUnit})`, { rangemode: "tozero" }) });
  return (point) => draw([...tissues, { x: times, y: curves.at(point), ...pointLine }], layout());
}

function showTissueTable(parent) {
  const lines = (texts) => element(null, "div", {}, ...texts.map((text) => element(null, "div", {}, text)));
  const swatch = (label) => element(null, "span", { style: `border-left: 1em solid ${tissueColours[label % tissueColours.length]}; padding-left: 0.4em` }, `${label}`);
  const columns = [
    ["Tissue", (_, label) => swatch(label)],
    ["Share (%)", ({ share }) => Math.round(100 * share)],
    [`Modulus (${modulusUnit})`, ({ modulus }) => modulus],
    ["It saw", ({ experience }) => experience],
    ...(data.curves.times.length ? [["Relaxation", ({ relaxation }) => lines(relaxation)]] : []),
    ...(data.curves.strains.length ? [["Laws that match, best first", ({ laws }) => lines(laws)], ["Verdict", ({ verdict }) => verdict]] : []),
  ];
  table(parent, columns.map(([heading]) => heading), data.tissues.map((tissue, label) => columns.map(([, cell]) => cell(tissue, label))));
}

/** A point in the middle of the second commonest tissue, as an index along each axis. */
function startingPoint() {
  const indices = (point) => data.axes.map(({ length }, along) => Math.floor(point / gridIndex(data.axes.map((_, other) => Number(other === along)))) % length);
  const label = Math.min(1, data.tissues.length - 1);
  const own = [...tissueLabels.keys()].filter((point) => tissueLabels[point] === label).map(indices);
  const middle = data.axes.map((_, along) => quantiles(own.map((point) => point[along]), 0.5)[0]);
  const distance = (point) => Math.hypot(...point.map((index, along) => index - middle[along]));
  return own.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

function showTissues(otherMaps) {
  const { strains, times } = data.curves;
  if (!data.tissues.length || !(strains.length || times.length)) return;
  const parent = section("Tissues and their laws");
  const [controls, status, grid] = ["controls", "muted", "grid thirds"].map((className) => element(parent, "div", { className }));
  status.role = "status";
  const maps = [tissueMap(), ...otherMaps];
  const drawMap = mapFigure(grid, "tissues", "Click a point, or move the sliders, to see its curves.", 420);
  const drawCurves = [strains.length && stressFigure(grid), times.length && relaxationFigure(grid)].filter(Boolean);
  const start = startingPoint();
  const draw = () => {
    const indices = [across.valueAsNumber, ...(letters.length === 3 ? [mapPlace.plane] : []), down.valueAsNumber];
    const [point, at] = [gridIndex(indices), indices.map((index, along) => data.axes[along][index])];
    const label = tissueLabels[point];
    status.textContent = `${letters.map((letter, along) => `${letter} = ${at[along].toFixed(1)}`).join(", ")} mm: ${
      label >= 0 ? `tissue ${label}, modulus ${modulusText(modulus[point])} at rest.` : "the data say nothing here."
    }`;
    for (const drawCurve of drawCurves) drawCurve(point);
    const marker = { x: [at[0]], y: [at.at(-1)], mode: "markers", hoverinfo: "skip", marker: { size: 10, color: "black", line: { color: "white", width: 2 } } };
    return drawLawMap(drawMap, maps[shown.selectedIndex], [marker]);
  };
  const shown = chooser(controls, "Map", maps.map(({ title }) => title), 0, draw);
  const [across, down] = [0, depthAxis].map((along) => indexSlider(controls, `Point ${letters[along]}`, data.axes[along].length, start[along], draw));
  planeListeners.push(draw);
  draw().on("plotly_click", ({ points: [{ x, y }] }) => {
    [across.value, down.value] = [nearestIndex(data.axes[0], x), nearestIndex(data.axes.at(-1), y)];
    draw();
  });
  showTissueTable(parent);
}
