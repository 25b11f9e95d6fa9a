// The verdict and the charts of "Choose k for me".

import { lineChart } from "./chart.js";
import { byId, html, say } from "./dom.js";

const CHARTS = {
  objective: ["Elbow", "The error flattens after the right k."],
  elbow: ["Sharpness of the elbow", "The fall at k, against the falls after it."],
  calinski_harabasz: ["Calinski–Harabasz", "Spread between clusters, against within."],
  separation: ["Separation", "The nearest mean’s lead over the next."],
};

let chartedPoints = null;

export function showChoice(found, points) {
  const { choice, runnerUp, hasClusters, candidates, columns, errorOfOne } = found;
  const fromOne = errorOfOne && { xs: [1, ...candidates], ys: [errorOfOne, ...columns.objective] };
  chartedPoints = points;
  const verdict = hasClusters
    ? `k = ${choice}${runnerUp ? `, with ${runnerUp} as the runner-up` : ""}. `
    : `These points show no real clusters. The best of the splits has k = ${choice}. `;
  byId("k-verdict").replaceChildren(verdict, html("a", { href: "#choosing" }, "See the charts"));
  say("k-reason", `k = ${choice}. ${found.reason} The criteria favor round clusters of one size.`);
  byId("k-charts").replaceChildren(
    ...Object.entries(CHARTS).map(([column, [title, meaning]]) =>
      html(
        "figure",
        {},
        html("figcaption", {}, html("b", {}, title), html("span", { class: "note" }, meaning)),
        lineChart({
          ...((column === "objective" && fromOne) || { xs: candidates, ys: columns[column] }),
          axis: "number of clusters, k",
          label: `${title} for each k; ${choice} is chosen`,
          chosen: choice,
          hollow: (k) => k !== choice,
        }),
      ),
    ),
  );
  byId("choosing").hidden = false;
}

/** Take the verdict away once it is about other points. */
export function dropStaleChoice(points) {
  if (points === chartedPoints) return;
  byId("choosing").hidden = true;
  say("k-verdict", "");
}
