import { readAddress, writeAddress } from './address.js';
import { ask, Refusal } from './api.js';
import { bandwidth } from './bandwidth.js';
import { bindKeys, bindTabs } from './controls.js';
import { detail } from './detail.js';
import { byId, element } from './dom.js';
import { entityList } from './entity_list.js';
import { feed } from './feed.js';
import { fieldHistory } from './history.js';
import { map } from './map.js';
import { Session } from './session.js';
import { timeline } from './timeline.js';

const stopped = 'mayfly inspect has stopped. What you see is the last that it sent.';

/** Why the last refresh failed. @type {string[]} */
let failures = [];
let isStale = false;
let isRefreshing = false;

const session = new Session(await ask('status'), () => {
  isStale = true;
  writeAddress(session);
  queueMicrotask(refresh);
});
const views = [timeline, map, entityList, detail, fieldHistory, feed, bandwidth].map((make) => make(session));

/** Runs one round of requests at a time, all for the same tick. Changes during a round trigger one more round. */
async function refresh() {
  if (isRefreshing) return;
  isRefreshing = true;
  document.body.ariaBusy = 'true';
  while (isStale) {
    isStale = false;
    const { tick } = session;
    const outcomes = await Promise.allSettled(views.map((view) => view.refresh()));
    failures = outcomes.flatMap((outcome, index) => {
      if (outcome.status === 'fulfilled') return [];
      if (outcome.reason instanceof Refusal) views[index].clear?.();
      return [`Tick ${tick} cannot be shown: ${outcome.reason.message}`];
    });
    document.body.dataset.tick = String(tick);
    showStatus();
    if (isStale) await new Promise(requestAnimationFrame);
  }
  document.body.ariaBusy = 'false';
  isRefreshing = false;
}

function showStatus() {
  const { source, recorder, build, growing, stalled, notices, ticksPerSecond } = session.status;
  const isLive = growing && !session.isDisconnected;
  document.title = `${source} · Mayfly`;
  byId('source').textContent = source;
  Object.assign(byId('condition'), {
    textContent: isLive ? (stalled ? 'waiting for the server' : 'live') : `a ${recorder}'s capture`,
    className: `pill ${isLive && !stalled ? 'good' : ''}`,
  });
  byId('about').textContent = [build, `${Number(ticksPerSecond.toFixed(2))} ticks a second`]
    .filter(Boolean)
    .join(' · ');
  const texts = [...new Set([...notices, ...(session.isDisconnected ? [stopped] : failures)])];
  // Skip unchanged notices, or a screen reader would announce them again.
  if (texts.join('') !== byId('notices').textContent)
    byId('notices').replaceChildren(...texts.map((text) => element('p', '', text)));
}

async function watchStatus() {
  try {
    const status = await ask('status');
    if (session.isDisconnected) session.onChange();
    session.isDisconnected = false;
    session.hear(status);
  } catch {
    session.isDisconnected = true;
    if (session.motion !== 'paused') session.set({ motion: 'paused' });
    showStatus();
  }
  const { growing, read, last } = session.status;
  const isChanging = !session.isDisconnected && !document.hidden && (growing || read < last);
  setTimeout(watchStatus, !isChanging ? 500 : session.motion === 'following' ? 40 : 200);
}

/** @param {number} before */
function keepTime(before) {
  requestAnimationFrame((now) => {
    // Cap the step, so that a hidden tab resumes where it stopped.
    session.advance(Math.min(Math.max(now - before, 0) / 1000, 0.5));
    keepTime(now);
  });
}

bindTabs(session);
bindKeys(session);
readAddress(session);
window.onhashchange = () => readAddress(session);
keepTime(performance.now());
await watchStatus();
