// Questions to the Python side, which does all the mathematics.

/** Return the server's answer, or throw an Error whose message is fit to show. */
export async function ask(name, question = {}) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(question),
  }).catch(() => {
    throw new Error("The server does not answer. Is “softmeans playground” still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Whether two questions ask the same. Their lists are never changed, so identity is enough. */
export const sameFields = (question, other) =>
  Object.keys(question).every((key) => question[key] === other?.[key]);

/** The board's size, the limits, the variants and the ready-made sets. */
export const setup = await ask("setup");
