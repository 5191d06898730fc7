// @ts-check
// Builds elements. A string always becomes text, never markup.

/** @typedef {Node | string | false} Child false is left out */
/** @typedef {Record<string, string | number>} Attributes */

/** @param {Element} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== false));
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @template Row
 * @param {{title: string, kind?: string, cell: (row: Row) => Child}[]} columns kind is a CSS class
 * @param {Row[]} rows
 */
export function table(columns, rows) {
  const head = html("tr", {}, ...columns.map((c) => html("th", { class: c.kind ?? "" }, c.title)));
  const body = rows.map((row) => html("tr", {}, ...columns.map((c) => html("td", { class: c.kind ?? "" }, c.cell(row)))));
  return html("div", { class: "panel scrolls" }, html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
}

/**
 * Gives parent these children. It changes only what differs, so that focus,
 * selection, scrolling and a click under way survive.
 * @param {Element} parent @param {Node[]} children
 */
export function update(parent, children) {
  for (const extra of [...parent.childNodes].slice(children.length)) extra.remove();
  children.forEach((fresh, i) => {
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(fresh);
    } else if (old.nodeName !== fresh.nodeName) {
      old.replaceWith(fresh);
    } else if (old instanceof Element && fresh instanceof Element) {
      copyAttributes(old, fresh);
      update(old, [...fresh.childNodes]);
    } else if (old.textContent !== fresh.textContent) {
      old.textContent = fresh.textContent;
    }
  });
}

/** @param {Element} to @param {Element} from */
function copyAttributes(to, from) {
  for (const name of to.getAttributeNames()) if (!from.hasAttribute(name)) to.removeAttribute(name);
  for (const { name, value } of from.attributes) if (to.getAttribute(name) !== value) to.setAttribute(name, value);
}
