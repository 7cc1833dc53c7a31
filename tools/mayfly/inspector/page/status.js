import { byId, element, oneLine } from './dom.js';

/** Fills the header and the notices. @param {import('./session.js').Session} session @param {string[]} failures */
export function showStatus({ status, stoppage, client }, failures) {
  const { source, room, recorder, build, growing, stalled, notices, viewNotice, ticksPerSecond } = status;
  const isLive = growing && !stoppage;
  document.title = [room, source, 'Mayfly'].filter(Boolean).join(' · ');
  byId('source').textContent = source;
  Object.assign(byId('condition'), {
    textContent: isLive ? (stalled ? 'waiting for the server' : 'live') : `a ${recorder}'s capture`,
    className: `pill ${isLive && !stalled ? 'good' : ''}`,
  });
  const rate = `${Number(ticksPerSecond.toFixed(2))} ticks a second`;
  const roomName = room && byId('choose-room').hidden && `room ${room}`;
  byId('about').textContent = oneLine([roomName, build, rate].filter(Boolean).join(' · '));
  const texts = [...new Set([...notices, client ? viewNotice : '', stoppage, ...failures])].filter(Boolean);
  // Skip unchanged notices, or a screen reader would announce them again.
  if (texts.join('') !== byId('notices').textContent)
    byId('notices').replaceChildren(...texts.map((text) => element('p', '', text)));
}
