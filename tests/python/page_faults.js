// What is wrong with the open page, for test_pages.py.
() => {
  const faults = [];
  const check = (holds, fault) => holds || faults.push(fault);
  check(document.querySelectorAll("h1").length === 1, "not one title");
  check(document.documentElement.scrollWidth <= innerWidth, "wider than the screen");
  check(!/\b(undefined|NaN|Infinity)\b|\[object/.test(document.querySelector("main").innerText), "a stray value");

  const unitless = /strain|share|relative|step|frame|row|iteration|correlation|feature|window|tissue|ratio|over/i;
  const checkTitle = ({ title }, plot) =>
    check(/\(.+\)/.test(title?.text ?? "") || unitless.test(title?.text ?? ""), `no unit: ${title?.text}; ${plot.ariaLabel}`);
  const isUniform = (scale) =>
    ["Viridis", "Cividis"].includes(scale) || (typeof diverging !== "undefined" && scale === diverging);
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    check(plot.ariaLabel, "a figure without a description");
    for (const [name, axis] of Object.entries(plot.layout.scene ?? plot.layout))
      if (/^[xyz]axis/.test(name) && axis.type !== "category") checkTitle(axis, plot);
    for (const { colorbar, colorscale } of plot.data.flatMap((trace) => [trace, trace.marker ?? {}])) {
      if (!colorbar) continue;
      checkTitle(colorbar, plot);
      check(isUniform(colorscale) || colorbar.title.text === "Tissue", `uneven colours: ${plot.ariaLabel}`);
    }
  }

  for (const node of document.querySelectorAll("main *:not(.js-plotly-plot *)")) {
    const scrolls = node.scrollWidth > node.clientWidth && getComputedStyle(node).overflowX === "auto";
    // A plot that takes clicks has keys or sliders for the same.
    if (node.querySelector(".js-plotly-plot") && !scrolls) continue;
    if (scrolls || node.onclick || node.onchange || node.oninput) check(node.tabIndex >= 0, `no key reaches ${node.tagName}`);
    if (node.matches("input, select")) check(node.labels.length || node.ariaLabel, "a control without a label");
  }
  return faults;
};
