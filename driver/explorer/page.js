// The list of passes, a column for each pass that changed something, and what a click lights up.

const { source, table, graphs, stages } = JSON.parse(document.getElementById("data").textContent);
const NAME = /([A-Za-z_$][\w$]*(?:\.\w+)*)/;
const sourceNames = new Set(source.flatMap((line) => line.split(NAME)));
let chosen = { line: 0, name: "" };

// The indexes of the lines that two stages have in common: those that occur once in each and
// keep their order, and their equal neighbours.
function common(before, after) {
  const unique = (lines) => {
    const places = new Map();
    lines.forEach((line, index) => places.set(line, places.has(line) ? -1 : index));
    return places;
  };
  const inBefore = unique(before), tails = [];
  for (const [line, j] of unique(after)) {
    const i = inBefore.get(line) ?? -1;
    if (i < 0 || j < 0) continue;
    const length = tails.findLastIndex((anchor) => anchor.i < i) + 1;
    tails[length] = { i, j, previous: tails[length - 1] };
  }
  const anchors = [{ i: before.length, j: after.length }];
  for (let anchor = tails.at(-1); anchor; anchor = anchor.previous) anchors.push(anchor);
  const kept = { before: new Set(), after: new Set() };
  let start = { i: 0, j: 0 };
  for (const end of anchors.reverse()) {
    // Between two anchors, each line pairs with the next equal one nearby.
    for (let { i, j } = start; j < end.j; j++) {
      const ahead = before.slice(i, Math.min(end.i, i + 30)).indexOf(after[j]);
      if (ahead >= 0) { kept.before.add(i + ahead); kept.after.add(j); i += ahead + 1; }
    }
    start = end;
  }
  return kept;
}

function listing(lines, origins, classOf = () => "") {
  return html("div", { class: "listing" }, lines.map((line, index) =>
    html("div", { class: `line ${classOf(index)}`, "data-origin": origins[index] || "" },
      line.split(NAME).map((part, odd) => (odd % 2 ? html("span", { "data-name": part }, part) : part)))));
}

function stageListing(stage) {
  const { lines, origins, old, survivors } = stage;
  if (!lines) return note("The pass gave no program in its language.");
  return listing(lines.map((index) => table[index]), origins, (index) =>
    (old && !old.has(index) ? "added " : "") + (survivors && !survivors.has(index) ? "doomed" : ""));
}

function column(stage) {
  const body = html("div", { class: "body" }), functions = html("select", { "aria-label": "Function" });
  const [flow, interference] = [stage.flow, stage.interference].map((each = []) => each.map((index) => graphs[index]));
  const graph = (choices, draw) => () => draw(choices.find(({ name }) => name === functions.value) ?? choices[0]);
  const views = Object.entries({
    text: () => stageListing(stage),
    flow: flow.length && graph(flow, drawFlow),
    interference: interference.length && graph(interference, drawInterference),
    heap: stage.heap && (() => drawHeap(stage.heap)),
  }).filter(([, draw]) => draw);
  const buttons = views.map(([name]) => html("button", { "data-view": name }, name));
  let view = 0;
  stage.draw = () => {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === view));
    functions.hidden = !["flow", "interference"].includes(views[view][0]);
    body.replaceChildren(views[view][1]());
    const width = Number(body.querySelector("svg")?.getAttribute("width") ?? 0);
    section.style.minWidth = `min(${width + 20}px, 100%)`;
    light(body, true);
  };
  buttons.forEach((button, index) => (button.onclick = () => {
    // A picture opens on the function that holds the chosen line.
    const holder = flow.find(({ lines }) => lines.includes(chosen.line));
    if (holder && view === 0) functions.value = holder.name;
    view = index;
    stage.draw();
  }));
  fill(functions, {}, flow.map(({ name }) => html("option", {}, name)));
  functions.onchange = stage.draw;
  const section = html("section", { "data-pass": stage.name },
    html("header", {},
      html("h2", {}, stage.name, html("span", { class: stage.verdict }, stage.verdict)),
      html("p", { title: stage.about }, `${stage.language}: ${stage.about}`),
      views.length > 1 ? [...buttons, functions] : []),
    stage.problem ? html("pre", { class: "problem" }, stage.problem) : [], body);
  return section;
}

