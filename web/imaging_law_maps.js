// The maps of a nonlinear or viscoelastic body, hatched where they are extrapolated.

const tissueLabels = unpack(data.maps.tissue ?? "").map((label) => (label < 0 ? NaN : label));
const tissueColours = ["#b8c2cc", "#d55e00", "#009e73", "#0072b2", "#cc79a7", "#e69f00", "#56b4e9", "#f0e442"];

function percent(fraction) {
  return `${Number((100 * Math.abs(fraction)).toPrecision(3))}%`;
}

function strainName(strain) {
  return `${percent(strain)} ${strain < 0 ? "compression" : "tension"}`;
}

/** Diagonal lines over the cells of a mask, in the plane on show. */
function hatching(mask) {
  const [across, down] = [data.axes[0], data.axes.at(-1)].map(edgesAround);
  const gap = Math.ceil(across.length / 25);
  const line = { x: [], y: [] };
  planeRows(mapPlace, mask).forEach((row, k) =>
    row.forEach((marked, i) => {
      if (marked === 1 && (i + k) % gap === 0) line.x.push(across[i], across[i + 1], null) && line.y.push(down[k + 1], down[k], null);
    }),
  );
  return { ...line, mode: "lines", hoverinfo: "skip", line: { color: "white", width: 1 } };
}

/** One map for each level of a stack, on one colour scale that the extrapolated values do not stretch. */
function levelMaps(kind, titles) {
  const stack = data.maps[`${data.relative ? "relative_" : ""}${kind}_modulus`];
  if (!stack) return [];
  const [values, marks] = [stack, data.maps[`${kind}_extrapolated`]].map(unpack);
  const seen = values.filter((_, index) => marks[index] === 0);
  const style = modulusStyle(seen.length ? seen : values);
  return titles.map((title, index) => {
    const extrapolated = layerOf(marks, index);
    const note = extrapolated.includes(1) ? "Hatched points never went this far, so their values are extrapolated." : "";
    return { name: `${kind}-modulus-${index + 1}`, title, note, values: layerOf(values, index), style, extrapolated };
  });
}

function nonlinearityMap() {
  const [strain] = data.maps.nonlinearity_strain;
  const values = unpack(data.maps.nonlinearity);
  const [low, high] = quantiles(values, 0.001, 0.999);
  return {
    name: "nonlinearity",
    title: "Nonlinearity",
    note: `The secant modulus at ${strainName(strain)} over the modulus at rest. Hatched points never went this far.`,
    values,
    style: { quantity: "Secant over modulus at rest", colorscale: "Cividis", range: [Math.min(low, 1), Math.max(high, 1.3)] },
    extrapolated: unpack(data.maps.nonlinearity_extrapolated),
  };
}

function relaxationMaps() {
  const fraction = unpack(data.maps.relaxed_fraction).map((value) => 100 * value);
  // Where little relaxes, the time is the prior's.
  const time = unpack(data.maps.relaxation_time).map((value, index) => (fraction[index] < 3 ? NaN : value));
  const style = (quantity, unit, values) => ({ quantity, unit, range: [0, quantiles(values, 0.999)[0]] });
  const duration = formatNumber(data.curves.times.at(-1));
  return [
    { name: "relaxed-fraction", title: "Relaxation", note: `How far the modulus has fallen after ${duration} s.`, values: fraction, style: style("Relaxed", "%", fraction) },
    { name: "relaxation-time", title: "Time constant", note: "Grey where under 3% relaxes.", values: time, style: style("Time constant", "s", time) },
  ];
}

/** Each has a file name, a title, a note, values, a style for fieldTrace and perhaps a mask `extrapolated`. */
function lawMaps() {
  const { maps } = data;
  return [
    ...levelMaps("secant", maps.strain_levels?.map((level) => `Secant modulus at ${strainName(level)}`)),
    ...(maps.nonlinearity ? [nonlinearityMap()] : []),
    ...levelMaps("relaxation", maps.relaxation_times?.map((time) => `Modulus ${time} s after a step strain`)),
    ...(maps.relaxed_fraction ? relaxationMaps() : []),
    ...(maps.poisson ? [{ name: "poisson", title: "Poisson's ratio", note: "", values: unpack(maps.poisson), style: { quantity: "Poisson's ratio" } }] : []),
  ];
}

function tissueMap() {
  const count = data.tissues.length;
  const colorscale = data.tissues.flatMap((_, label) => [0, 1].map((end) => [(label + end) / count, tissueColours[label % tissueColours.length]]));
  return { title: "Tissues", values: tissueLabels, style: { quantity: "Tissue", colorscale, range: [-0.5, count - 0.5], ticks: [...data.tissues.keys()] } };
}

function drawLawMap(draw, { values, style, extrapolated }, overlays = []) {
  return draw(mapPlace, values, style, [...(extrapolated ? [hatching(extrapolated)] : []), ...overlays]);
}

function showLawMaps(maps) {
  if (!maps.length) return;
  const grid = element(section("Other properties"), "div", { className: "grid thirds" });
  for (const map of maps) {
    const draw = mapFigure(grid, map.name, `${map.title}. ${map.note}`, 360);
    onPlane(() => drawLawMap(draw, map));
  }
}
