import { asker } from './api.js';
import { colourAssigner, colourOfPeer } from './colours.js';
import { button, byId, clipped, element, fill, swatch } from './dom.js';
import { formatBytes, roundStep } from './format.js';
import { TimeChart } from './time_chart.js';

/** @typedef {{name: string, colour: string, rates: number[], total: number}} Layer */

const bottom = 18;

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function bandwidth(session) {
  const chart = new TimeChart(byId('bandwidth-canvas', HTMLCanvasElement), session);
  const grouping = byId('grouping', HTMLSelectElement);
  const direction = byId('direction', HTMLSelectElement);
  const colourOfComponent = colourAssigner();
  const ask = asker('bandwidth');
  /** @type {import('./api.js').Bandwidth} */
  let data = { firstTick: 0, ticksPerBucket: 1, series: [] };
  /** The name of the one series that is drawn. @type {string | null} */
  let isolated = null;

  direction.onchange = grouping.onchange = () => {
    isolated = null;
    session.onChange();
  };

  const bucketOf = (/** @type {number} */ tick) => Math.floor((tick - data.firstTick) / data.ticksPerBucket);
  const startOf = (/** @type {number} */ bucket) => data.firstTick + bucket * data.ticksPerBucket;

  /** @param {import('./api.js').Series} series @returns {Layer} */
  function layerOf({ name, firstBucket, sent, received }) {
    const { read, ticksPerSecond } = session.status;
    const bytes = direction.value === 'sent' ? sent : received;
    const rates = new Array(firstBucket)
      .fill(0)
      .concat(bytes)
      .map(
        (count, bucket) =>
          (count * ticksPerSecond) / Math.max(Math.min(data.ticksPerBucket, read + 1 - startOf(bucket)), 1),
      );
    const colour = (grouping.value === 'client' ? colourOfPeer : colourOfComponent)(name);
    return { name, colour, rates, total: bytes.reduce((sum, count) => sum + count, 0) };
  }

  /** @param {Layer[]} layers */
  function drawStack(layers) {
    const pen = chart.beginRuled();
    const firstBucket = Math.max(bucketOf(session.range.first), 0);
    const lastBucket = Math.min(bucketOf(session.range.last), Math.max(...layers.map(({ rates }) => rates.length - 1)));
    const tops = new Array(Math.max(lastBucket - firstBucket + 1, 0))
      .fill(0)
      .map((_, index) => layers.reduce((sum, { rates }) => sum + (rates[firstBucket + index] ?? 0), 0));
    const step = roundStep(Math.max(...tops, 4) / 4);
    const highest = Math.max(...tops, 1) * 1.12;
    const yOf = (/** @type {number} */ rate) => (chart.height - bottom) * (1 - rate / highest);
    const xOf = (/** @type {number} */ index) => chart.xOf(Math.min(startOf(firstBucket + index), session.status.last));
    // Draw from the top layer down, so that each layer covers the lower part of the previous one.
    for (const { colour, rates } of [...layers].reverse()) {
      pen.beginPath();
      pen.moveTo(xOf(0), yOf(0));
      tops.forEach((rate, index) => {
        pen.lineTo(xOf(index), yOf(rate));
        pen.lineTo(xOf(index + 1), yOf(rate));
        tops[index] -= rates[firstBucket + index] ?? 0;
      });
      pen.lineTo(xOf(tops.length), yOf(0));
      Object.assign(pen, { fillStyle: colour }).fill();
    }
    for (let rate = step; rate < highest; rate += step) {
      chart.box('#dbe4ee30', 0, yOf(rate), chart.width, 1);
      chart.tag(`${formatBytes(rate)}/s`, yOf(rate));
    }
    chart.shade(session.status.read, session.status.last);
    chart.drawPlayhead();
  }

  /** @param {Layer} layer */
  function rowOf({ name, colour, rates, total }) {
    const isolate = () => {
      isolated = isolated === name ? null : name;
      session.onChange();
    };
    const row = button(
      'row',
      isolate,
      swatch(colour),
      clipped('', name),
      element('span', 'figure', `${formatBytes(rates[bucketOf(session.tick)] ?? 0)}/s`),
      element('span', 'figure dim', formatBytes(total)),
    );
    row.ariaCurrent = String(name === isolated);
    return row;
  }

  return {
    async refresh() {
      if (byId('bandwidth').hidden) return;
      data = (await ask({ by: grouping.value }, session.readVersion)) ?? data;
      const layers = data.series
        .map(layerOf)
        .filter(({ total }) => total > 0)
        .sort((a, b) => b.total - a.total);
      drawStack(layers.filter(({ name }) => isolated === null || name === isolated));
      const heading = element(
        'div',
        'row dim',
        element('span', 'clip'),
        element('span', 'figure', 'Now'),
        element('span', 'figure', 'In all'),
      );
      fill(
        byId('bandwidth-table'),
        layers.length > 0 ? [heading, ...layers.map(rowOf)] : [element('p', 'empty', 'No bytes went this way.')],
      );
    },
  };
}
