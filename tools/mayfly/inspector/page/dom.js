// Text is only ever inserted as text nodes, so that a player's text cannot become markup.

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {Kind} */ (found);
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Replaces the line breaks and tabs that would make text take more than its row. @param {string} text */
export const oneLine = (text) => text.replace(/[\n\r]/g, '↵').replaceAll('\t', '⇥');

/** One truncated line, with the full text as a tooltip. @param {string} className @param {string} text */
export function clipped(className, text) {
  const longest = 2000;
  const shown = text.length > longest ? `${text.slice(0, longest)}…` : text;
  return Object.assign(element('span', `clip ${className}`, oneLine(shown)), { title: shown });
}

/** @param {string} className @param {() => void} act @param {(Node | string)[]} children @returns {HTMLElement} */
export function button(className, act, ...children) {
  return Object.assign(element('button', className, ...children), { onclick: act });
}

/** @param {string} colour */
export function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = colour;
  return made;
}

/**
 * Updates `parent` to match `children`. Reuses existing nodes, so that clicks, tooltips and focus survive a tick.
 * @param {Node} parent @param {Node[]} children
 */
export function fill(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, index) => {
    const kept = old[index];
    if (!kept) parent.appendChild(child);
    else if (kept.nodeName !== child.nodeName) kept.replaceWith(child);
    else if (kept instanceof HTMLElement && child instanceof HTMLElement) copyElement(kept, child);
    else if (kept.nodeValue !== child.nodeValue) kept.nodeValue = child.nodeValue;
  });
  for (const extra of old.slice(children.length)) extra.remove();
}

/** @param {HTMLElement} kept @param {HTMLElement} model */
function copyElement(kept, model) {
  for (const key of /** @type {const} */ ([
    'className',
    'title',
    'ariaCurrent',
    'ariaExpanded',
    'ariaLabel',
    'ariaPressed',
    'onclick',
  ])) {
    if (kept[key] !== model[key]) Object.assign(kept, { [key]: model[key] });
  }
  kept.style.cssText = model.style.cssText;
  fill(kept, [...model.childNodes]);
}
