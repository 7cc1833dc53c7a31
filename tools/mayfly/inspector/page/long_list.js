import { element, fill } from './dom.js';

/** Browsers limit an element's height, so a taller list is scaled down to this many pixels. */
const tallest = 8_000_000;

/** A virtual list: only the visible rows are fetched and built. */
export class LongList {
  #total = 0;
  #rows = element('div', 'window');
  #spacer = element('div', '', this.#rows);

  /** @param {HTMLElement} box @param {() => void} onMove @param {number} [rowHeight] As in the style sheet. */
  constructor(box, onMove, rowHeight = 24) {
    this.box = box;
    this.rowHeight = rowHeight;
    box.append(this.#spacer);
    box.addEventListener('scroll', onMove);
    new ResizeObserver(onMove).observe(box);
  }

  /** The rows to request. */
  get window() {
    const { scrollTop, scrollHeight, clientHeight } = this.box;
    const count = Math.max(Math.floor(clientHeight / this.rowHeight), 1);
    const share = scrollTop / Math.max(scrollHeight - clientHeight, 1);
    return { first: Math.round(share * Math.max(this.#total - count, 0)), count };
  }

  /** @param {number} total @param {Node[]} rows @param {string} ifEmpty */
  show(total, rows, ifEmpty) {
    this.#total = total;
    this.#spacer.style.height = `${Math.min(total * this.rowHeight, tallest)}px`;
    fill(this.#rows, total === 0 && ifEmpty ? [element('p', 'empty', ifEmpty)] : rows);
  }
}
