// The law that was learned for a uniform body, in virtual tests.

/** Maps of the material would then be flat. */
const isOneLaw = data.laws.length === 1 && !data.curves.times.length;

function lawTrace({ sides: [back, forth] }, name) {
  const joined = (key) => [...back[key].slice(1).reverse(), ...forth[key]];
  return { x: joined("strain").map((strain) => 100 * strain), y: joined("stress"), mode: "lines", name };
}

function describeLaw(parent, { modulus, experience, laws, verdict }) {
  element(parent, "p", {}, `Young's modulus at rest is ${modulusText(modulus)}. The body saw ${experience}. ${verdict}`);
  if (laws.length) element(parent, "ol", {}, ...laws.map((law) => element(null, "li", {}, law)));
}

function showUniformLaws() {
  const parent = section(data.laws.length > 1 ? "The learned laws" : "The learned law");
  if (isOneLaw) describeLaw(parent, data.tissues[0]);
  const layout = (title) => ({ xaxis: axis(title, { zeroline: true }), yaxis: axis(`Nominal stress (${modulusUnit})`, { zeroline: true }), showlegend: true });
  data.laws.forEach(({ uniaxial, others }, label) => {
    if (data.laws.length > 1) element(parent, "h3", {}, `Tissue ${label}`);
    const grid = element(parent, "div", { className: "grid" });
    const pulls = uniaxial.map((curve) => lawTrace(curve, uniaxial.length > 1 ? `${curve.direction}° from x` : "uniaxial"));
    figure(grid, `law-${label}-uniaxial`, "A virtual uniaxial test, as far as a typical point of the body was distorted.")(pulls, layout("Nominal strain (%)"));
    const caption = "Other virtual tests along x, to the same distortion. A kind of deformation that the body never saw is an extrapolation.";
    figure(grid, `law-${label}-other-tests`, caption)(others.map((curve) => lawTrace(curve, curve.mode.replace("-", " "))), layout("Nominal strain or shear (%)"));
  });
}
