// The page of a study that has not been solved: --check, or a simulation with its truth.

element(main, "h1", {}, `${data.truth ? "Simulated study" : "Set-up"}: ${data.name}`);
notices("danger", data.problem ? [`This study cannot be solved. ${data.problem}`] : []);
notices("warning", data.warnings);
if (data.truth) {
  const draw = mapFigure(element(section("Truth"), "div", { className: "grid" }), "true-modulus", "The true Young's modulus.", 440);
  const modulus = unpack(data.truth.youngs_modulus);
  draw({ axes: letters.map((letter) => data.truth[letter]) }, modulus, { quantity: "Modulus", unit: "kPa", range: quantiles(modulus, 0, 1) });
} else {
  element(main, "p", {}, "Nothing has been solved. Compare this drawing with the experiment, then run again without --check.");
}
showSetup();
