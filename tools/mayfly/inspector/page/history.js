import { asker } from './api.js';
import { colourAssigner, theme } from './colours.js';
import { byId } from './dom.js';
import { formatRounded } from './format.js';
import { TimeChart } from './time_chart.js';

/** @typedef {import('./api.js').History} History */

const pollMilliseconds = 150;
const top = 20;
const bottom = 22;

/** @param {TimeChart} chart @param {History} history */
function drawNumbers(chart, { points, to }) {
  const low = Math.min(...points.map((point) => point.low ?? Infinity));
  const high = Math.max(...points.map((point) => point.high ?? -Infinity));
  const shareOf = (/** @type {number} */ value) => (high === low ? 0.5 : (high / 2 - value / 2) / (high / 2 - low / 2));
  const yOf = (/** @type {number} */ value) => top + shareOf(value) * (chart.height - top - bottom);
  const { pen } = chart;
  pen.beginPath();
  points.forEach((point, index) => {
    const x = chart.xOf(point.tick);
    if (point.low !== null && (points[index - 1]?.number ?? null) === null) pen.moveTo(x, yOf(point.low));
    for (const value of [point.low, point.high, point.number]) if (value !== null) pen.lineTo(x, yOf(value));
    if (point.number !== null) pen.lineTo(chart.xOf(points[index + 1]?.tick ?? to), yOf(point.number));
  });
  Object.assign(pen, { strokeStyle: theme('accent'), lineWidth: 1.5, lineJoin: 'round' }).stroke();
  chart.label(
    theme('text'),
    low === high ? formatRounded(low) : `${formatRounded(low)} to ${formatRounded(high)}`,
    10,
    10,
  );
}

/** Draws a band for each value. @param {TimeChart} chart @param {History} history */
function drawTexts(chart, { points, to }) {
  const colourOf = colourAssigner();
  points.forEach(({ tick, text, hash }, index) => {
    if (!text) return;
    const [left, right] = [chart.xOf(tick), chart.xOf(points[index + 1]?.tick ?? to)];
    const middle = (chart.height - bottom + top) / 2;
    chart.box(colourOf(hash), left, middle - 16, Math.max(right - left - 1, 1), 32);
    if (chart.pen.measureText(text).width < right - left - 8) chart.label(theme('ground'), text, left + 4, middle);
  });
}

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function fieldHistory(session) {
  const chart = new TimeChart(byId('history-canvas', HTMLCanvasElement), session);
  const ask = asker('history');
  let polls = 0;
  let timer = 0;
  byId('close-history').onclick = () => session.set({ field: null });

  /** @param {string} id @param {number | null} tick */
  function offerJump(id, tick) {
    const jump = byId(id, HTMLButtonElement);
    jump.disabled = tick === null;
    jump.onclick = () => session.seek(tick ?? session.tick);
  }

  /** @param {History} history */
  function show(history) {
    const { first, last } = session.status;
    const { from, to, previous, next, complete, points } = history;
    chart.beginRuled();
    const isNumeric =
      points.some((point) => point.low !== null) &&
      points.every(({ low, text }) => low !== null || !text || /^"(NaN|-?Infinity)"$/.test(text));
    (isNumeric ? drawNumbers : drawTexts)(chart, history);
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
      const { field, entity, tick } = session;
      byId('history').hidden = !field || !entity;
      if (!field || !entity) return;
      const { component, path, label } = field;
      byId('history-name').textContent = `${component.split('.').at(-1)} ${label}`;
      const history = await ask({ entity, component, path: JSON.stringify(path), tick, ...chart.request }, polls);
      if (!history) return;
      show(history);
      clearTimeout(timer);
      if (history.complete) return;
      timer = window.setTimeout(() => {
        ++polls;
        session.onChange();
      }, pollMilliseconds);
    },
  };
}
