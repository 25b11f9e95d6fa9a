// Connects the controls to the lesson.

import { ask, setup } from "./api.js";
import { rehearse } from "./board.js";
import { dropStaleChoice, showChoice } from "./choosing.js";
import { drawComparison, followWithComparison, toggleComparison } from "./comparison.js";
import { byId, html, say } from "./dom.js";
import { listenToBoard } from "./gestures.js";
import { Lesson } from "./lesson.js";
import { showAnswer, showBoard, showControls } from "./screen.js";

const lesson = new Lesson({ onChange, onDraw, onError });
let queue = Promise.resolve();
let runTimer = null;
let typed = {};

function onChange() {
  const { state } = lesson;
  // Write to a field only when the lesson changed it, never over what somebody is typing.
  if (state.k !== typed.k) byId("k").value = state.k;
  if (state.selected !== typed.selected) {
    byId("selected").value = state.selected === null ? "" : state.selected + 1;
  }
  typed = state;
  showControls(lesson, runTimer !== null);
  dropStaleChoice(state.points);
  followWithComparison(state);
}

function onDraw() {
  showAnswer(lesson);
  if (lesson.next === null) pause();
  else showControls(lesson, runTimer !== null);
}

function onError(error) {
  pause();
  onChange();
  say("error", error.message);
}

/** Do things in the order they were asked for, even where one has to wait for the server. */
function act(action) {
  queue = queue.then(() => say("error", "")).then(action).catch(onError);
}

function pause() {
  clearTimeout(runTimer);
  runTimer = null;
  showControls(lesson, false);
}

/** Take half steps slowly enough to follow at first, and faster as the means settle. */
function run() {
  runTimer = setTimeout(run, Math.max(30, 420 * 0.88 ** lesson.state.step));
  if (!lesson.waiting) lesson.advance();
}

/** Wrap an action that takes over from a run. */
const byHand = (action) => () =>
  act(() => {
    pause();
    return action();
  });

const next = byHand(() => lesson.advance());
const back = byHand(() => lesson.back());
const runOrPause = () => act(() => (runTimer === null && lesson.next ? run() : pause()));

function onClick(id, action) {
  byId(id).onclick = () => byId(id).ariaDisabled !== "true" && action();
}

function onSubmit(id, field, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    const value = byId(field).valueAsNumber;
    byHand(() => action(value))();
  };
}

/** Run a search without holding up the page. `work` must check that its answer is still wanted. */
function onSearch(id, work) {
  const search = async () => {
    byId(id).ariaBusy = true;
    await work(lesson.state).catch(onError);
    byId(id).ariaBusy = false;
  };
  onClick(id, byHand(() => void search()));
}

/** Shapes are learned along a run, so the board shows the end of one from these means. */
async function placeBestMeans(state, k) {
  const { points, variant, m } = state;
  const { means } = await ask("searched-means", { points, variant, m, k });
  act(() => lesson.state === state && lesson.placeMeans(means, 2 * setup.maxRounds));
}

function connectPoints() {
  byId("n").max = setup.maxPoints;
  onSubmit("scatter-form", "n", async (n) => lesson.setPoints(await ask("scatter", { n })));
  onClick("clear", byHand(() => lesson.setPoints({})));
  for (const [name, title] of Object.entries(setup.sets)) {
    const onclick = byHand(async () => lesson.setPoints(await ask("set", { name })));
    byId("sets").append(Object.assign(html("button", {}, title), { onclick }));
  }
  byId("selected").oninput = ({ target: { validity, valueAsNumber: number } }) => {
    if (validity.valid) act(() => lesson.select(number ? number - 1 : null));
  };
  listenToBoard(lesson, act);
}

function connectMeans() {
  byId("k").max = setup.maxK;
  byId("k").oninput = ({ target: { validity, valueAsNumber: k } }) => {
    if (validity.valid) act(() => lesson.change({ k }, true));
  };
  onSubmit("means-form", "k", async (k) => {
    lesson.placeMeans((await ask("random-means", { k })).means);
  });
  onSearch("search", async (state) => byId("k").reportValidity() && placeBestMeans(state, state.k));
  onSearch("choose-k", async (state) => {
    const { points, variant, m } = state;
    const found = await ask("choose-k", { points, variant, m });
    if (lesson.state.points !== points) return;
    showChoice(found, points);
    await placeBestMeans(state, found.choice);
  });
}

function connectSteps() {
  onClick("update-memberships", next);
  onClick("update-means", next);
  onClick("back", back);
  onClick("run", runOrPause);
  onClick("reset", byHand(() => lesson.reset()));
  document.onkeydown = ({ key, target, ctrlKey, metaKey, altKey }) => {
    // Letters pick an option in a list of variants.
    if (ctrlKey || metaKey || altKey || target === byId("variant")) return;
    ({ n: next, b: back, r: runOrPause })[key.toLowerCase()]?.();
  };
}

function connectMethod() {
  const allowed = (variant, m) => ({ variant, m: Math.max(m, setup.variants[variant].least_m ?? 1) });
  for (const [name, { title }] of Object.entries(setup.variants)) {
    byId("variant").append(html("option", { value: name }, title));
  }
  byId("variant").onchange = ({ target: { value } }) =>
    act(() => lesson.edit(allowed(value, lesson.state.m)));

  let sliding = false;
  byId("m").max = setup.maxM;
  byId("m").onchange = () => (sliding = false);
  byId("m").oninput = ({ target: { valueAsNumber: m } }) => {
    const continued = sliding;
    sliding = true;
    act(() => lesson.edit(allowed(lesson.state.variant, m), continued));
  };
  byId("compare").onclick = () => act(() => toggleComparison(lesson.state));
}

connectPoints();
connectMeans();
connectSteps();
connectMethod();
rehearse(byId("canvas"));
onChange();
onDraw();
new ResizeObserver(() => showBoard(lesson)).observe(byId("canvas"));
new ResizeObserver(drawComparison).observe(byId("panels"));
