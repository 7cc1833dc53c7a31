// The picker for a host's rooms. Each room is a page of its own, whose address has `?room=NAME`.
import { ask, Refusal } from './api.js';
import { button, byId, clipped, element, oneLine } from './dom.js';
import { formatCount } from './format.js';
import { LongList } from './long_list.js';

const pollMilliseconds = 250;

const pause = (/** @type {number} */ milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** @param {unknown} reason */
function showFailure(reason) {
  Object.assign(byId('room-failure'), { hidden: !reason, textContent: reason instanceof Error ? reason.message : '' });
}

/** @param {string} room */
function choose(room) {
  ask('open', { room, anew: 1 }).then(() => location.assign(`?${new URLSearchParams({ room })}`), showFailure);
}

/** Returns a function that shows the picker. @param {string} current */
function makePicker(current) {
  const dialog = byId('rooms', HTMLDialogElement);
  const search = byId('room-search', HTMLInputElement);
  const list = new LongList(byId('room-list'), refresh);
  let latest = 0;
  let timer = 0;

  /** @param {import('./api.js').Room} room */
  function rowOf({ name, type, properties, seats, taken }) {
    const row = button(
      'row',
      () => choose(name),
      clipped('name', name),
      clipped('pill', type),
      clipped('dim', properties),
      element('span', 'end', `${formatCount(taken)} of ${formatCount(seats)} seats`),
    );
    row.ariaCurrent = String(name === current);
    return row;
  }

  async function refresh() {
    if (!dialog.open) return;
    const request = ++latest;
    const found = await ask('rooms', { search: search.value, ...list.window }).catch(showFailure);
    if (request !== latest) return;
    clearTimeout(timer);
    timer = window.setTimeout(refresh, pollMilliseconds);
    if (!found) return;
    const { isListed, error, total, rows } = found;
    list.show(total, rows.map(rowOf), error ?? (isListed ? 'No public room matches.' : 'Asking the host…'));
    const count = `${formatCount(total)} public ${total === 1 ? 'room' : 'rooms'}`;
    byId('room-count').textContent = `${count}. To open a private room, type its name and press Enter.`;
  }

  search.oninput = refresh;
  search.onkeydown = ({ key }) => {
    if (key === 'Enter' && search.value) choose(search.value);
  };
  byId('close-rooms').onclick = () => dialog.close();
  // The browser may keep the page as it was left, for Back.
  window.addEventListener('pageshow', ({ persisted }) => {
    if (persisted && document.body.dataset.tick) dialog.close();
  });
  return () => {
    dialog.showModal();
    search.focus();
    refresh();
  };
}

/**
 * Returns the room's first status. If there is no such room, it shows the picker and never returns.
 * @param {string} room
 * @returns {Promise<import('./api.js').Status>}
 */
export async function enterRoom(room) {
  const showPicker = makePicker(room);
  const label = room ? `Room: ${oneLine(room)}` : 'Choose a room';
  Object.assign(byId('choose-room'), { hidden: false, textContent: label, onclick: showPicker });
  try {
    if (room) return await connect();
  } catch (reason) {
    showFailure(reason);
  }
  showPicker();
  return new Promise(() => {});
}

async function connect() {
  await ask('open');
  for (;;) {
    try {
      return await ask('status');
    } catch (reason) {
      if (!(reason instanceof Refusal) || reason.status !== 503) throw reason;
      byId('condition').textContent = reason.message;
      await pause(40);
    }
  }
}
