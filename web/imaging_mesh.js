// A body on a mesh: the mesh with its grips, loads and measured points, and the grips' forces.

const { mesh } = data.study;

/** A line through pairs of ends, seen along the axis that is neither `across` nor `up`. */
function edgeTrace(packedEnds, [across, up], style) {
  const ends = packedEnds.map(unpack);
  const broken = (values) => Array.from(values).flatMap((value, index) => (index % 2 ? [value, null] : [value]));
  return { x: broken(ends[across]), y: broken(ends[up]), mode: "lines", hoverinfo: "skip", ...style };
}

/** Markers at the points that `keep` takes, thinned to what a page can draw. */
function pointTrace(packedPoints, [across, up], style, keep = () => true) {
  const points = packedPoints.map(unpack);
  const kept = [...points[0].keys()].filter(keep);
  const shown = kept.filter((_, index) => index % Math.ceil(kept.length / 8000) === 0);
  return { x: shown.map((index) => points[across][index]), y: shown.map((index) => points[up][index]), mode: "markers", ...style };
}

const gripColour = (index) => palette[1 + (index % 5)];
const heldLetters = ({ holds }) => letters.filter((_, along) => holds[along]).join(", ");

function rangeText(range) {
  const span = ([low, high], along) => (low === null ? [] : [`${letters[along]} = ${low}${low === high ? "" : ` to ${high}`}`]);
  return range.flatMap(span).join(", ") || "everywhere";
}

/** The coordinates of an acquisition's points as packed lists; those of a grid are not drawn one by one. */
function measuredTraces(acquisition, pair, nodalForce) {
  if (!acquisition.points) {
    return [rectangle(acquisition.view[pair[0]], acquisition.view[pair[1]], { name: "Measured grid", line: { color: palette[0], dash: "dash" } })];
  }
  const fields = acquisition.measured.at(-1).filter(Boolean).map(unpack);
  const isMeasured = (point) => fields.some((field) => Number.isFinite(field[point]));
  const forces = unpack(nodalForce);
  const points = (name, marker, keep) => pointTrace(acquisition.points, pair, { name, marker }, keep);
  return [
    points("Measured point", { color: palette[0], size: 3 }, isMeasured),
    points("Lost by the last step", { color: "black", size: 5, symbol: "x-thin-open" }, (point) => !isMeasured(point)),
    points("Nodal force", { color: palette[3], size: 7, symbol: "diamond" }, (point) => forces[point] > 0),
  ].filter(({ x }) => x.length);
}

function meshTraces(index, pair) {
  const { grips, pressures, nodalForce } = mesh.loads[index];
  const isFlat = letters.length === 2;
  const gripTrace = (grip, number) =>
    pointTrace(grip.nodes, pair, { name: `Grip ${number + 1}`, marker: { color: gripColour(number), size: 7, symbol: "square" } });
  return [
    edgeTrace(mesh.edges, pair, { showlegend: false, line: { color: "#c3cad3", width: 0.6 } }),
    edgeTrace(mesh.surface, pair, { name: "Mesh", line: isFlat ? { color: "#1c2430", width: 1.5 } : { color: "#9aa4b1", width: 0.5 } }),
    ...measuredTraces(acquisitions[index], pair, nodalForce),
    ...pressures.map(({ edges }, number) => edgeTrace(edges, pair, { name: `Pressure ${number + 1}`, line: { color: palette[5], width: isFlat ? 5 : 1.5 } })),
    ...grips.map(gripTrace),
    ...(pair[0] === 0 ? data.study.regions.map((region, number) => regionTrace(region, pair[1], number)) : []),
  ];
}

/** Each measured force of an acquisition's grips. `fitted` is [step, grip, axis], if there is a fit. */
function gripForceTraces(index, fitted) {
  const { grips } = mesh.loads[index];
  const { time } = acquisitions[index];
  return grips.flatMap(({ force }, grip) =>
    force.flatMap((measured, along) => {
      if (!measured.length) return [];
      const x = [0, ...measured.map((_, step) => time[step] ?? step + 1)];
      const [color, name] = [gripColour(grip), `Grip ${grip + 1}, ${letters[along]}`];
      const marker = { color, size: 9, symbol: ["circle-open", "square-open", "diamond-open"][along] };
      const points = { x, y: [0, ...measured], mode: fitted ? "markers" : "lines+markers", marker, name };
      if (!fitted) return [points];
      const axes = fitted.length / (measured.length * grips.length);
      const y = [0, ...measured.map((_, step) => fitted[(step * grips.length + grip) * axes + along])];
      return [{ x, y, mode: "lines", line: { color }, name: `${name}, fitted`, showlegend: false }, points];
    }),
  );
}

