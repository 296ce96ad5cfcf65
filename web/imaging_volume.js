// A 3-D modulus map: three linked slices and an isosurface, with the image planes.

const planeColour = "#ff9d5c";

/** The acquisitions that see a single plane of constant y. */
const imagePlanes = acquisitions.filter(({ view }) => view.length === 3 && view[1][0] === view[1][1]);

/** The slice through `cursor` (an index along each axis) that spans the axes `across` and `down`. */
function drawSlice(draw, [across, down], cursor, style) {
  const axes = [data.axes[across], data.axes[down]];
  const indices = [...cursor];
  const values = Float32Array.from({ length: axes[0].length * axes[1].length }, (_, point) => {
    [indices[across], indices[down]] = [point % axes[0].length, Math.floor(point / axes[0].length)];
    return modulus[gridIndex(indices)];
  });
  const hovertemplate = `${letters[across]} %{x:.2f}, ${letters[down]} %{y:.2f} mm<br>%{customdata:.4~g} ${modulusUnit}<extra></extra>`;
  const spans = axes.map(edgesAround).map((edges) => [edges[0], edges.at(-1)]);
  const line = (x, y, look) => ({ x, y, mode: "lines", hoverinfo: "skip", line: { width: 1, ...look } });
  const planes = across === 1 || down === 1 ? imagePlanes.map(({ view }) => line(view[across], view[down], { color: planeColour })) : [];
  const [x, y] = [axes[0][cursor[across]], axes[1][cursor[down]]];
  const cross = line([x, x, null, ...spans[0]], [...spans[1], null, y, y], { color: "white", dash: "dot" });
  const layout = mapLayout({}, spans);
  layout.xaxis.title.text = `${letters[across]} (mm)`;
  if (down === 1) layout.yaxis.title.text = "y (mm)";
  return draw([{ ...fieldTrace({ axes }, values, style), hovertemplate }, ...planes, cross], layout);
}

function showSlices(parent, style) {
  const [controls, grid] = ["controls", "grid thirds"].map((className) => element(parent, "div", { className }));
  const pairs = [[0, 2], [1, 2], [0, 1]];
  const captions = ["Along the probe. Click any slice to move the other two.", `Across the probe.${imagePlanes.length ? " Orange lines are the image planes." : ""}`, "From above."];
  const figures = pairs.map((pair, index) => figure(grid, `slice-${pair.map((along) => letters[along]).join("")}`, captions[index], 380));
  const draw = () => {
    sliders[1].value = mapPlace.plane;
    const cursor = sliders.map(({ valueAsNumber }) => valueAsNumber);
    status.textContent = `${letters.map((letter, along) => `${letter} = ${data.axes[along][cursor[along]].toFixed(1)}`).join(", ")} mm: ${modulusText(modulus[gridIndex(cursor)])}`;
    return pairs.map((pair, index) => drawSlice(figures[index], pair, cursor, style));
  };
  const move = () => (sliders[1].valueAsNumber === mapPlace.plane ? draw() : setPlane(sliders[1].valueAsNumber));
  const sliders = data.axes.map((points, along) => indexSlider(controls, `Slice ${letters[along]}`, points.length, focusIndex(along), move));
  const status = element(controls, "span", { className: "muted", role: "status" });
  planeListeners.push(draw);
  draw().forEach((plot, index) =>
    plot.on("plotly_click", ({ points: [{ x, y }] }) => {
      pairs[index].forEach((along, side) => (sliders[along].value = nearestIndex(data.axes[along], [x, y][side])));
      move();
    }),
  );
}

/** The map as lists of points, thinned to what a browser can triangulate at once. Gaps get the median. */
function volumeSamples(median) {
  const stride = Math.ceil(Math.cbrt(modulus.length / 120000));
  const kept = data.axes.map((points) => [...points.keys()].filter((index) => index % stride === 0 || index === points.length - 1));
  const points = kept[2].flatMap((k) => kept[1].flatMap((j) => kept[0].map((i) => [i, j, k])));
  const [x, y, z] = data.axes.map((coordinates, along) => points.map((point) => coordinates[point[along]]));
  return { x, y, z, value: points.map((point) => modulus[gridIndex(point)] || median) };
}

function planeFrame({ view: [[x0, x1], [y], [z0, z1]] }) {
  return { type: "scatter3d", mode: "lines", x: [x0, x1, x1, x0, x0], y: [y, y, y, y, y], z: [z0, z0, z1, z1, z0], line: { color: planeColour, width: 2 }, hoverinfo: "skip" };
}

function showIsosurface(parent, { range }) {
  const controls = element(parent, "div", { className: "controls" });
  const draw = figure(parent, "isosurface", `The surface on which the modulus has this value${imagePlanes.length ? ", with the image planes in orange" : ""}. Drag to turn it.`, 520);
  const median = quantiles(modulus, 0.5)[0];
  const samples = volumeSamples(median);
  // Half way, in the logarithm, from the background to the faintest lesion.
  const ratios = data.regions.filter(({ lesion }) => lesion).map(({ mean }) => Math.log(mean / median));
  const faintest = ratios.sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? Math.log(range[1] / median);
  const input = element(null, "input", { type: "number", min: 0, step: "any", value: formatNumber(median * Math.exp(faintest / 2)), onchange: () => show() });
  element(controls, "label", {}, `Modulus of the isosurface (${modulusUnit}) `, input);
  const show = () => {
    const level = input.valueAsNumber || median;
    const caps = { x: { show: false }, y: { show: false }, z: { show: false } };
    const colour = level > median ? "#2a9d6f" : "#5b4b9a";
    const surface = { type: "isosurface", ...samples, isomin: level, isomax: level, surface: { count: 1 }, caps, flatshading: false, colorscale: [[0, colour], [1, colour]], showscale: false, hoverinfo: "x+y+z" };
    // With depth downwards, y must come towards the viewer, or the body would be mirrored.
    const [xaxis, yaxis, zaxis] = ["x", "y", "Depth z"].map((name, along) => ({ title: { text: `${name} (mm)` }, nticks: 5, autorange: along ? "reversed" : true }));
    const distance = innerWidth < 600 ? 1.3 : 1;
    const scene = { xaxis, yaxis, zaxis, aspectmode: "data", camera: { eye: { x: distance, y: -2.2 * distance, z: 0.9 * distance } } };
    draw([surface, ...imagePlanes.map(planeFrame)], { scene, uirevision: 1, showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 } });
  };
  show();
}

function showVolume() {
  if (letters.length < 3 || data.axes[1].length < 2) return;
  const parent = section("The volume");
  if (imagePlanes.length === 1) element(parent, "p", {}, "Only one plane was imaged, so the data show no change along y.");
  const style = modulusStyle();
  showSlices(parent, style);
  showIsosurface(parent, style);
}
