// The report of a reconstruction.

element(main, "h1", {}, `${isOneLaw ? "Material law" : data.relative ? "Relative modulus map" : "Modulus map"}: ${data.name}`);
element(main, "p", { className: "muted" }, `Made ${data.source}.`);
if (data.rejection) {
  notices("danger", [`No map: the model does not explain the data. ${data.rejection}`]);
} else if (!data.converged) {
  notices("danger", ["The solver did not converge. What follows is its last iterate: do not report these values."]);
}
notices("warning", data.warnings);
if (data.laws.length) showUniformLaws();

const hasMap = !data.rejection && modulus.some(Number.isFinite);
const otherMaps = hasMap ? lawMaps() : [];
if (hasMap && !isOneLaw) {
  showModulus();
  showVolume();
  showTissues(otherMaps);
}
for (const sequence of data.echoes) {
  const map = { place: mapPlace, values: modulus, style: hasMap && modulusStyle(), caption: "The modulus over the B-mode image of the reference frame." };
  showFrames(showEchoes(sequence, hasMap ? map : undefined), sequence);
}
if (hasMap) {
  if (!isOneLaw) showLawMaps(otherMaps);
  showStrainAndStress();
}
showFit();
showSetup();
if (data.choices.length) table(section("Chosen from the data"), ["Quantity", "Value"], data.choices);
