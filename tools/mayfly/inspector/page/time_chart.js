import { theme } from './colours.js';
import { clamp, roundStep } from './format.js';
import { longestClick, Surface } from './surface.js';

const margin = 10;
const fewestTicks = 10;

/** A canvas with ticks on the x axis. Dragging scrubs, and the wheel zooms. */
export class TimeChart extends Surface {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import('./session.js').Session} session
   * @param {(event: PointerEvent) => number | undefined} [snap] Returns the tick that a press snaps to, if any.
   */
  constructor(canvas, session, snap) {
    super(canvas, session.onChange);
    this.session = session;
    /** The position of the press, until a drag starts. @type {number | null} */
    let pressedAt = null;
    /** One drag is one move. @type {PointerEvent | undefined} */
    let press;
    canvas.onpointerdown = (event) => {
      press = event;
      pressedAt = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
      session.go({ tick: snap?.(event) ?? this.#tickAt(event.offsetX) }, press);
    };
    canvas.onpointermove = (event) => {
      if (pressedAt !== null && Math.abs(event.offsetX - pressedAt) > longestClick) pressedAt = null;
      if (pressedAt === null && canvas.hasPointerCapture(event.pointerId))
        session.go({ tick: this.#tickAt(event.offsetX) }, press);
    };
    canvas.addEventListener(
      'wheel',
      (event) => {
        event.preventDefault();
        this.#zoom(this.#tickAt(event.offsetX), 2 ** (Math.sign(event.deltaY) / 2));
      },
      { passive: false },
    );
  }

  /** Request parameters that give about one item per pixel. */
  get request() {
    return { from: this.session.range.first, to: this.session.range.last, parts: this.width };
  }

  /** @param {number} tick */
  xOf(tick) {
    const { first, last } = this.session.range;
    return margin + ((tick - first) / Math.max(last - first, 1)) * (this.width - 2 * margin);
  }

  /** Clears the canvas and draws the tick grid. */
  beginRuled() {
    const pen = this.begin();
    const { first, last } = this.session.range;
    const step = Math.max(roundStep((Math.max(last - first, 1) * 90) / this.width), 1);
    for (let line = 0, tick = Math.ceil(first / step) * step; tick <= last && line < this.width; ++line, tick += step) {
      this.box(theme('raised'), this.xOf(tick), 0, 1, this.height);
      this.label(theme('dim'), String(tick), this.xOf(tick) + 4, this.height - 8);
    }
    for (const gap of this.session.status.gaps) {
      const [left, right] = [gap.first, gap.last].map((tick) => this.xOf(clamp(tick, first, last)));
      if (gap.first > gap.last || left === right) continue;
      this.box(`${theme('bad')}30`, left, 0, right - left, this.height);
      if (right - left > 70) this.label(theme('bad'), 'damaged', left + 6, this.height / 2);
    }
    return pen;
  }

  /** Greys out ticks that have yet to be read. @param {number} from @param {number} to */
  shade(from, to) {
    if (from < to) this.box('#8c9bab22', this.xOf(from), 0, this.xOf(to) - this.xOf(from), this.height);
  }

  /** Labels a level of the y axis, just below it. @param {string} text @param {number} y */
  tag(text, y) {
    this.box('#0e1319d0', 0, y + 1, this.pen.measureText(text).width + 10, 15);
    this.label(theme('text'), text, 5, y + 9);
  }

  drawPlayhead() {
    this.box(theme('text'), this.xOf(this.session.tick) - 1, 0, 2, this.height);
  }

  /** @param {number} x */
  #tickAt(x) {
    const { first, last } = this.session.range;
    return first + clamp((x - margin) / (this.width - 2 * margin), 0, 1) * (last - first);
  }

  /** @param {number} centre @param {number} factor */
  #zoom(centre, factor) {
    const { range, status } = this.session;
    const length = Math.max(Math.round((range.last - range.first) * factor), fewestTicks);
    const share = (centre - range.first) / Math.max(range.last - range.first, 1);
    const first = clamp(Math.round(centre - share * length), status.first, status.last - length);
    this.session.set({ zoom: length < status.last - status.first ? { first, last: first + length } : null });
  }
}
