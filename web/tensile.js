// The report of `palpate tensile`.

const pageSize = 48;

element(document.head, "style", {}, `
  .pairs { grid-template-columns: repeat(auto-fit, minmax(min(32rem, 100%), 1fr)); }
  .gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(8.6rem, 30%), 1fr)); gap: 0.4rem; margin-bottom: 1rem; }
  .gallery button { padding: 0.2rem; background: white; font-size: 0.72rem; line-height: 1.2; overflow-wrap: anywhere; }
  .gallery svg { display: block; width: 100%; }
  .gallery .flagged { background: var(--warning); }
  .gallery .failed { background: var(--danger); }
  .gallery [aria-pressed="true"] { outline: 2px solid var(--accent); }
  td button { border: 0; padding: 0; background: none; color: var(--accent); text-align: left; }
`);

function svgElement(parent, tag, attributes) {
  const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

/** A small drawing of a curve with its yield point. Plotly would be too slow for a page of them. */
function thumbnail(parent, test) {
  const svg = svgElement(parent, "svg", { viewBox: "-4 -5 128 80", "aria-hidden": true });
  const { lists, hasCurve } = test;
  const view = test.view();
  const { x, y } = hasCurve ? trace(view, lists.x, lists.y) : { x: lists.historyClock, y: lists.historyY };
  const [left, right] = [x[0], hasCurve ? Math.min(x.at(-1), 1.3 * view.x(lists.smoothX.at(-1))) : x.at(-1)];
  const [bottom, top] = [Math.min(0, ...y), Math.max(...y)];
  const across = (value) => (120 * (value - left)) / (right - left || 1);
  const up = (value) => 70 - (70 * (value - bottom)) / (top - bottom || 1);
  const [low, high] = lists.interval.map((value) => across(view.x(value)));
  if (high >= low) svgElement(svg, "rect", { x: low, width: high - low, y: 0, height: 70, fill: yieldColor, opacity: 0.15 });
  svgElement(svg, "polyline", { points: x.map((value, i) => `${across(value)},${up(y[i])}`).join(" "), fill: "none", stroke: test.excluded ? "#aab2bd" : palette[0] });
  if (Number.isFinite(lists.yield[0])) {
    svgElement(svg, "circle", { cx: across(view.x(lists.yield[0])), cy: up(view.y(...lists.yield)), r: 3.5, fill: yieldColor });
  }
}

function showSummary() {
  element(main, "h1", {}, data.compression ? "Compression tests" : "Tensile tests");
  const count = (holds) => tests.filter(holds).length;
  const statuses = ["ok", "no-yield", "no-failure", "no-load", "error"].map((status) => [status, count((test) => test.status === status)]);
  const others = [["to review", count((test) => test.needsReview)], ["excluded", count((test) => test.excluded)]];
  const list = (counts) => counts.filter(([, number]) => number > 0).map(([name, number]) => `${number} ${name}`).join(", ");
  const hasMeasures = tests.some((test) => test.strainSource);
  const measures = `Stress is ${data.cauchy ? "Cauchy (true)" : "nominal"} and strain is ${data.trueStrain ? "true" : "nominal"}.`;
  element(main, "p", {}, `${tests.length} test${tests.length > 1 ? "s" : ""}: ${[list(statuses), list(others)].filter(Boolean).join("; ")}. ${hasMeasures ? measures : ""}`);
  notices("warning", data.warnings);
}

function listTests(parent, shown, select) {
  const inStress = shown.some((test) => test.hasStress);
  const names = inStress
    ? ["yield_strain", "yield_stress_kpa", "ultimate_strain", "ultimate_stress_kpa", "linear_modulus_kpa"]
    : ["yield_displacement_mm", "yield_force_n", "ultimate_displacement_mm", "ultimate_force_n", "linear_stiffness_n_per_mm"];
  recordTable(parent, shown, {
    Specimen: (test) => element(null, "button", { onclick: () => select(test) }, test.name),
    Status: (test) => [test.status, test.needsReview && "review", test.excluded && "excluded"].filter(Boolean).join(", "),
    Group: (test) => test.group,
    Donor: (test) => test.donor,
    ...Object.fromEntries(names.map((name) => [propertyTitle(name), (test) => test.value(name)])),
  });
}

/** A page of tests at a time, as pictures or as a table, above the chosen test. */
function showTests() {
  const parent = section("Specimens");
  const filters = { All: () => true, "To review": (test) => test.needsReview, "Not ok": (test) => test.status !== "ok", Excluded: (test) => test.excluded };
  const state = { filter: filters.All, search: "", asTable: false, page: 0, chosen: null };
  const controls = element(parent, "div", { className: "controls", hidden: tests.length === 1 });
  const list = element(parent, "div", { hidden: tests.length === 1 });
  const detail = element(parent, "div");
  const update = (changes) => {
    Object.assign(state, changes);
    const found = tests.filter((test) => state.filter(test) && test.name.toLowerCase().includes(state.search));
    const first = state.page * pageSize;
    const shown = found.slice(first, first + pageSize);
    position.textContent = found.length ? `${first + 1} to ${first + shown.length} of ${found.length}` : "None";
    [previous.disabled, next.disabled] = [first === 0, first + pageSize >= found.length];
    list.replaceChildren();
    if (state.asTable) return listTests(list, shown, select);
    const gallery = element(list, "div", { className: "gallery" });
    for (const test of shown) {
      const className = test.status === "error" ? "failed" : test.needsReview ? "flagged" : "";
      const button = element(gallery, "button", { className, title: test.message, ariaPressed: test === state.chosen, onclick: () => select(test, button) });
      thumbnail(button, test);
      button.append(test.name + (test.status === "ok" ? "" : ` (${test.status})`) + (test.needsReview ? " ⚑" : ""));
    }
  };
  const select = (test, button) => {
    state.chosen = test;
    for (const other of list.querySelectorAll(".gallery button")) other.ariaPressed = other === button;
    showTest(detail, test);
    detail.scrollIntoView({ block: "nearest" });
  };
  menu(controls, "Show", Object.keys(filters), (index) => update({ filter: Object.values(filters)[index], page: 0 }));
  menu(controls, "As", ["Curves", "Table"], (index) => update({ asTable: index === 1 }));
  const search = element(null, "input", { type: "search", oninput: () => update({ search: search.value.toLowerCase(), page: 0 }) });
  element(controls, "label", {}, "Name ", search);
  const previous = element(controls, "button", { onclick: () => update({ page: state.page - 1 }) }, "Previous");
  const position = element(controls, "span", { role: "status" });
  const next = element(controls, "button", { onclick: () => update({ page: state.page + 1 }) }, "Next");
  update({ chosen: tests.find((test) => test.status !== "error") });
  showTest(detail, state.chosen);
}

function showMethods() {
  const parent = section("Methods");
  element(parent, "p", { id: "methods" }, data.methods);
  table(parent, ["Rule", "Takes the yield point as"], data.rules.map(({ title, definition }) => [title, definition]));
}

showSummary();
showGroups();
showTests();
showMethods();
