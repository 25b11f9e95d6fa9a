// Shows the lesson: the controls follow its state at once, the rest follows its drawn answer.

import { setup } from "./api.js";
import { drawBoard } from "./board.js";
import { lineChart } from "./chart.js";
import { byId, figure, html, say } from "./dom.js";
import { explain, lectureFormulas } from "./formula.js";
import { placeHandles } from "./gestures.js";
import { icon } from "./marks.js";

/** Buttons are disabled by ARIA alone, so that one doesn't drop the keyboard's focus. */
function offer(id, enabled, suggested = false) {
  byId(id).ariaDisabled = !enabled;
  byId(id).classList.toggle("next", enabled && suggested);
}

export function showControls(lesson, running) {
  const { points, placed, start, step, variant, m, lesson: setLesson } = lesson.state;
  const hasPoints = points.length > 0;
  offer("scatter", true, !hasPoints);
  offer("place", true, hasPoints && !start.length);
  for (const id of ["search", "choose-k"]) offer(id, hasPoints);
  offer("clear", hasPoints || start.length > 0);
  for (const half of ["memberships", "means"]) offer(`update-${half}`, lesson.next === half, true);
  offer("back", lesson.canGoBack);
  offer("run", running || lesson.next !== null);
  offer("reset", step > 0 || start !== placed);
  say("run", running ? "Pause" : "Run");
  say("set-lesson", setLesson);

  const { summary, least_m: leastM } = setup.variants[variant];
  byId("variant").value = variant;
  say("variant-summary", summary);
  Object.assign(byId("m"), { value: m, disabled: leastM === null });
  say("m-value", leastM === null ? "not used" : m.toFixed(2));
  Object.assign(byId("selected"), { max: points.length, disabled: !hasPoints });
  // A screen reader could not keep up with a run, so it hears only where the run stops.
  byId("status").ariaLive = running ? "off" : "polite";
}

export function showBoard({ shown: { state, view }, means }) {
  const { points, selected } = state;
  const formula = view?.formula;
  drawBoard(byId("canvas"), {
    points,
    trail: view?.trail ?? [means],
    memberships: view?.memberships,
    field: view?.field,
    reaches: view?.reaches,
    axes: true,
    selection: selected !== null && {
      point: points[selected],
      means: formula ? view.trail.at(view.step % 2 ? -1 : -2) : [],
      memberships: formula?.memberships,
    },
  });
}

export function showAnswer(lesson) {
  const { state, view } = lesson.shown;
  const { points, selected } = state;
  showBoard(lesson);
  placeHandles(lesson.means);
  byId("welcome").hidden = points.length + lesson.means.length > 0;
  say("status", status(state, view));
  say("count", `${points.length.toLocaleString("en")} point${points.length === 1 ? "" : "s"}`);
  showObjective(view?.objectives ?? []);
  showMeans(lesson.means, view?.sizes);

  const hint = selected === null ? "Click a point, or give its number," : "Update the memberships";
  const { measure } = setup.variants[state.variant];
  const about = { point: points[selected], measure, stale: view?.step % 2 === 0 && !view.finished };
  say("formula-title", view?.formula ? `Memberships of point ${selected + 1}` : "The formulas");
  byId("formula").replaceChildren(
    ...(view?.formula
      ? explain(view.formula, about)
      : [
          ...(state.variant === "fcm" ? lectureFormulas(lesson.next) : []),
          html("p", { class: "note" }, `${hint} to see the formula with its own numbers.`),
        ]),
  );
}

function status({ points, start }, view) {
  if (!points.length) return "Exercise 1: scatter points";
  if (!start.length) return "Exercise 2: place the means";
  if (!view) return "Exercise 3: update the memberships";
  const rounds = Math.floor(view.step / 2);
  if (view.finished) {
    const end = rounds >= setup.maxRounds ? "Stopped" : "Converged";
    return `${end} after ${rounds} round${rounds === 1 ? "" : "s"}`;
  }
  const graded = view.reaches ? "typicalities" : "memberships";
  return `Round ${Math.ceil(view.step / 2)}: ${view.step % 2 ? graded : "means"} updated`;
}

function showObjective(objectives) {
  const known = objectives.length > 0;
  say("objective", known ? figure(objectives.at(-1), 7) : "");
  byId("objective-chart").replaceChildren(
    lineChart({
      xs: objectives.map((_, i) => i + 1),
      ys: objectives,
      least: 10,
      axis: "half step",
      label: `The objective over ${objectives.length} half steps`,
      hollow: (step) => step % 2 === 1,
    }),
  );
}

function showMeans(means, sizes) {
  byId("clusters").hidden = !means.length;
  byId("means").replaceChildren(
    ...means.map((mean, j) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, icon(j), j + 1),
        mean.map((value) => html("td", {}, value.toFixed(2))),
        html("td", {}, sizes?.[j].toFixed(1) ?? "–"),
      ),
    ),
  );
}
