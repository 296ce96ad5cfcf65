// Groups of tests: mean curves, each property's values, summaries and tests.

const propertyTitle = (name) => data.properties[propertyIndex.get(name)].title;

function drawMeanCurves(parent, groups, color) {
  const traces = groups.flatMap((group) => {
    const shared = { mode: "lines", legendgroup: group.label };
    const band = { x: [...group.x, ...[...group.x].reverse()], y: [...group.high, ...[...group.low].reverse()] };
    return [
      { ...shared, ...band, fill: "toself", fillcolor: `${color(group)}30`, line: { width: 0 }, showlegend: false, hoverinfo: "skip" },
      { ...shared, x: group.x, y: group.y, name: `${plain(group.label)} (${group.members.length})`, line: { color: color(group) } },
    ];
  });
  const { within } = groups[0];
  const [xTitle, yTitle] = data.comparison.inStress ? [strainTitle, stressTitle] : ["Displacement (mm)", "Force (N)"];
  const caption = `Mean curves${within && ` (${within})`} to each specimen's maximum, with the 95% interval of the mean load.`;
  figure(parent, `mean-curves${within && `-${within}`}`, caption)(traces, { xaxis: axis(xTitle), yaxis: axis(yTitle), showlegend: true });
}

function drawValues(parent, groups, color) {
  const properties = data.comparison.properties.map((index) => data.properties[index]);
  const cell = element(parent, "div");
  const draw = ({ name, title }) => {
    const traces = groups.map((group) => ({
      type: "box",
      name: [group.label, group.within].filter(Boolean).map(plain).join("<br>"),
      y: group.members.map((member) => tests[member].value(name)),
      text: group.members.map((member) => plain(tests[member].name)),
      boxpoints: group.members.length > 300 ? "outliers" : "all",
      pointpos: 0,
      jitter: 0.5,
      marker: { color: color(group) },
      fillcolor: `${color(group)}20`,
    }));
    plot(traces, { xaxis: { type: "category", automargin: true }, yaxis: axis(title), showlegend: false });
  };
  const choice = menu(element(cell, "div", { className: "controls" }), "Property", properties.map(({ title }) => title), (index) => draw(properties[index]));
  const plot = figure(cell, "group-values", "Each specimen's value, with its group's median and quartiles.", 355);
  choice.selectedIndex = Math.min(1, properties.length - 1);
  draw(properties[choice.selectedIndex]);
}

function showGroups() {
  const { groups, compare } = data.comparison;
  if (groups.length === 0) return;
  const parent = section(`Comparison by ${compare}`);
  const labels = [...new Set(groups.map(({ label }) => label))];
  const color = ({ label }) => palette[labels.indexOf(label) % palette.length];
  const grid = element(parent, "div", { className: "grid pairs" });
  for (const within of new Set(groups.map((group) => group.within))) {
    drawMeanCurves(grid, groups.filter((group) => group.within === within), color);
  }
  drawValues(grid, groups, color);

  element(parent, "h3", {}, "Tests");
  element(parent, "p", { className: "muted" }, "Specimens of one donor in one group are averaged; donors found in both groups are paired. The adjusted p allows for every test in this table.");
  const shared = { Within: (row) => row.within, Property: (row) => propertyTitle(row.property) };
  recordTable(parent, records(data.tables.comparisons), {
    ...shared,
    Groups: (row) => `${row.second} − ${row.first}`,
    "Donors (paired)": (row) => `${row.second_donors}, ${row.first_donors} (${row.paired_donors})`,
    Difference: (row) => row.difference,
    "95% interval": (row) => `${formatNumber(row.difference_low)} to ${formatNumber(row.difference_high)}`,
    "Hedges' g": (row) => row.hedges_g,
    p: (row) => formatP(row.p),
    "Adjusted p": (row) => formatP(row.p_holm),
  });
  element(parent, "h3", {}, "Summaries");
  const order = (row) => data.comparison.properties.indexOf(propertyIndex.get(row.property));
  recordTable(parent, records(data.tables.groups).sort((a, b) => order(a) - order(b)), {
    ...shared,
    Group: (row) => row.group,
    Specimens: (row) => row.specimens,
    Donors: (row) => row.donors,
    Mean: (row) => row.mean,
    SD: (row) => row.sd,
    Median: (row) => row.median,
    Quartiles: (row) => `${formatNumber(row.lower_quartile)} to ${formatNumber(row.upper_quartile)}`,
  });
}
