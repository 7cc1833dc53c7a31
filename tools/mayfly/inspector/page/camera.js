import { clamp } from './format.js';

/** @typedef {import('./api.js').World} World */

/** Larger coordinates are ignored as outliers. Fitting them would shrink the rest to one pixel. */
const furthest = 1e12;

/** The plane and the region that the map shows. */
export class Camera {
  /** The indexes of the horizontal and the vertical coordinate. */
  axes = [0, 2];
  /** In world units. */
  centre = [0, 0];
  /** Pixels per world unit. */
  scale = 10;

  /** @param {import('./surface.js').Surface} surface */
  constructor(surface) {
    this.surface = surface;
  }

  /** On the screen, y points up and z points down. */
  get downwards() {
    return this.axes[1] === 1 ? -1 : 1;
  }

  /** A pixel is `origin + coordinate * factor`. */
  get projection() {
    const factor = [this.scale, this.scale * this.downwards];
    const origin = [this.surface.width, this.surface.height].map(
      (length, side) => length / 2 - this.centre[side] * factor[side],
    );
    return { origin, factor };
  }

  /** @param {ArrayLike<number>} points @param {number} index */
  pixelOf(points, index) {
    const { origin, factor } = this.projection;
    return this.axes.map((axis, side) => origin[side] + points[3 * index + axis] * factor[side]);
  }

  /** @param {number} right @param {number} down */
  pan(right, down) {
    this.centre = [this.centre[0] - right / this.scale, this.centre[1] - (down / this.scale) * this.downwards];
  }

  /** @param {number} factor @param {number} x @param {number} y The pixel to zoom around. */
  zoom(factor, x, y) {
    const [right, down] = [x - this.surface.width / 2, y - this.surface.height / 2];
    this.pan(-right, -down);
    this.scale = clamp(this.scale * factor, 1e-12, 1e6);
    this.pan(right, down);
  }

  /** @param {World} world */
  fit(world) {
    const spans = this.axes.map((axis) => spanOf(world, axis));
    const room = [this.surface.width, this.surface.height];
    this.centre = spans.map(([low, high]) => low / 2 + high / 2);
    const scale = Math.min(...spans.map(([low, high], side) => (0.86 * room[side]) / (high - low)));
    this.scale = Number.isFinite(scale) ? clamp(scale, 1e-12, 1e6) : 10;
  }

  /** The index of the entity nearest to a pixel, or -1 if none is near. @param {World} world @param {number} x @param {number} y */
  pick({ points, count }, x, y) {
    const { origin, factor } = this.projection;
    const [across, along] = this.axes;
    let [nearest, least] = [-1, 12 ** 2];
    for (let index = 0; index < count; ++index) {
      const distance =
        (origin[0] + points[3 * index + across] * factor[0] - x) ** 2 +
        (origin[1] + points[3 * index + along] * factor[1] - y) ** 2;
      if (distance <= least) [nearest, least] = [index, distance];
    }
    return nearest;
  }
}

/** The minimum and maximum of one coordinate. @param {World} world @param {number} axis */
export function spanOf({ points }, axis) {
  let [low, high] = [Infinity, -Infinity];
  for (let index = axis; index < points.length; index += 3) {
    if (!(Math.abs(points[index]) < furthest)) continue;
    low = Math.min(low, points[index]);
    high = Math.max(high, points[index]);
  }
  return low <= high ? [low, high] : [0, 0];
}
