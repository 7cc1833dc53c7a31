import { asker } from './api.js';
import { colourOfPeer, theme } from './colours.js';
import { button, byId, clipped, element, fill, swatch } from './dom.js';
import { formatCount, formatRounded, roundStep } from './format.js';
import { TimeChart } from './time_chart.js';

/** @typedef {import('./api.js').Link} Link */

const bottom = 18;
/** The share of the height that the corrections take. */
const barShare = 0.3;

const sumOf = (/** @type {number[]} */ numbers) => numbers.reduce((sum, number) => sum + number, 0);

/**
 * Each client's round trip as a line, and its corrections as bars.
 * @param {import('./session.js').Session} session @returns {import('./session.js').View}
 */
export function links(session) {
  const chart = new TimeChart(byId('links-canvas', HTMLCanvasElement), session);
  const ask = asker('links');
  /** @type {import('./api.js').Links} */
  let data = { firstTick: 0, ticksPerBucket: 1, hasRoundTrips: true, hasCorrections: true, total: 0, series: [] };

  /** The first tick of one of a link's buckets. @param {Link} link @param {number} index */
  const tickOf = ({ firstBucket }, index) => data.firstTick + (firstBucket + index) * data.ticksPerBucket;
  const isInRange = (/** @type {number} */ tick) =>
    tick + data.ticksPerBucket > session.range.first && tick <= session.range.last;

  /** @param {Link[]} series @param {number} floor The y of no delay. */
  function drawRoundTrips(series, floor) {
    const { pen } = chart;
    const inRange = series.flatMap((link) => link.roundTrips.filter((_, index) => isInRange(tickOf(link, index))));
    const highest = inRange.reduce((/** @type {number} */ most, time) => Math.max(most, time ?? 0), 1) * 1.15;
    const yOf = (/** @type {number} */ time) => floor * (1 - time / highest);
    const step = roundStep((highest * 22) / floor);
    for (let time = 0; time < highest; time += step) chart.box('#dbe4ee30', 0, yOf(time), chart.width, 1);
    for (const link of series) {
      const colour = colourOfPeer(link.name);
      pen.beginPath();
      // A measurement stands until the next, or for the rest of its bucket.
      let y = NaN;
      link.roundTrips.forEach((time, index) => {
        if (time !== null) y = yOf(time);
        for (const edge of [index, index + 1]) pen.lineTo(chart.xOf(tickOf(link, edge)), y);
      });
      Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 }).stroke();
    }
    for (let time = step; time < highest; time += step) chart.tag(`${formatRounded(time)} ms`, yOf(time));
  }

  /** @param {Link[]} series @param {number} ceiling The y of the tallest bar. */
  function drawCorrections(series, ceiling) {
    /** How high the bars are stacked, by tick. @type {Map<number, number>} */
    const tops = new Map();
    const bars = series.flatMap((link) =>
      link.corrections.flatMap((count, index) => {
        const tick = tickOf(link, index);
        if (count === 0 || !isInRange(tick)) return [];
        const top = (tops.get(tick) ?? 0) + count;
        tops.set(tick, top);
        return [{ colour: colourOfPeer(link.name), tick, count, top }];
      }),
    );
    const most = Math.max(...tops.values(), 0);
    const floor = chart.height - bottom;
    const unit = (floor - ceiling) / most;
    for (const { colour, tick, count, top } of bars) {
      const width = Math.max(chart.xOf(tick + data.ticksPerBucket) - chart.xOf(tick) - 1, 2);
      chart.box(colour, chart.xOf(tick), floor - top * unit, width, Math.max(count * unit, 1));
    }
    if (most > 0) chart.tag(`${formatCount(most)} ${most === 1 ? 'correction' : 'corrections'}`, ceiling);
    else if (data.hasCorrections) chart.label(theme('dim'), 'no corrections', 5, ceiling + 9);
  }

  /** @param {Link} link */
  function rowOf(link) {
    const { client, name, roundTrips, corrections } = link;
    const measured = roundTrips.filter((time, index) => time !== null && tickOf(link, index) <= session.tick);
    const time = measured.at(-1);
    const row = button(
      'row',
      () => session.go({ client: client === session.client ? 0 : client }),
      swatch(colourOfPeer(name)),
      clipped('', name),
      element('span', 'figure', typeof time === 'number' ? `${time.toFixed(1)} ms` : '–'),
      element('span', 'figure', data.hasCorrections ? formatCount(sumOf(corrections)) : '–'),
    );
    row.ariaCurrent = String(client === session.client);
    return row;
  }

  function noteOf() {
    const lacking = [data.hasRoundTrips ? '' : 'round trips', data.hasCorrections ? '' : 'corrections'].filter(Boolean);
    if (lacking.length > 0) return `Format 1 has no ${lacking.join(' or ')}`;
    return data.total > data.series.length
      ? `The worst ${data.series.length} of ${formatCount(data.total)} clients`
      : '';
  }

  return {
    async refresh() {
      if (byId('links').hidden) return;
      const { client, status } = session;
      data = (await ask({ client }, session.readVersion)) ?? data;
      const drawn = data.series.filter((link) => client === 0 || link.client === client);
      chart.beginRuled();
      const border = (chart.height - bottom) * (1 - barShare);
      drawRoundTrips(drawn, border);
      drawCorrections(drawn, border + 4);
      chart.shade(status.read, status.last);
      chart.drawPlayhead();
      byId('links-options').textContent = noteOf();
      const titles = ['Round trip', 'Corrections'].map((title) => element('span', 'figure', title));
      const rows = [...data.series].sort((a, b) => a.client - b.client).map(rowOf);
      fill(
        byId('links-table'),
        rows.length > 0
          ? [element('div', 'row dim', element('span', 'clip'), ...titles), ...rows]
          : [element('p', 'empty', 'No link has been measured.')],
      );
    },
  };
}