function passRow(stage, change) {
  const mark = { ok: "✓", failed: "✗", inconclusive: "?" }[stage.verdict] ?? "·";
  const row = html("tr", { class: stage.section ? "" : "idle", title: stage.verdict },
    html("td", {}, html("span", { class: stage.verdict }, mark), ` ${stage.name}`),
    html("td", {}, change), html("td", {}, stage.steps?.toLocaleString("en") ?? ""),
    html("td", {}, stage.verdict === "not run" ? "" : stage.milliseconds.toFixed(1)));
  if (stage.section) {
    row.tabIndex = 0;
    row.onclick = () => reveal(stage);
    row.onkeydown = ({ key }) => key === "Enter" && reveal(stage);
  }
  return row;
}

// The pass's output, beside its input where there is room.
function reveal(stage) {
  stage.section.previousElementSibling?.scrollIntoView({ inline: "start" });
  stage.section.scrollIntoView({ inline: "nearest" });
}

// `x` lights every `x.N`. `x.3` lights itself, and more faintly the `x` of the source and its kin.
function nameClass(name) {
  const base = (each) => each.split(".")[0];
  if (name === chosen.name || base(name) === chosen.name) return "chosen";
  return base(name) === base(chosen.name) && sourceNames.has(base(name)) ? "kin" : "";
}

function light(body, scroll) {
  for (const node of body.querySelectorAll(".lit, .chosen, .kin")) {
    node.classList.remove("lit", "chosen", "kin");
  }
  if (chosen.line) {
    body.querySelectorAll(`[data-origin="${chosen.line}"]`).forEach((node) => node.classList.add("lit"));
  }
  if (chosen.name) {
    for (const node of body.querySelectorAll("[data-name], [data-ends]")) {
      const found = (node.dataset.name ?? node.dataset.ends).split(" ").map(nameClass).find(Boolean);
      if (found) node.classList.add(found);
    }
  }
  const first = [".lit .chosen", ".lit", ".chosen", ".kin"].map((each) => body.querySelector(each)).find(Boolean);
  if (scroll && first) {
    const offset = first.getBoundingClientRect().top - body.getBoundingClientRect().top;
    if (offset < 0 || offset > body.clientHeight - 40) body.scrollTop += offset - body.clientHeight / 3;
  }
}

document.addEventListener("click", ({ target }) => {
  const clicked = target.closest(".body");
  if (!clicked || !getSelection().isCollapsed) return;
  const data = (key) => target.closest(`[data-${key}]`)?.dataset[key] ?? "";
  chosen = { line: Number(data("origin")), name: data("name") };
  document.querySelectorAll(".body").forEach((body) => light(body, body !== clicked));
  const pointee = clicked.querySelector(`[data-address="${data("to")}"]`);
  pointee?.classList.add("lit");
  pointee?.scrollIntoView({ block: "nearest" });
});

// A column is drawn only while it is in view, so that a long program stays quick.
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const stage = stages.find(({ section }) => section === target);
    stage.row.classList.toggle("visible", isIntersecting);
    if (isIntersecting) stage.row.scrollIntoView({ block: "nearest" });
    if (isIntersecting) stage.draw();
    else target.querySelector(".body").replaceChildren();
  }
});

let previous;
for (const stage of stages) {
  let change = "";
  if (stage.lines && previous) {
    const kept = common(previous.lines, stage.lines);
    [previous.survivors, stage.old] = [kept.before, kept.after];
    change = `+${stage.lines.length - kept.after.size} −${previous.lines.length - kept.before.size}`;
  }
  if (stage.lines || stage.problem) {
    watcher.observe(document.getElementById("stages").appendChild((stage.section = column(stage))));
  }
  document.getElementById("passes").append((stage.row = passRow(stage, change)));
  if (stage.lines) previous = stage;
}
const sourceBody = document.querySelector("#source .body");
sourceBody.append(listing(source, source.map((_, index) => index + 1)));

const failed = stages.find(({ problem }) => problem);
if (failed) {
  chosen.line = failed.problemLine;
  light(sourceBody, true);
  failed.row.scrollIntoView({ block: "nearest" });
  reveal(failed);
}
