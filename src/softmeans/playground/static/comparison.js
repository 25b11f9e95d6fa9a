// Four small boards: our fit and the lecture's other algorithms. While open, they follow the lesson.

import { ask, sameFields } from "./api.js";
import { drawBoard } from "./board.js";
import { byId, html, say } from "./dom.js";

const QUIET_MS = 200; // four whole fits are too slow to follow every move of a drag
const CLOSED = "k-means, expectation–maximization and hierarchical clustering, beside this variant.";

const twoPlaces = (value) => value.toFixed(2).replace("-0.00", "0.00").replace("-", "−");

const panels = byId("panels");
let open = false;
let wanted = null;
let timer = 0;
let scenes = [];

export function toggleComparison(state) {
  open = !open;
  byId("compare").ariaExpanded = open;
  say("compare", open ? "Hide" : "Compare");
  wanted = null;
  followWithComparison(state, 0);
}

export function followWithComparison({ points, groups, k, variant, m }, delay = QUIET_MS) {
  const question = { points, groups, k, variant, m };
  if (sameFields(question, wanted)) return;
  wanted = question;
  clearTimeout(timer);
  if (!open) return show([], CLOSED);
  if (!points.length) return show([], "Put some points on the board first.");
  panels.ariaBusy = true;
  timer = setTimeout(() => compare(question), delay);
}

async function compare(question) {
  const answer = await ask("compare", question).catch((error) => ({ error }));
  if (question !== wanted) return;
  if (answer.error) return show([], answer.error.message);
  const scored = question.groups
    ? " Agreement is the adjusted Rand index against the groups that were drawn: 1 is perfect."
    : "";
  show(answer.panels, `Each is a whole fit with k = ${question.k}, from its own start.${scored}`);
}

function show(fits, note) {
  say("comparison-note", note);
  panels.ariaBusy = false;
  const { points } = wanted;
  scenes = fits.map(({ memberships, means }) => ({ points, memberships, trail: [means] }));
  panels.replaceChildren(
    ...fits.map(({ title, source, agreement }) => {
      const details = agreement === null ? source : `${source} · agreement ${twoPlaces(agreement)}`;
      return html(
        "figure",
        {},
        html("figcaption", {}, html("b", {}, title), html("span", { class: "note" }, details)),
        html("canvas", { role: "img", "aria-label": `The clusters of ${title}` }),
      );
    }),
  );
  drawComparison();
}

export function drawComparison() {
  panels.querySelectorAll("canvas").forEach((canvas, i) => drawBoard(canvas, scenes[i]));
}