/** Draws nothing if no force was measured. */
function drawGripForces(parent, index, fitted) {
  const traces = gripForceTraces(index, fitted?.length ? fitted : undefined);
  if (!traces.length) return;
  const caption = `The force of each grip on the body, along the axis's positive direction${fitted?.length ? ": measured (marks) and fitted (lines)" : ""}.`;
  const across = acquisitions[index].time.length ? axis("Time (s)") : axis("Step", { dtick: Math.ceil(traces[0].x.length / 12) });
  figure(parent, "grip-forces", caption, 400)(traces, { xaxis: across, yaxis: axis("Force (N)", { zeroline: true }), showlegend: true });
}

function describeMesh() {
  const sizes = mesh.surface.map(unpack).map((values) => [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), values[0])));
  const extent = sizes.map(([low, high], along) => `${letters[along]} ${formatNumber(low)} to ${formatNumber(high)}`).join(", ");
  const thickness = body.thickness === null ? "" : `, ${body.thickness} mm thick`;
  const poisson = body.poisson === null ? "found from the data" : body.poisson;
  return `Body: ${mesh.cells} ${mesh.type} on ${mesh.nodes} nodes, over ${extent} mm${thickness}; ${body.model}; Poisson's ratio ${poisson}. What no grip holds is free.`;
}

function gripRow(grip, index) {
  const measured = letters.filter((_, along) => grip.force[along].length).join(", ");
  return [`${index + 1}`, rangeText(grip.range), unpack(grip.nodes[0]).length, heldLetters(grip), measured || "none"];
}

function showMeshSetup() {
  const parent = section("Set-up");
  element(parent, "p", {}, describeMesh());
  const [controls, content] = ["controls", ""].map((className) => element(parent, "div", { className }));
  const pairs = letters.length === 2 ? [[0, 1]] : [[0, 2], [1, 2], [0, 1]];
  const show = (index) => {
    content.replaceChildren();
    const grid = element(content, "div", { className: "grid" });
    for (const pair of pairs) {
      const [across, up] = pair.map((along) => letters[along]);
      const layout = mapLayout({ showlegend: true, plot_bgcolor: "white" });
      [layout.xaxis.title.text, layout.yaxis.title.text] = [`${across} (mm)`, `${up} (mm)`];
      layout.xaxis.constraintoward = "center";
      figure(grid, `set-up-${across}${up}`, `The mesh at rest, its grips and the measured points, in ${across} and ${up}.`, 480)(meshTraces(index, pair), layout);
    }
    if (!data.fits) drawMeshMotion(grid, acquisitions[index]);
    if (!data.fits) drawGripForces(grid, index);
    const { grips, pressures } = mesh.loads[index];
    if (grips.length) table(content, ["Grip", "At (mm)", "Nodes", "Holds", "Force measured along"], grips.map(gripRow));
    const pressureRow = ({ range, values }, number) => [`${number + 1}`, rangeText(range), values.at(-1) ?? null];
    if (pressures.length) table(content, ["Pressure", "At (mm)", "At the last step (kPa)"], pressures.map(pressureRow));
  };
  chooser(controls, "Acquisition", acquisitions.map(({ name }) => name), 0, show);
  show(0);
}

/** The last step as measured, in which a wrong sign or unit shows. */
function drawMeshMotion(parent, acquisition) {
  acquisition.measured.at(-1).forEach((field, along) => {
    if (!field) return;
    const draw = mapFigure(parent, `measured-${letters[along]}`, `Measured displacement along ${letters[along]} at the last step.`, 480);
    draw(measuredPlace(acquisition), unpack(field), { quantity: "Displacement", unit: "mm", colorscale: "Cividis" });
  });
}
