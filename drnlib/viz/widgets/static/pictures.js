// The two kinds of picture: a network and a chart.

function marker(shape, x, y, r, attributes, ...children) {
  const d = {
    circle: `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
    square: `M${x - r} ${y - r}h${2 * r}v${2 * r}h${-2 * r}z`,
    triangle: `M${x} ${y - 1.2 * r}l${1.2 * r} ${2.1 * r}h${-2.4 * r}z`,
    diamond: `M${x} ${y - 1.3 * r}l${1.3 * r} ${1.3 * r}L${x} ${y + 1.3 * r}L${x - 1.3 * r} ${y}z`,
  }[shape];
  return svg("path", { d, ...attributes }, ...children);
}

const SHAPES = { literal: "diamond", and: "square", or: "circle" };
const SERIES_SHAPES = ["circle", "square", "triangle", "diamond"];

const key = (sample, label) =>
  html("span", {}, svg("svg", { width: 22, height: 12, "aria-hidden": "true" }, sample), label);
const nodeKey = (kind, label) =>
  key(marker(SHAPES[kind], 14, 6, 4.5, { class: `drn-node drn-${kind}` }), label);
// What a filling means. It is in ink, so as not to be taken for the key of AND or OR.
const fillKey = (label, level) =>
  key(marker("circle", 14, 6, 4.5, { class: "drn-node drn-literal", "fill-opacity": level }), label);
const idleKey = () =>
  key(
    marker("circle", 14, 6, 4.5, { class: "drn-node drn-literal drn-faded" }),
    "faded: idle, with no effect on the output",
  );
const lineKey = (style, label) => key(svg("path", { d: "M0 6h20", class: style }), label);
const legend = (...keys) => div("drn-legend", ...keys);
const kindKeys = () => [nodeKey("and", "AND"), nodeKey("or", "OR")];

// Each node's place in its layer. Wide layers are sorted so that fewer lines cross.
function places(weights) {
  const result = [[0]];
  for (let i = weights.length - 1; i >= 0; i--) {
    const centres = weights[i].map((row) => {
      const targets = result[0].filter((_, k) => row[k]);
      return targets.reduce((a, b) => a + b, 0) / (targets.length || 1);
    });
    const order = [...centres.keys()];
    if (i && order.length > 12) order.sort((a, b) => centres[a] - centres[b]);
    result.unshift(centres.map((_, j) => order.indexOf(j)));
  }
  return result;
}

// `network` has literals, kinds and weights. Each option is indexed [layer][node]:
// `idle` fades a node, `level` fills it from 0 to 1, and `titles` describe it.
// `changes` lists the weights to highlight. `named` writes names into the nodes.
function drawNetwork(network, width, options) {
  const { idle, level, titles, changes = [], named = false, label } = options;
  const { literals, weights } = network;
  const kinds = ["literal", ...network.kinds];
  const sizes = [literals.length, ...weights.map((W) => W[0].length)];
  const tallest = Math.max(...sizes);
  const inner = named ? 34 * tallest : Math.max(240, 13 * sizes[0], Math.min(10 * tallest, 440));
  const top = 32;
  const left = 16 + 6.2 * Math.max(...literals.map((name) => name.length));
  const extra = named ? 0 : 0.7; // most lines are in the first gap, so it is wider
  const gap = (width - left - 20) / (weights.length + extra);
  const pitch = (i) => Math.min(inner / sizes[i], named ? 56 : 44);
  const x = (i) => left + (i && i + extra) * gap;
  const place = network.places ?? places(weights);
  const y = (i, k) => top + inner / 2 + (place[i][k] - (sizes[i] - 1) / 2) * pitch(i);
  const radius = (i) =>
    Math.min(0.36 * pitch(i), 0.3 * gap, i ? (named ? 14 : 7) : named ? 6 : 3.5);
  const isIdle = (i, k) => Number(idle?.[i][k]) === 1;
  const wire = (i, j, k) =>
    `M${x(i) + radius(i)} ${y(i, j)}L${x(i + 1) - radius(i + 1)} ${y(i + 1, k)}`;

  const wires = {};
  weights.forEach((W, i) =>
    W.forEach((row, j) =>
      row.forEach((set, k) => {
        if (!set) return;
        let style = `drn-wire drn-${kinds[i + 1]}`;
        if (isIdle(i, j) || isIdle(i + 1, k)) style += " drn-faded";
        else if (named && level[i][j]) style += " drn-true";
        wires[style] = (wires[style] ?? "") + wire(i, j, k);
      }),
    ),
  );
  const highlights = changes.map(([i, j, k]) =>
    svg("path", { d: wire(i, j, k), class: weights[i][j][k] ? "drn-added" : "drn-dropped" }),
  );

  const layers = sizes.map((size, i) => {
    const heading = i ? kinds[i].toUpperCase() : "";
    const [layer, output] = gap > 48 ? ["layer ", "output"] : ["", "out"];
    const number = i === sizes.length - 1 ? output : i && `${layer}${i}`;
    const nodes = Array.from({ length: size }, (_, k) => {
      const filled = level ? Number(level[i][k]) : 1;
      const at = [SHAPES[kinds[i]], x(i), y(i, k), radius(i)];
      const style = { class: `drn-node drn-${kinds[i]}`, "fill-opacity": filled };
      const text = (dx, name, content) =>
        svg("text", { x: x(i) + dx, y: y(i, k) + 3.8, class: name }, content);
      return svg(
        "g",
        { class: isIdle(i, k) && i ? "drn-faded" : undefined },
        marker(...at, style, titles && svg("title", {}, titles[i][k])),
        !i && text(-10, "drn-end", literals[k]),
        named && i > 0 && text(0, filled ? "drn-name drn-filled" : "drn-name", network.names[i][k]),
      );
    });
    const caption = (height, content) =>
      content && svg("text", { x: x(i), y: height, class: "drn-middle" }, content);
    return svg("g", {}, caption(11, number || ""), caption(24, heading), nodes);
  });
  return svg(
    "svg",
    { width, height: top + inner + 4, role: "img", "aria-label": label, class: "drn-network" },
    Object.entries(wires).map(([style, d]) => svg("path", { d, class: style })),
    highlights,
    layers,
  );
}

function roundTicks(high, most) {
  const steps = [1, 2, 5].flatMap((m) => [1, 10, 100, 1000, 10000].map((p) => m * p));
  const step = Math.min(...steps.filter((s) => high / s <= most));
  return Array.from({ length: Math.floor(high / step) + 1 }, (_, i) => i * step);
}

const countAxis = (label, high) => ({ label, low: 0, high, ticks: roundTicks(high, 5) });

function accuracyAxis(label, values) {
  const least = values.reduce((a, b) => Math.min(a, b), 0.9);
  const step = least < 0.3 ? 25 : least < 0.8 ? 10 : 5;
  const low = Math.floor((100 * least) / step) * step;
  const ticks = [];
  for (let tick = low; tick <= 100; tick += step) ticks.push(tick / 100);
  return { label, low: low / 100, high: 1, ticks, format: (v) => `${Math.round(100 * v)}%` };
}

// An axis has label, low, high and ticks. A line is {series, points, faded}, and a
// dot is {series or kind, at, title, ring}.
function drawChart(width, { x: xAxis, y: yAxis, lines = [], dots = [], label, height = 210 }) {
  const [left, right, top, bottom] = [54, width - 14, 12, height - 36];
  const scale =
    ({ low, high }, from, to) =>
    (v) =>
      from + ((v - low) / (high - low || 1)) * (to - from);
  const x = scale(xAxis, left + 6, right);
  const y = scale(yAxis, bottom - 4, top);
  const text = (at, name, content) => svg("text", { ...at, class: name }, content);
  const tick = (axis, v) => (axis.format ?? String)(v);
  return svg(
    "svg",
    { width, height, role: "img", "aria-label": label, class: "drn-chart" },
    yAxis.ticks.flatMap((v) => [
      svg("path", { d: `M${left} ${y(v)}H${right + 6}`, class: "drn-grid" }),
      text({ x: left - 5, y: y(v) + 4 }, "drn-end", tick(yAxis, v)),
    ]),
    xAxis.ticks.map((v) => text({ x: x(v), y: bottom + 14 }, "drn-middle", tick(xAxis, v))),
    text({ x: (left + right) / 2, y: height - 5 }, "drn-middle", xAxis.label),
    text(
      { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` },
      "drn-middle",
      yAxis.label,
    ),
    lines.map(({ series, points, faded }) =>
      svg("polyline", {
        points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "),
        class: `drn-curve drn-series-${series}${faded ? " drn-faded" : ""}`,
      }),
    ),
    dots.flatMap(({ series, kind, at: [a, b], title, ring }) => [
      marker(
        SHAPES[kind] ?? SERIES_SHAPES[series],
        ...[x(a), y(b), kind ? 3 : 4],
        { class: kind ? `drn-dot drn-${kind}` : `drn-dot drn-series-${series}` },
        title && svg("title", {}, title),
      ),
      ring && marker("circle", x(a), y(b), 9, { class: "drn-ring" }),
    ]),
  );
}

const seriesKey = (series, label, line = true) =>
  key(
    svg(
      "g",
      {},
      line && svg("path", { d: "M0 6h22", class: `drn-curve drn-series-${series}` }),
      marker(SERIES_SHAPES[series], 11, 6, 3.5, { class: `drn-dot drn-series-${series}` }),
    ),
    label,
  );
