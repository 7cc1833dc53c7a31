import { asker } from './api.js';
import { colourAssigner, theme } from './colours.js';
import { byId } from './dom.js';
import { Poller } from './poller.js';
import { TimeChart } from './time_chart.js';

/** @typedef {import('./api.js').History} History */

const top = 8;
const bottom = 22;

/** Integers stay exact, since a number would round away the changes of a large one. @param {string} digits */
const exactOf = (digits) => (/^-?\d+$/.test(digits) ? BigInt(digits) : Number(digits));

/** Half of `a - b`, which cannot overflow. @param {string} a @param {string} b */
function halfDifference(a, b) {
  const [first, second] = [exactOf(a), exactOf(b)];
  if (typeof first === 'bigint' && typeof second === 'bigint') return Number(first - second) / 2;
  return Number(first) / 2 - Number(second) / 2;
}

/** @param {TimeChart} chart @param {History} history */
function drawNumbers(chart, { points, to }) {
  const values = points.flatMap((point) => [point.low, point.high]).filter((digits) => digits !== null);
  const low = values.reduce((least, digits) => (exactOf(digits) < exactOf(least) ? digits : least));
  const high = values.reduce((most, digits) => (exactOf(digits) > exactOf(most) ? digits : most));
  const span = halfDifference(high, low);
  const yOf = (/** @type {string} */ digits) =>
    top + (span === 0 ? 0.5 : halfDifference(high, digits) / span) * (chart.height - top - bottom);
  const { pen } = chart;
  pen.beginPath();
  points.forEach((point, index) => {
    const x = chart.xOf(point.tick);
    if (point.low !== null && (points[index - 1]?.number ?? null) === null) pen.moveTo(x, yOf(point.low));
    for (const digits of [point.low, point.high, point.number]) if (digits !== null) pen.lineTo(x, yOf(digits));
    if (point.number !== null) pen.lineTo(chart.xOf(points[index + 1]?.tick ?? to), yOf(point.number));
  });
  Object.assign(pen, { strokeStyle: theme('accent'), lineWidth: 1.5, lineJoin: 'round' }).stroke();
  for (const { tick, removed } of points) {
    if (removed?.number) chart.box(theme('bad'), chart.xOf(tick) - 2.5, yOf(removed.number) - 2.5, 5, 5);
  }
  return low === high ? low : `${low} to ${high}`;
}

/** Draws a band for each value. @param {TimeChart} chart @param {History} history */
function drawTexts(chart, { points, to }) {
  const colourOf = colourAssigner();
  const middle = (chart.height - bottom + top) / 2;
  points.forEach(({ tick, text, hash }, index) => {
    if (!text) return;
    const [left, right] = [chart.xOf(tick), chart.xOf(points[index + 1]?.tick ?? to)];
    chart.box(colourOf(hash), left, middle - 16, Math.max(right - left - 1, 1), 32);
    if (chart.pen.measureText(text).width < right - left - 8) chart.label(theme('ground'), text, left + 4, middle);
  });
  for (const { tick, removed } of points) {
    if (removed) chart.box(colourOf(removed.hash), chart.xOf(tick), middle - 22, 3, 44);
  }
  return '';
}

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function fieldHistory(session) {
  const chart = new TimeChart(byId('history-canvas', HTMLCanvasElement), session);
  const ask = asker('history');
  const poller = new Poller(session.onChange);
  /** Kept, since the canvas may change its size and need drawing again. @type {History | null} */
  let shown = null;
  byId('close-history').onclick = () => session.set({ field: null });

  /** @param {string} id @param {number | null} tick */
  function offerJump(id, tick) {
    const jump = byId(id, HTMLButtonElement);
    jump.disabled = tick === null;
    jump.onclick = () => session.go({ tick: tick ?? session.tick });
  }

  /** @param {History} history */
  function show(history) {
    const { first, last } = session.status;
    const { from, to, previous, next, complete, points } = history;
    chart.beginRuled();
    const isNumeric =
      points.some((point) => point.low !== null) &&
      points.every(({ low, text }) => low !== null || !text || /^"(NaN|-?Infinity)"$/.test(text));
    byId('history-range').textContent = (isNumeric ? drawNumbers : drawTexts)(chart, history);
    const removals = points.filter((point) => point.removed);
    const removal = removals.find((point) => point.tick >= session.tick) ?? removals.at(-1);
    byId('history-removal').hidden = !removal;
    byId('history-removal').textContent = `Removed with ${removal?.removed?.text}`;
    chart.shade(first, from);
    chart.shade(to, last);
    chart.drawPlayhead();
    offerJump('previous-change', previous);
    offerJump('next-change', next);
    const isReading = !complete && (from > first || !session.status.growing);
    byId('history-note').textContent = isReading
      ? `Reading: ${Math.floor((100 * (to - from)) / Math.max(last - first, 1))}%`
      : `Previous change: ${previous ?? 'none'} · next: ${next ?? 'none'}`;
  }

  return {
    async refresh() {
      const { field, entity, tick, client } = session;
      byId('history').hidden = !field || !entity;
      if (!field || !entity) return;
      const { component, path, label } = field;
      byId('history-name').textContent = `${component.split('.').at(-1)} ${label}`;
      const parameters = { entity, component, path: JSON.stringify(path), tick, client, ...chart.request };
      shown = (await ask(parameters, poller.count)) ?? shown;
      if (!shown) return;
      show(shown);
      poller.note(shown.complete);
    },
  };
}
