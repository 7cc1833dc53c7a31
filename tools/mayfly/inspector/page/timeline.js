import { asker } from './api.js';
import { theme } from './colours.js';
import { byId, clipped, element, swatch } from './dom.js';
import { formatTime } from './format.js';
import { TimeChart } from './time_chart.js';

const lanes = [
  { key: 'connections', title: 'Connections', colour: theme('good') },
  { key: 'failures', title: 'Failures', colour: theme('bad') },
  { key: 'authority', title: 'Authority', colour: theme('changed') },
  { key: 'marks', title: 'Marks', colour: theme('accent') },
];
const laneHeight = 13;
const topMargin = 4;

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function timeline(session) {
  /** @type {import('./api.js').Markers} */
  let markers = {};
  const ask = asker('markers');
  const chart = new TimeChart(byId('timeline-canvas', HTMLCanvasElement), session, (event) => markerAt(event)?.tick);
  const tickBox = byId('tick', HTMLInputElement);

  /** @param {MouseEvent} event @returns {{tick: number, count: number, title: string} | undefined} */
  function markerAt({ offsetX, offsetY }) {
    const lane = lanes[Math.floor((offsetY - topMargin) / laneHeight)];
    const distance = (/** @type {{tick: number}} */ { tick }) => Math.abs(chart.xOf(tick) - offsetX);
    const near = (markers[lane?.key] ?? [])
      .filter((each) => distance(each) <= 5)
      .sort((a, b) => distance(a) - distance(b));
    return near.length > 0 ? { ...near[0], title: lane.title } : undefined;
  }

  /** @param {number} direction @returns {(event: MouseEvent) => void} */
  const step = (direction) => (event) => session.step(direction, event.shiftKey);
  byId('step-back').onclick = step(-1);
  byId('step-on').onclick = step(1);
  byId('play').onclick = () => session.togglePlay();
  byId('follow').onclick = () => session.goToEnd();
  tickBox.onchange = () => {
    session.go({ tick: Number.isNaN(tickBox.valueAsNumber) ? session.tick : tickBox.valueAsNumber });
    tickBox.value = String(session.tick);
  };
  chart.canvas.onmousemove = (event) => {
    const marker = markerAt(event);
    chart.canvas.title = marker ? `${marker.title}: ${marker.count}, from tick ${marker.tick}` : '';
  };
  byId('lanes').append(...lanes.map(({ title, colour }) => element('span', '', swatch(colour), clipped('', title))));

  function draw() {
    const { tick, status, motion } = session;
    const timeOf = (/** @type {number} */ at) => formatTime((at - status.first) / status.ticksPerSecond);
    byId('play').textContent = motion === 'paused' ? 'Play' : 'Pause';
    Object.assign(byId('follow'), { hidden: !status.growing, ariaPressed: String(motion === 'following') });
    byId('clock').textContent = `of ${status.last} · ${timeOf(tick)} / ${timeOf(status.last)}`;
    // Do not overwrite a number that the user is typing.
    if (document.activeElement !== tickBox) tickBox.value = String(tick);

    chart.beginRuled();
    lanes.forEach(({ key, colour }, lane) => {
      for (const each of markers[key] ?? [])
        chart.box(colour, chart.xOf(each.tick) - 1.5, topMargin + lane * laneHeight, 3, laneHeight - 3);
    });
    chart.shade(status.read, status.last);
    chart.drawPlayhead();
  }

  return {
    async refresh() {
      draw();
      const found = await ask(chart.request, session.status.read);
      if (!found) return;
      markers = found;
      draw();
    },
  };
}
