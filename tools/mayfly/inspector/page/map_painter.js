import { theme } from './colours.js';
import { clamp, formatRounded, roundStep } from './format.js';

/**
 * @typedef {import('./api.js').World} World
 * @typedef {import('./camera.js').Camera} Camera
 * @typedef {{groupOf: Uint32Array, colours: string[], selected: number}} Colouring `selected` is an index, or -1.
 */

/** Above this many visible entities, draw pixels, which is much faster than drawing circles. */
const mostCircles = 2000;
const mostLabelled = 300;
const unseenAlpha = 0.2;

/** @param {Camera} camera */
function drawGrid({ surface, scale, projection: { origin, factor }, axes }) {
  const step = roundStep(80 / scale);
  [surface.width, surface.height].forEach((length, side) => {
    const first = Math.ceil(Math.min(-origin[side] / factor[side], (length - origin[side]) / factor[side]) / step);
    for (let line = 0; line <= length / (step * scale); ++line) {
      const coordinate = (first + line) * step;
      const pixel = origin[side] + coordinate * factor[side];
      const colour = theme(coordinate === 0 ? 'line' : 'raised');
      const text = `${'xyz'[axes[side]]} ${formatRounded(coordinate)}`;
      if (side === 0) {
        surface.box(colour, pixel, 0, 1, surface.height);
        surface.label(theme('dim'), text, pixel + 4, surface.height - 9);
      } else {
        surface.box(colour, 0, pixel, surface.width, 1);
        if (pixel < surface.height - 14)
          surface.label(theme('dim'), text, surface.width - surface.pen.measureText(text).width - 6, pixel - 8);
      }
    }
  });
}

/** @param {Camera} camera @param {import('./api.js').Area} area */
function drawArea(camera, { kind, centre, reach, excludes }) {
  const { pen, width, height } = camera.surface;
  const [x, y] = camera.pixelOf(centre, 0);
  const [across, along] = camera.axes.map((axis) => Math.max(reach[axis] ?? Infinity, 0) * camera.scale);
  const isRound = kind !== 'box' && Number.isFinite(across + along);
  pen.beginPath();
  if (isRound) {
    pen.arc(x, y, across, 0, 2 * Math.PI);
  } else {
    const [left, right] = [x - across, x + across].map((edge) => clamp(edge, -2, width + 2));
    const [top, bottom] = [y - along, y + along].map((edge) => clamp(edge, -2, height + 2));
    pen.rect(left, top, right - left, bottom - top);
  }
  const colour = theme(excludes ? 'bad' : 'accent');
  Object.assign(pen, { fillStyle: `${colour}16`, strokeStyle: colour }).fill();
  pen.stroke();
}

/** @param {Camera} camera @param {World} world */
function findVisible({ surface, axes: [across, along], projection: { origin, factor } }, { points, count }) {
  const { width, height } = surface;
  const [indexes, xs, ys] = [new Uint32Array(count), new Float32Array(count), new Float32Array(count)];
  let length = 0;
  for (let index = 0; index < count; ++index) {
    const x = origin[0] + points[3 * index + across] * factor[0];
    const y = origin[1] + points[3 * index + along] * factor[1];
    if (!(x >= 0 && x < width && y >= 0 && y < height)) continue;
    indexes[length] = index;
    xs[length] = x;
    ys[length++] = y;
  }
  return { indexes, xs, ys, length };
}

/** @typedef {ReturnType<typeof findVisible>} Visible */

/** @param {Camera} camera @param {World} world @param {Colouring} colouring @param {Visible} visible */
function drawCircles({ surface }, { seen, labels }, { groupOf, colours, selected }, { indexes, xs, ys, length }) {
  const { pen } = surface;
  const radius = length > mostLabelled ? 3 : 5;
  for (let at = 0; at < length; ++at) {
    const index = indexes[at];
    pen.globalAlpha = seen[index] ? 1 : unseenAlpha;
    pen.beginPath();
    pen.arc(xs[at], ys[at], radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colours[groupOf[index]] }).fill();
  }
  /** @type {{x: number, y: number, width: number}[]} */
  const placed = [];
  const order = length <= mostLabelled ? [...Array(length).keys()] : [];
  for (const at of order.sort((a, b) => Number(indexes[b] === selected) - Number(indexes[a] === selected))) {
    const text = labels[indexes[at]]?.slice(0, 32);
    if (!text) continue;
    const [x, y, width] = [xs[at] + 12, ys[at], pen.measureText(text).width];
    if (placed.some((other) => Math.abs(other.y - y) < 12 && other.x < x + width && x < other.x + other.width))
      continue;
    placed.push({ x, y, width });
    pen.globalAlpha = seen[indexes[at]] ? 1 : unseenAlpha;
    surface.label(theme('text'), text, x, y);
  }
  pen.globalAlpha = 1;
}

/** Joins each child to its parent. @param {Camera} camera @param {World} world @param {Visible} visible */
function drawFamilies(camera, { points, parentOf }, { indexes, xs, ys, length }) {
  const { pen } = camera.surface;
  pen.beginPath();
  for (let at = 0; at < length; ++at) {
    if (parentOf[indexes[at]] === indexes[at]) continue;
    const [x, y] = camera.pixelOf(points, parentOf[indexes[at]]);
    pen.moveTo(xs[at], ys[at]);
    pen.lineTo(x, y);
  }
  Object.assign(pen, { strokeStyle: theme('dim'), lineWidth: 1 }).stroke();
}

const layer = document.createElement('canvas');

/** @param {Camera} camera @param {World} world @param {Colouring} colouring @param {Visible} visible */
function drawPixels({ surface }, { seen }, { groupOf, colours }, { indexes, xs, ys, length }) {
  const size = length > 40_000 ? 1 : length > 8000 ? 2 : 3;
  const image = new ImageData(surface.width + size, surface.height + size);
  const { width, height } = image;
  const pixels = new Uint32Array(image.data.buffer);
  const pack = (/** @type {string} */ colour, /** @type {number} */ alpha) =>
    new Uint32Array(
      Uint8ClampedArray.from([1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).concat(255 * alpha)).buffer,
    )[0];
  const packed = [unseenAlpha, 1].map((alpha) => colours.map((colour) => pack(colour, alpha)));
  for (let at = 0; at < length; ++at) {
    const colour = packed[seen[indexes[at]]][groupOf[indexes[at]]];
    const corner = Math.floor(ys[at]) * width + Math.floor(xs[at]);
    for (let row = 0; row < size; ++row) {
      for (let column = 0; column < size; ++column) pixels[corner + row * width + column] = colour;
    }
  }
  Object.assign(layer, { width, height }).getContext('2d')?.putImageData(image, 0, 0);
  surface.pen.drawImage(layer, -size >> 1, -size >> 1);
}

/** @param {Camera} camera @param {World} world @param {Colouring} colouring */
export function paintMap(camera, world, colouring) {
  const { selected } = colouring;
  const pen = camera.surface.begin();
  drawGrid(camera);
  for (const area of world.areas) drawArea(camera, area);
  const visible = findVisible(camera, world);
  if (visible.length <= mostCircles) drawFamilies(camera, world, visible);
  (visible.length > mostCircles ? drawPixels : drawCircles)(camera, world, colouring, visible);
  if (selected < 0) return;
  const [x, y] = camera.pixelOf(world.points, selected);
  pen.beginPath();
  pen.arc(x, y, 9, 0, 2 * Math.PI);
  Object.assign(pen, { strokeStyle: '#fff', lineWidth: 2 }).stroke();
}
