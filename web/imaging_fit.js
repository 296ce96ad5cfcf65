// How well the model explains the measurements, and how the solver got there.

const micrometres = (millimetres) => (Number.isFinite(millimetres) ? 1000 * millimetres : null);

/** Measured, fitted and residual displacement of one acquisition. */
function showDisplacements(parent, acquisition, fit) {
  const [controls, grid] = ["controls", "grid thirds"].map((className) => element(parent, "div", { className }));
  const drawMeasured = mapFigure(grid, "measured", `Measured, relative to the ${acquisition.frame}.`, 340);
  const drawFitted = mapFigure(grid, "fitted", "Fitted.", 340);
  const drawResidual = mapFigure(grid, "residual", "Measured less fitted. A pattern here is something the model misses.", 340);
  const place = measuredPlace(acquisition);
  const components = [...componentNames.keys()].filter((index) => acquisition.measured.some((fields) => fields[index])).reverse();
  const draw = () => {
    const field = (steps) => unpack(steps[step.selectedIndex][components[component.selectedIndex]] ?? "");
    const [measured, fitted] = [field(acquisition.measured), field(fit.fitted)];
    const residual = measured.map((value, index) => 1000 * (value - fitted[index]));
    const style = { quantity: "Displacement", unit: "mm", range: quantiles(measured, 0.01, 0.99), colorscale: "Cividis" };
    drawMeasured(place, measured, style);
    drawFitted(place, fitted, style);
    drawResidual(place, residual, { quantity: "Residual", unit: "µm", signed: true, range: [0, 2 * quantiles(residual.map(Math.abs), 0.9)[0]] });
  };
  const step = chooser(controls, "Step", acquisition.steps.map((index) => `${index + 1}`), acquisition.steps.length - 1, draw);
  const component = chooser(controls, "Component", components.map((index) => componentNames[index]), 0, draw);
  draw();
  const rows = components.map((index) => [componentNames[index], micrometres(fit.noise[index]), micrometres(fit.residual[index])]);
  table(parent, ["Component", "Noise in the data (µm)", "Left by the fit (µm)"], rows);
  element(parent, "p", { className: "muted" }, `${formatNumber(100 * fit.outliers, 2)}% of the measurements were set aside as outliers.`);
}

function drawForce(parent) {
  const traces = data.fits.flatMap(({ force, travel }, index) => {
    const { name, time, force: measured } = acquisitions[index];
    if (!force.length) return [];
    const x = [0, ...(acquisitions.every(({ time }) => time.length) ? time : travel)];
    const [color, prefix] = [palette[index % palette.length], acquisitions.length > 1 ? `${plain(name)}: ` : ""];
    return [
      { x, y: [0, ...force], mode: "lines", line: { color }, name: `${prefix}fitted` },
      { x: x.slice(1), y: measured, mode: "markers", marker: { color, size: 9, symbol: "circle-open" }, name: `${prefix}measured` },
    ];
  });
  if (data.relative || !traces.length) return;
  const across = acquisitions.every(({ time }) => time.length) ? "Time (s)" : "Probe travel (mm)";
  figure(parent, "force", "The probe's force.", 340)(traces, { xaxis: axis(across), yaxis: axis("Force (N)"), showlegend: acquisitions.length < 4 });
}

function drawConvergence(parent) {
  if (!data.history.length) return;
  const x = data.history.map((_, index) => index + 1);
  const traces = [
    { x, y: data.history.map(({ misfit }) => micrometres(misfit)), name: "Mean misfit (µm)" },
    { x, y: data.history.map(({ change }) => 100 * change || null), name: "Mean change of the modulus (%)" },
  ];
  const caption = `${data.converged ? "Converged" : "Not converged"} after ${x.length} iterations.`;
  figure(parent, "convergence", caption, 340)(traces, { xaxis: axis("Iteration", { dtick: Math.ceil(x.length / 8) }), yaxis: axis("Misfit (µm), change (%)", { type: "log", dtick: 1, exponentformat: "none" }) });
}

function showFit() {
  if (!data.fits[0]?.fitted) return;
  const parent = section("Measured against fitted");
  const [controls, displacements, grid] = ["controls", "", "grid"].map((className) => element(parent, "div", { className }));
  const show = (index) => {
    displacements.replaceChildren();
    showDisplacements(displacements, acquisitions[index], data.fits[index]);
    if (data.study.mesh) drawGripForces(displacements, index, data.fits[index].gripForce);
  };
  chooser(controls, "Acquisition", acquisitions.map(({ name }) => name), 0, show);
  show(0);
  drawForce(grid);
  drawConvergence(grid);
}
