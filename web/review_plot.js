// The curve under review, with its slope below it.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Linear between points whose x never decreases, and level beyond them. */
function interpolate(x, y, at) {
  const next = x.findIndex((value) => value >= at);
  if (next <= 0) return y.at(next);
  return y[next - 1] + ((y[next] - y[next - 1]) * (at - x[next - 1])) / (x[next] - x[next - 1]);
}

class ReviewCurve {
  constructor(sent) {
    Object.assign(this, sent);
    for (const name of ["x", "y", "row", "slope"]) this[name] = Array.from(unpack(sent[name]));
    this.length = this.rise[1] - this.rise[0];
  }

  xAt(row) {
    return interpolate(this.row, this.x, row);
  }

  rowAt(x) {
    return interpolate(this.x, this.row, x);
  }

  yAt(x) {
    return interpolate(this.x, this.y, x);
  }

  /** A yield point lies between the onset of load and the maximum. */
  onRise(x) {
    return clamp(x, ...this.rise);
  }

  describe(x) {
    return `${this.xTitle} ${formatNumber(x, 4)}, ${this.yTitle} ${formatNumber(this.yAt(x), 4)}`;
  }
}

const plotMargin = { l: 75, r: 20, t: 30, b: 50 };
const pickColor = palette[1];

class ReviewPlot {
  /** `onPick(x)` is called on a click. */
  constructor(parent, onPick) {
    this.frame = element(parent, "div", { className: "picker" });
    this.node = element(this.frame, "div", { id: "plot", role: "img", ariaLabel: "The curve and its slope. Click to pick." });
    const guide = element(this.frame, "div", { className: "guide", hidden: true });
    this.frame.onclick = (event) => this.placeOf(event) !== null && onPick(this.curve.onRise(this.placeOf(event)));
    this.frame.onpointerleave = () => (guide.hidden = true);
    this.frame.onpointermove = (event) => {
      guide.hidden = this.placeOf(event) === null;
      if (guide.hidden) return;
      const share = (this.curve.onRise(this.placeOf(event)) - this.range[0]) / (this.range[1] - this.range[0]);
      guide.style.left = `${plotMargin.l + share * this.width}px`;
    };
    new ResizeObserver(() => this.curve && this.draw()).observe(this.frame);
  }

  get width() {
    return this.frame.clientWidth - plotMargin.l - plotMargin.r;
  }

  /** The x under the pointer; null outside the axes. */
  placeOf(event) {
    const box = this.frame.getBoundingClientRect();
    const share = (event.clientX - box.left - plotMargin.l) / this.width;
    const isInside = share >= 0 && share <= 1 && event.clientY > box.top + plotMargin.t && event.clientY < box.bottom - plotMargin.b;
    return this.curve && isInside ? this.range[0] + share * (this.range[1] - this.range[0]) : null;
  }

  setCurve(curve) {
    this.curve = curve;
    this.wholeRange = [curve.x[0], curve.x.at(-1) + 0.02 * curve.length];
    this.range = this.riseRange = [
      Math.max(curve.x[0], curve.rise[0] - 0.3 * curve.length),
      Math.min(this.wholeRange[1], curve.rise[1] + 0.3 * curve.length),
    ];
  }

  toggleWhole() {
    this.range = this.range === this.riseRange ? this.wholeRange : this.riseRange;
  }

  zoom(factor, center) {
    const half = Math.max((this.range[1] - this.range[0]) / factor, this.curve.length / 100) / 2;
    this.range = [Math.max(center - half, this.wholeRange[0]), Math.min(center + half, this.wholeRange[1])];
  }

  keepInView(x) {
    const shift = x - clamp(x, ...this.range);
    if (shift !== 0) this.range = this.range.map((end) => end + shift);
  }

  loadRange() {
    const { x, y } = this.curve;
    const seen = [...y.filter((_, i) => x[i] >= this.range[0] && x[i] <= this.range[1]), ...this.range.map((end) => this.curve.yAt(end))];
    const [low, high] = [Math.min(...seen), Math.max(...seen)];
    return [low - 0.04 * (high - low), high + 0.06 * (high - low)];
  }

  /** `points` are { name, x, color, symbol }. */
  draw(points = this.points ?? []) {
    this.points = points;
    const { x, y, slope, xTitle, yTitle, model } = this.curve;
    const line = { mode: "lines", showlegend: false, line: { color: palette[0], width: 1.5 } };
    const traces = [
      { x, y, ...line, mode: x.length < 100 ? "lines+markers" : "lines", marker: { size: 4 } },
      { x, y: slope, yaxis: "y2", ...line },
      ...points.map(({ name, x: at, color, symbol }) => ({
        name: plain(name), x: [at], y: [this.curve.yAt(at)], mode: "markers", marker: { color, symbol, size: 13, line: { width: 2, color } },
      })),
    ];
    const upright = { yref: "paper", y0: 0, y1: 1, layer: "below" };
    const shapes = points.map(({ x: at, color }) => ({ ...upright, type: "line", x0: at, x1: at, line: { color, width: 1, dash: "dot" } }));
    if (Number.isFinite(model?.low)) shapes.push({ ...upright, type: "rect", x0: model.low, x1: model.high, fillcolor: "#5a6472", opacity: 0.1, line: { width: 0 } });
    // Margins are fixed, since placeOf() counts on them.
    const fixed = { automargin: false, autorange: false };
    const layout = {
      width: this.frame.clientWidth,
      height: this.frame.clientHeight,
      margin: { ...plotMargin, autoexpand: false },
      font: { family: "system-ui, sans-serif", size: 13 },
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      xaxis: axis(xTitle, { ...fixed, range: [...this.range], anchor: "y2" }),
      yaxis: axis(yTitle, { ...fixed, range: this.loadRange(), domain: [0.26, 1] }),
      yaxis2: axis("Relative slope", { ...fixed, range: [-0.25, 1.1], tickvals: [0, 0.5, 1], domain: [0, 0.22] }),
      shapes,
    };
    Plotly.react(this.node, traces, layout, { staticPlot: true });
  }
}
