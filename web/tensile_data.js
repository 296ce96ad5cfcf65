// The tests of a tensile report, and the axes that they are drawn on.

const listNames = [
  "axes", "x", "y", "smoothX", "smoothY", "slope", "historyClock", "historyX", "historyY",
  "yield", "ultimate", "rupture", "transition", "interval", "toe", "linear", "steepest", "picks", "tears", "values",
];

/** The lists that packed_lists in report/tensile_report.cpp joined, by name. */
function readLists(text) {
  const numbers = unpack(text);
  const lists = {};
  let at = 0;
  for (const name of listNames) {
    lists[name] = Array.from(numbers.subarray(at + 1, at + 1 + numbers[at]));
    at += 1 + numbers[at];
  }
  return lists;
}

const propertyIndex = new Map(data.properties.map((property, index) => [property.name, index]));
const strainTitle = `${data.trueStrain ? "True" : "Nominal"} strain`;
const stressTitle = `${data.cauchy ? "Cauchy" : "Nominal"} stress (kPa)`;
const stretch = (x) => (data.compression ? 1 - x : 1 + x);

class Test {
  #lists;

  constructor(row) {
    [
      this.name, this.status, this.needsReview, this.excluded, this.exclusionReason, this.group, this.donor, this.message,
      this.yieldSource, this.channels, this.rows, this.area, this.gaugeLength, this.geometrySource, this.strainSource, this.packed,
    ] = row;
  }

  /** Unpacked at first use, so that a large batch opens at once. */
  get lists() {
    return (this.#lists ??= readLists(this.packed));
  }

  get hasCurve() {
    return this.lists.x.length > 0;
  }

  get hasStress() {
    return Boolean(this.lists.axes[0] && this.lists.axes[1]);
  }

  value(name) {
    return this.lists.values[propertyIndex.get(name)];
  }

  /** How the curve's own x and y are shown: in the reported measures if `inStress`, otherwise in mm and N. */
  view(inStress = this.hasStress) {
    const [xIsStrain, yIsStress, , mmPerX, newtonsPerY] = this.lists.axes;
    if (inStress) {
      return {
        x: (x) => (data.trueStrain ? Math.sign(x) * Math.abs(Math.log(stretch(x))) : x),
        y: (x, y) => (data.cauchy ? y * stretch(x) : y),
        xTitle: strainTitle,
        yTitle: stressTitle,
      };
    }
    const [hasLength, hasForce] = [mmPerX, newtonsPerY].map(Number.isFinite);
    return {
      x: (x) => (hasLength ? x * mmPerX : x),
      y: (x, y) => (hasForce ? y * newtonsPerY : y),
      xTitle: hasLength || !xIsStrain ? "Displacement (mm)" : "Nominal strain",
      yTitle: hasForce || !yIsStress ? "Force (N)" : "Stress as recorded (kPa)",
    };
  }

  /** The y of the drawn pull at x. */
  heightAt(at) {
    const { x, y } = this.lists;
    const next = x.findIndex((value) => value >= at);
    if (next <= 0) return Number.isFinite(at) ? y.at(next) : NaN;
    return y[next - 1] + ((y[next] - y[next - 1]) * (at - x[next - 1])) / (x[next] - x[next - 1]);
  }
}

const tests = data.tests.map((row) => new Test(row));

/** A plotly trace through points in a curve's own units. */
function trace(view, x, y, style) {
  return { x: x.map(view.x), y: y.map((value, i) => view.y(x[i], value)), mode: "lines", ...style };
}

/** A table with a column for each title of `columns`, leaving out those that are empty in every row. */
function recordTable(parent, rows, columns) {
  const isEmpty = (cell) => cell === null || cell === "" || Number.isNaN(cell);
  const shown = Object.entries(columns).filter(([, cell]) => rows.some((row) => !isEmpty(cell(row))));
  return table(parent, shown.map(([title]) => title), rows.map((row) => shown.map(([, cell]) => cell(row))));
}
