// Small helpers for building the page. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Set an element's text only if it differs, so that screen readers don't repeat it. */
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Write a number to so many significant digits. JSON has no infinity, so it arrives as null. */
export function figure(value, digits = 4) {
  if (value === null) return "∞";
  const size = Math.abs(value);
  const extreme = size >= 1e7 || (size < 1e-3 && size > 0);
  const text = extreme ? value.toExponential(digits - 1) : `${Number(value.toPrecision(digits))}`;
  return text.replace(/^-/, "−");
}
