import { Address } from './address.js';
import { ask, NoAnswer, Refusal } from './api.js';
import { bandwidth } from './bandwidth.js';
import { bindSettings, bindTabs, showSettings } from './controls.js';
import { detail } from './detail.js';
import { entityList } from './entity_list.js';
import { feed } from './feed.js';
import { fieldHistory } from './history.js';
import { hitList } from './hit_list.js';
import { itemView } from './item_view.js';
import { bindKeys } from './keys.js';
import { links } from './links.js';
import { map } from './map.js';
import { enterRoom } from './rooms.js';
import { Session } from './session.js';
import { showStatus } from './status.js';
import { timeline } from './timeline.js';

/** Why the last refresh failed. @type {string[]} */
let failures = [];
let isStale = false;
let isRefreshing = false;

const host = await ask('host');
const session = new Session(await (host.hasRooms ? enterRoom(host.room) : ask('status')), () => {
  isStale = true;
  address.write();
  queueMicrotask(refresh);
});
const address = new Address(session);
const views = [timeline, map, entityList, hitList, detail, fieldHistory, feed, itemView, bandwidth, links].map((make) =>
  make(session),
);
let shownPlace = session.place;

/** Runs one round of requests at a time, all for the same tick. Changes during a round trigger one more round. */
async function refresh() {
  if (isRefreshing) return;
  isRefreshing = true;
  document.body.ariaBusy = 'true';
  while (isStale && !session.stoppage) {
    isStale = false;
    const { place } = session;
    showSettings(session);
    const outcomes = await Promise.allSettled(views.map((view) => view.refresh()));
    const reasons = outcomes.map((outcome) => (outcome.status === 'rejected' ? outcome.reason : null));
    const loss = reasons.find(isLoss);
    if (loss) {
      await stop(loss);
      break;
    }
    failures = reasons.flatMap((reason, index) => {
      if (reason instanceof Refusal) views[index].clear?.();
      return reason ? [`Tick ${place.tick} cannot be shown: ${reason.message}`] : [];
    });
    shownPlace = place;
    document.body.dataset.tick = String(place.tick);
    showStatus(session, failures);
    if (isStale) await new Promise(requestAnimationFrame);
  }
  document.body.ariaBusy = 'false';
  isRefreshing = false;
}

/** Whether the inspector has stopped, or has left this room. @param {unknown} reason */
function isLoss(reason) {
  return reason instanceof NoAnswer || (reason instanceof Refusal && reason.status === 410);
}

/** @param {Error} reason */
async function stop(reason) {
  session.stop(`${reason.message}. What you see is the last that it sent.`, shownPlace);
  address.write();
  showSettings(session);
  showStatus(session, []);
  // The timeline draws before it asks, so it may show a tick that never came.
  await Promise.allSettled([views[0].refresh()]);
}

async function watchStatus() {
  try {
    const status = await ask('status');
    if (session.stoppage) {
      session.stoppage = '';
      session.onChange();
    }
    session.hear(status);
  } catch (reason) {
    if (!session.stoppage) await stop(/** @type {Error} */ (reason));
  }
  const { growing, read, last } = session.status;
  const isChanging = !session.stoppage && !document.hidden && (growing || read < last);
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
bindSettings(session);
bindKeys(session);
address.start();
window.onpageshow = session.onChange;
keepTime(performance.now());
await watchStatus();
