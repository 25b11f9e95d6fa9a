// The lesson's state, its history, and the order in which answers may be drawn.

import { ask, sameFields, setup } from "./api.js";

const HISTORY = 2000;
const KEPT_ANSWERS = 40;
const AHEAD_MS = 40; // after the frame has been painted, and never in the middle of a drag

const NO_MEANS = { placed: [], start: [], step: 0 };
const NO_POINTS = { points: [], groups: null, lesson: "", selected: null, ...NO_MEANS };

const questionOf = ({ points, start, variant, m, step, selected }) =>
  ({ points, start, variant, m, step, selected });

/**
 * A state is never changed in place. `placed` is where the means were put, and Reset returns
 * there. `start` is where the current run began, and `step` counts its half steps.
 */
export class Lesson {
  state = { ...NO_POINTS, k: 3, variant: "fcm", m: 2 };
  /** What is on the screen: a state, and the server's view of it (null before the first step). */
  shown = { state: this.state, view: null };

  #past = [];
  #asked = 0;
  #drawn = 0;
  #inFlight = 0;
  #heldBack = false;
  #known = [];

  constructor({ onChange, onDraw, onError }) {
    Object.assign(this, { onChange, onDraw, onError });
  }

  get means() {
    return this.shown.view?.trail.at(-1) ?? this.shown.state.start;
  }

  get canGoBack() {
    return this.#past.length > 0;
  }

  get waiting() {
    return this.shown.state !== this.state;
  }

  /** The half step that comes next: "memberships", "means", or null if there is none. */
  get next() {
    const { points, start, step } = this.state;
    if (!points.length || !start.length || step >= 2 * setup.maxRounds) return null;
    if (!this.waiting && this.shown.view?.finished) return null;
    return step % 2 ? "means" : "memberships";
  }

  /** Move to a new state. `continued` joins it to the last, so that a whole drag is one change. */
  change(changes, continued = false) {
    if (!continued) this.#past = [...this.#past.slice(-HISTORY), this.state];
    this.state = { ...this.state, ...changes };
    this.onChange();
    // A drag makes states faster than they can be answered; only the newest is worth asking about.
    if (continued && this.#inFlight) this.#heldBack = true;
    else this.#refresh();
  }

  /** Change points or settings: a new run begins where the means are now. */
  edit(changes, continued = false) {
    const step = Math.min(this.state.step, 1);
    this.change({ start: this.#restart(), step, ...changes }, continued);
  }

  #restart() {
    const { start, step } = this.state;
    return step > 1 && this.shown.state.start === start ? this.means : start;
  }

  setPoints(changes) {
    this.change({ ...NO_POINTS, ...changes });
  }

  addPoints(added, continued) {
    const { points } = this.state;
    if (points.length >= setup.maxPoints) {
      throw new Error(`The board holds at most ${setup.maxPoints.toLocaleString("en")} points.`);
    }
    const all = [...points, ...added].slice(0, setup.maxPoints);
    this.edit({ points: all, groups: null }, continued);
  }

  placeMeans(means, step = 0) {
    this.change({ placed: means, start: means, k: means.length, step });
  }

  moveMean(index, move, continued) {
    const means = this.#restart().map((mean, j) => (j === index ? move(mean) : mean));
    this.edit({ placed: means, start: means }, continued);
  }

  select(selected) {
    this.change({ selected }, true);
  }

  advance() {
    if (this.next) this.change({ step: this.state.step + 1 });
  }

  reset() {
    this.change({ start: this.state.placed, step: 0 });
  }

  back() {
    if (!this.canGoBack) return;
    const before = this.#past.pop();
    const { selected } = before.points === this.state.points ? this.state : before;
    this.state = { ...before, selected };
    this.onChange();
    this.#refresh();
  }

  async #refresh() {
    const { state } = this;
    const ticket = ++this.#asked;
    this.#heldBack = false;
    if (state.step === 0) return this.#draw(ticket, state, null);

    this.#inFlight++;
    try {
      this.#draw(ticket, state, await this.#answer(questionOf(state)));
    } catch (error) {
      if (state === this.state) this.#giveUp(ticket, error);
    }
    this.#inFlight--;
    if (this.#heldBack) this.#refresh();
  }

  /** Recent answers are kept, so that a step back or one that was asked ahead needs no request. */
  #answer(question) {
    const found = this.#known.find((known) => sameFields(question, known.question));
    if (found) return found.answer;
    const asked = { question, answer: ask("step", question) };
    this.#known = [...this.#known.slice(1 - KEPT_ANSWERS), asked];
    asked.answer.catch(() => (this.#known = this.#known.filter((known) => known !== asked)));
    return asked.answer;
  }

  /** Ask for the next half step while the user looks at this one. */
  #askAhead(state) {
    if (state === this.state && this.next) {
      this.#answer(questionOf({ ...state, step: state.step + 1 }));
    }
  }

  #draw(ticket, state, view) {
    if (ticket < this.#drawn) return; // a newer state is on the screen already
    this.#drawn = ticket;
    if (view && view.step < state.step && state === this.state) {
      // Quick clicks went past the run's end. Forget them, or Step back would seem to do nothing.
      this.#past = this.#past.filter(({ start, step }) => start !== state.start || step < view.step);
      state = this.state = { ...state, step: view.step };
    }
    this.shown = { state, view };
    this.onDraw();
    setTimeout(() => this.#askAhead(state), AHEAD_MS);
  }

  /** Return to what is on the screen, so that the controls match it again. */
  #giveUp(ticket, error) {
    this.#drawn = ticket;
    this.state = this.shown.state;
    const since = this.#past.indexOf(this.state);
    if (since >= 0) this.#past.length = since;
    this.onError(error);
  }
}
