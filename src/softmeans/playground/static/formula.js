// Typesets a membership rule, once in symbols and once for each cluster with a point's numbers.
// Every number comes from the server.

import { figure, html } from "./dom.js";
import { icon } from "./marks.js";

const span = (name, ...parts) => html("span", { class: name }, parts);
const run = (...parts) => span("", parts); // parts that stay on one line
const italic = (name) => (typeof name === "string" ? html("var", {}, name) : name);
const symbol = (name, index = "") => run(italic(name), html("sub", {}, italic(index)));
const power = (base, exponent) => run(base, html("sup", {}, exponent));
const squared = (base) => power(base, "2");
const fraction = (above, below) => span("fraction", span("above", above), span("below", below));
const raised = (inside, exponent) =>
  span("group", span("bracket", "("), inside, span("bracket", ")"), html("sup", {}, exponent));
const sum = (terms) => terms.map((term, i) => (i ? [run("+"), term] : term));
const overSum = (above, ...terms) => [run(above), run("÷ ["), sum(terms), run("]")];
const sigma = (over = "l") => run("Σ", html("sub", {}, italic(over)));
const decay = (distance, temperature) => run("exp(−", squared(distance), "/", temperature, ")");
const overLessOne = (above, letter) => [`${above}/(`, italic(letter), "−1)"];
const d = (index) => symbol("d", index);

// Gath–Geva compares D in place of d. It can be too large to write out, so it stays a power of e.
const compared = (rule, index) => symbol(rule.logs ? "D" : "d", index);
const comparedValues = ({ logs, distances, delta }) =>
  logs?.map((log) => () => power("e", figure(log))) ??
  [...distances, ...(delta ? [delta] : [])].map((distance) => () => figure(distance));

// Each equation has a letter, its symbols, cluster j's own numbers, and the results.
const RULES = {
  ratios(rule) {
    const term = (below) => raised(fraction(compared(rule, "j"), below), overLessOne(rule.power, "m"));
    const noise = rule.delta ? [term(symbol("δ"))] : [];
    const values = comparedValues(rule);
    const exponent = figure(rule.exponent);
    return {
      general: overSum("1", [sigma(), term(compared(rule, "l"))], ...noise),
      filled: (j) =>
        overSum("1", ...values.map((other) => raised(fraction(values[j](), other()), exponent))),
    };
  },

  nearest(rule) {
    const values = comparedValues(rule);
    const list = () => values.map((value, l) => run(value(), l + 1 < values.length ? "," : "?"));
    return {
      general: run("1 for the least ", compared(rule, "j"), ", else 0"),
      words: `${rule.crisp ? "At m = 1 the nearest takes all" : "The point lies on a mean"}.`,
      filled: (j) => [run("[is ", values[j](), " the least of"), list(), run("]")],
    };
  },

  entropy({ distances, temperature }) {
    const term = (distance) => decay(figure(distance), figure(temperature));
    return {
      general: overSum(decay(d("j"), symbol("T")), [sigma(), decay(d("l"), symbol("T"))]),
      filled: (j) => overSum(term(distances[j]), ...distances.map(term)),
    };
  },

  polynomial({ distances, memberships, beta }) {
    const kept = distances.filter((_, l) => memberships[l] > 0);
    const ratio = (above, below) => raised(fraction(above, below), "2");
    const share = (count, b, ...terms) => [
      overSum(["{(1 + ", count, b(), ")"], ...terms),
      run("− ", b(), "} ÷ (1 − ", b(), ")"),
    ];
    return {
      general: share(["(", symbol("c"), "−1)"], () => symbol("β"), [sigma(), ratio(d("j"), d("l"))]),
      words: "Only the c nearest means count: as many as keep every share above 0. The rest get 0.",
      filled: (j) =>
        memberships[j] > 0 &&
        share(
          `${kept.length - 1} × `,
          () => figure(beta),
          ...kept.map((other) => ratio(figure(distances[j]), figure(other))),
        ),
    };
  },
};

function gaussianDissimilarity({ volumes, priors, distances, logs }) {
  const product = (volume, prior, distance) => [
    fraction(volume, prior),
    run("× exp(", squared(distance), "/2)"),
  ];
  return {
    letter: "D",
    general: product(["√det ", symbol("F", "j")], symbol("P", "j"), d("j")),
    words: "F is a cluster’s covariance, and P its share.",
    filled: (j) => product(figure(volumes[j]), figure(priors[j]), figure(distances[j])),
    results: logs.map((log) => power("e", figure(log))),
  };
}

function typicality({ distances, omega, typicalities, steepness }) {
  const share = (distance, reach, exponent) =>
    overSum("1", run("1"), raised(fraction(squared(distance), reach), exponent));
  return {
    letter: "t",
    general: share(d("j"), symbol("Ω", "j"), overLessOne(1, steepness.letter)),
    words: "The typicality t ignores the other means. It is ½ on a mean’s dashed ring.",
    filled: (j) => share(figure(distances[j]), figure(omega[j]), figure(steepness.exponent)),
    results: typicalities.map((value) => value.toFixed(3)),
  };
}

function typeset({ letter, general, words = "", filled, results }, opening) {
  const line = (index, side) => [symbol(letter, index), side ? [run("="), side] : []];
  const row = (result, j) =>
    html("p", { class: "math" }, icon(j), line(j + 1, filled(j)), run("= ", html("b", {}, result)));
  return html(
    "div",
    { class: "equation", "data-letter": letter },
    html(
      "div",
      { class: "general" },
      html("p", { class: "math" }, line("j", general)),
      html("p", { class: "note" }, `${opening} ${words}`),
    ),
    html("div", { class: "filled" }, results.map(row)),
  );
}

/** The explanation of the selected point. `stale` says that the means have moved since. */
export function explain(rule, { point, measure, stale }) {
  const results = rule.memberships.map((value) => value.toFixed(3));
  const opening = [
    `The point is at (${point.join(", ")}), and d is ${measure}.`,
    rule.gamma ? `γ = ${figure(rule.gamma)}.` : "",
    rule.delta ? `The noise cluster is at δ = ${figure(rule.delta)}.` : "",
    stale ? "These numbers are from before the means moved." : "",
  ].join(" ");
  return [
    rule.logs && gaussianDissimilarity(rule),
    { letter: "u", results, ...RULES[rule.rule](rule) },
    rule.omega && typicality(rule),
  ]
    .filter(Boolean)
    .map((equation, i) => typeset(equation, i ? "" : opening));
}

/** The two half steps of the lecture, in symbols. `next` names the one to highlight. */
export function lectureFormulas(next) {
  const gap = (mean) => ["‖", symbol("x", "i"), " − ", symbol("c", mean), "‖"];
  const weight = () => [sigma("i"), " ", power(symbol("u", "ij"), italic("m"))];
  const ratio = raised(fraction(gap("j"), gap("l")), overLessOne(2, "m"));
  const halves = {
    memberships: [symbol("u", "ij"), run("="), overSum("1", [sigma(), ratio])],
    means: [symbol("c", "j"), run("="), fraction([weight(), " ", symbol("x", "i")], weight())],
  };
  const card = ([half, parts]) =>
    html(
      "div",
      { class: half === next ? "half next" : "half" },
      html("p", { class: "note" }, `Update ${half}`),
      html("p", { class: "math" }, parts),
    );
  return [html("div", { class: "lecture" }, Object.entries(halves).map(card))];
}
