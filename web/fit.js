"use strict";
// The report of `palpate fit`: one material and one law at a time.

const rSquared = (value) => (value === null ? "–" : value.toFixed(4));
const lowestRSquared = (fit) => rSquared(fit.r_squared.includes(null) ? null : Math.min(...fit.r_squared));
const interval = ({ low, high }) => (low === null ? "not determined" : `${formatNumber(low, 4)} to ${formatNumber(high, 4)}`);
const modulus = ({ value, low }) => formatNumber(value) + (low === null ? " ?" : "");

function choice(label, pressed, onclick) {
  const button = element(null, "button", { onclick, ariaPressed: String(pressed) }, label);
  if (pressed) button.style.cssText = "background: var(--accent); color: white";
  return button;
}

function drawTests(parent, tissue, fit, timed) {
  const tests = tissue.tests.map((test, index) => ({ ...test, index })).filter((test) => test.timed === timed);
  if (tests.length === 0) return;
  const traces = tests.flatMap((test) => {
    const color = palette[test.index % palette.length];
    const shared = { name: plain(test.name), legendgroup: test.index, showlegend: false };
    const size = test.x.length > 400 ? 4 : 8;
    const later = { ...shared, x: unpack(test.laterX), y: unpack(test.laterStress), mode: "lines", opacity: 0.5 };
    return [
      ...(timed ? [] : [{ ...later, line: { color, width: 1, dash: "dot" } }]),
      { ...shared, x: unpack(test.x), y: unpack(test.stress), mode: "markers", marker: { color, size, symbol: "circle-open", opacity: size < 8 ? 0.45 : 1 } },
      { ...shared, x: unpack(test.drawnX), y: unpack(fit.curves[test.index]), mode: "lines", line: { color }, showlegend: tests.length <= 8 },
    ];
  });
  const shears = tests.some((test) => test.mode === "simple-shear");
  const title = timed ? "Time (s)" : `Nominal strain${shears ? ", or amount of shear" : ""}`;
  const dotted = !timed && tests.some((test) => test.laterX) ? " Dotted: measured, but not fitted." : "";
  figure(parent, timed ? "history" : "fit", `Circles: measured. Lines: ${fit.law}.${dotted}`, 460)(traces, {
    xaxis: axis(title, { zeroline: true }),
    yaxis: axis("Nominal stress (kPa)", { zeroline: true }),
  });
}

function showFormula(parent, fit) {
  const code = (text) => {
    const node = element(null, "code", {}, text);
    node.style.overflowWrap = "anywhere";
    return node;
  };
  element(parent, "h3", {}, "Energy per unloaded volume, in kPa");
  element(parent, "p", {}, code(`W = ${fit.formula}`));
  element(parent, "p", {}, "Exactly as fitted: ", code(`W = ${fit.energy}`));
  const sentences = [
    "I1, I2 and the principal stretches l1, l2, l3 are those of the isochoric deformation.",
    fit.angles.length ? `I4 and I6 are the squared stretches of fibres at ${fit.angles.map((angle) => formatNumber(angle)).join("° and ")}° from x.` : "",
    fit.bulk === null ? "The material is taken as incompressible." : `The volume term is ${formatNumber(fit.bulk, 6)} / 2 (J − 1)², from the Poisson's ratio given.`,
    fit.terms ? "W is instantaneous; its stress relaxes by the factor 1 − Σ g (1 − exp(−t / tau))." : "",
  ];
  element(parent, "p", { className: "muted" }, sentences.join(" "));
  element(parent, "h3", {}, "Stability");
  const verdict = fit.instability ? `It is ${fit.instability.replace(/^locks/, "locked")}.` : "It is stable.";
  element(parent, "p", {}, `${verdict} Uniaxial, equibiaxial and pure-shear tension and compression were checked, to about twice the strain tested.`);
}

function showTissue(tissue, index = tissue.chosen) {
  const fit = tissue.fits[index];
  for (const plot of detail.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
  detail.replaceChildren(element(null, "h2", {}, `${tissue.name}: ${fit.law}${index === tissue.chosen ? " (chosen)" : ""}`));
  if (fit.objection) element(detail, "p", { className: "warning" }, `This law is ${fit.objection}.`);
  const grid = element(detail, "div", { className: "grid" });
  for (const timed of [false, true]) drawTests(grid, tissue, fit, timed);
  const estimates = Object.entries(fit.estimates).map(([name, estimate]) => [name, formatNumber(estimate.value, 5), estimate.unit, interval(estimate)]);
  table(element(grid, "div"), ["Parameter", "Value", "Unit", "90% interval"], estimates);

  element(detail, "h3", {}, "Laws, best first");
  const rows = tissue.fits.map((other, rank) => [
    choice(other.law, rank === index, () => {
      showTissue(tissue, rank);
      detail.querySelector('[aria-pressed="true"]').focus({ preventScroll: true });
    }),
    other.unknowns,
    other.bic.toFixed(1),
    lowestRSquared(other),
    modulus(other.estimates.shear_modulus),
    rank === tissue.chosen ? "chosen" : other.objection || (other.bic - tissue.fits[tissue.chosen].bic < 2 ? "as good, on these data" : ""),
  ]);
  table(detail, ["Law", "Parameters", "BIC above the best", "Lowest R²", "Shear modulus (kPa)", "Verdict"], rows);
  const counted = `The criterion counts the data as ${formatNumber(tissue.points, 2)} independent points. A ? marks a value that they do not determine.`;
  element(detail, "p", { className: "muted" }, [counted, ...tissue.notes.map((note) => `${note}.`)].join(" "));
  showFormula(detail, fit);
  element(detail, "h3", {}, "Tests");
  const tests = tissue.tests.map((test, t) => [test.name, test.mode, test.direction, test.range, rSquared(fit.r_squared[t]), test.file, test.channels]);
  table(detail, ["Test", "Mode", "Direction (°)", "Fitted", "R²", "File", "Columns"], tests);
}

element(main, "h1", {}, "Fitted laws");
notices("danger", data.failures);
notices("warning", data.warnings);
if (data.tissues.length > 1) {
  const rows = data.tissues.map((tissue) => {
    const fit = tissue.fits[tissue.chosen];
    const open = () => {
      showTissue(tissue);
      detail.focus({ preventScroll: true });
      detail.scrollIntoView({ block: "start" });
    };
    const { shear_modulus: shear, youngs_modulus: youngs } = fit.estimates;
    return [choice(tissue.name, false, open), tissue.tests.length, fit.law, lowestRSquared(fit), modulus(shear), modulus(youngs)];
  });
  table(section("Materials"), ["Material", "Tests", "Chosen law", "Lowest R²", "Shear modulus (kPa)", "Young's modulus (kPa)"], rows);
  element(main, "p", { className: "muted" }, "A ? marks a value that the data do not determine.");
}
const detail = element(main, "section", { tabIndex: -1 });
showTissue(data.tissues[0]);
element(
  section("Method"),
  "p",
  {},
  "Each law was fitted to all of a material's tests by least squares in nominal stress, each test weighted so that the mean of their R² is highest. ",
  "Laws are ranked by the Bayesian information criterion (BIC); the chosen one is the best that is stable by Drucker's condition within the deformation tested. ",
  "Moduli are at rest and at time zero, and Young's modulus is along x. ",
  "Intervals come from the scatter about the fit, allowing for its correlation. They assume the law, and leave out errors of geometry and differences between specimens.",
);
