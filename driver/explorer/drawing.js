// The three pictures: control flow, interference and the heap. Text only ever becomes text nodes.

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (text) => html("p", { class: "note" }, text);

// Each block's row: one below the lowest block that jumps forward to it.
function ranks(blocks) {
  const order = [], seen = new Set([0]), path = [[0, 0]];
  while (path.length) {
    const top = path.at(-1), next = blocks[top[0]].next[top[1]++];
    if (next === undefined) order.unshift(path.pop()[0]);
    else if (!seen.has(next)) { seen.add(next); path.push([next, 0]); }
  }
  const rank = blocks.map(() => 0), done = new Set();
  for (const index of order) {
    done.add(index);
    for (const next of blocks[index].next) {
      if (!done.has(next)) rank[next] = Math.max(rank[next], rank[index] + 1);
    }
  }
  return rank;
}

function drawFlow({ blocks }) {
  const WIDTH = 128, HEIGHT = 36, GAP = 14, PITCH = 66, LANE = 7, MARGIN = 50;
  const rank = ranks(blocks), rows = [];
  blocks.forEach((_, index) => (rows[rank[index]] ??= []).push(index));
  const span = (row) => row.length * (WIDTH + GAP) - GAP;
  const width = Math.max(...rows.map(span)) + 2 * MARGIN;
  const places = blocks.map((_, index) => ({
    x: (width - span(rows[rank[index]])) / 2 + rows[rank[index]].indexOf(index) * (WIDTH + GAP),
    y: 24 + rank[index] * PITCH,
  }));

  let detours = 0;
  function edge(from, to) {
    const [x1, y1] = [places[from].x + WIDTH / 2, places[from].y + HEIGHT];
    const [x2, y2] = [places[to].x + WIDTH / 2, places[to].y];
    const isBack = rank[to] <= rank[from];
    let d = `M${x1},${y1} C${x1},${y1 + 16} ${x2},${y2 - 18} ${x2},${y2}`;
    if (rank[to] !== rank[from] + 1) {
      // Go around the rows between: loops on the right, and long jumps on their nearer side.
      const [low, high] = [rank[from], rank[to]].sort((a, b) => a - b);
      const lane = detours++ % 5, isRight = isBack || x1 + x2 > width;
      const side = isRight ? 1 : -1, shift = side * (WIDTH / 2 - 14);
      const reach = Math.max(...rows.slice(low, high + 1).map(span)) / 2 + 10 + lane * LANE;
      const x = width / 2 + side * reach;
      d = `M${x1 + shift},${y1} v${5 + lane} H${x} V${y2 - 11 - lane} H${x2 + shift} V${y2}`;
    }
    return svg("path", { d, class: isBack ? "edge back" : "edge", "marker-end": "url(#arrow)" });
  }
  const arrow = svg("marker",
    { id: "arrow", markerWidth: 7, markerHeight: 7, refX: 7, refY: 3.5, orient: "auto" },
    svg("path", { d: "M0,0 L7,3.5 L0,7 z" }));
  const edges = blocks.flatMap((block, from) => block.next.map((to) => edge(from, to)));
  const boxes = blocks.map(({ label, size, line, cold }, index) =>
    svg("g", { transform: `translate(${places[index].x},${places[index].y})`,
               class: cold ? "cold" : "", "data-name": label },
      svg("title", {}, label),
      svg("rect", { class: "box", width: WIDTH, height: HEIGHT, rx: 4 }),
      svg("text", { class: "title", x: 6, y: 14 }, label.slice(0, 17)),
      svg("text", { x: 6, y: 29, "data-origin": line || "" },
        `${size} op${size === 1 ? "" : "s"}` + (line ? `, line ${line}` : ""))));
  return svg("svg", { class: "flow", width, height: rows.length * PITCH + 20 }, arrow, edges, boxes);
}

// Variables stand in a ring, grouped by register. No line may join two of one colour.
function drawInterference({ nodes, edges, omitted }) {
  const registers = [...new Set(nodes.map((node) => node.register).filter(Boolean))].sort();
  const colour = (register) =>
    register ? `hsl(${registers.indexOf(register) * 137.5} 70% 55%)` : "var(--panel)";
  const ring = [...nodes].sort((a, b) => a.register.localeCompare(b.register));
  const radius = Math.max(95, ring.length * 2.4), middle = radius + 122;
  const angle = (node) => (360 * ring.indexOf(node)) / ring.length;
  const points = nodes.map((node) =>
    [Math.cos, Math.sin].map((wave) => radius * wave((angle(node) * Math.PI) / 180)));

  const lines = edges.map(([a, b]) =>
    svg("line", { class: "conflict", x1: points[a][0], y1: points[a][1], x2: points[b][0],
                  y2: points[b][1], "data-ends": `${nodes[a].name} ${nodes[b].name}` }));
  const dots = nodes.map((node) => {
    const isLeft = angle(node) > 90 && angle(node) < 270, text = `${node.name} ${node.register}`;
    return svg("g", { transform: `rotate(${angle(node)}) translate(${radius})`, "data-name": node.name },
      svg("title", {}, text),
      svg("circle", { r: 6, fill: colour(node.register), stroke: "var(--faint)" }),
      svg("text", isLeft ? { x: -10, y: 4, "text-anchor": "end", transform: "rotate(180)" }
                         : { x: 10, y: 4 }, text));
  });
  const viewBox = `${-middle} ${-middle} ${2 * middle} ${2 * middle}`;
  return html("div", {},
    note("A line joins two variables that are live at once. A colour is a register; a hollow " +
         "variable has none." + (omitted ? ` The ${omitted} with fewest lines are left out.` : "")),
    svg("svg", { class: "interference", viewBox, width: 2 * middle }, lines, dots));
}

function drawHeap({ tuples, partial }) {
  const word = ({ kind, meaning, word, tag, to }) =>
    html("div", to ? { class: "word pointer", "data-to": to } : { class: `word ${kind}` },
      meaning, html("small", {}, word, html("b", {}, tag)));
  const rows = tuples.map(({ address, words }) =>
    html("div", { class: "tuple", "data-address": address },
      html("div", { class: "address" }, `0x${address.toString(16)}`), words.map(word)));
  const scope = partial ? "The first tuples" : "Every tuple";
  return html("div", { class: "heap" },
    note(tuples.length
      ? `${scope} that the run allocated: its length, its elements, and padding up to a multiple ` +
        "of 8 bytes. Under each value is its word, and in red its tag bits."
      : "The run allocated no tuple."),
    rows);
}
