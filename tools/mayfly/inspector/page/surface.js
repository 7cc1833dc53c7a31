/** A press that moves at most this many pixels is a click, not a drag. */
export const longestClick = 4;

/** A canvas at the device's resolution, with coordinates in CSS pixels. */
export class Surface {
  /** @param {HTMLCanvasElement} canvas @param {() => void} onResize */
  constructor(canvas, onResize) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    new ResizeObserver(onResize).observe(canvas);
  }

  get width() {
    return Math.max(this.canvas.clientWidth, 1);
  }
  get height() {
    return Math.max(this.canvas.clientHeight, 1);
  }

  /** Clears the canvas. */
  begin() {
    const { canvas, pen } = this;
    const [width, height] = [this.width, this.height].map((length) => Math.ceil(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, sans-serif';
    pen.textBaseline = 'middle';
    return pen;
  }

  /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
  box(colour, x, y, width, height) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(Math.round(x), Math.round(y), width, height);
  }

  /** @param {string} colour @param {string} text @param {number} x @param {number} y */
  label(colour, text, x, y) {
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x, y);
  }
}
