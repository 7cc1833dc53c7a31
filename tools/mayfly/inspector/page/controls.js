import { byId } from './dom.js';

/** @typedef {import('./session.js').Session} Session */

/** @param {Session} session */
export function bindTabs(session) {
  const tabs = ['feed', 'bandwidth'];
  for (const chosen of tabs) {
    byId(`show-${chosen}`).onclick = () => {
      for (const tab of tabs) {
        byId(`show-${tab}`).ariaPressed = String(tab === chosen);
        byId(tab).hidden = byId(`${tab}-options`).hidden = tab !== chosen;
      }
      session.onChange();
    };
  }
}

/** @param {Session} session */
export function bindKeys(session) {
  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const actions = {
    ' ': () => session.togglePlay(),
    ArrowLeft: (event) => session.step(-1, event.shiftKey),
    ArrowRight: (event) => session.step(1, event.shiftKey),
    Home: () => session.seek(session.status.first),
    End: () => session.goToEnd(),
    Escape: () => session.set({ entity: '', field: null }),
    '[': () => session.field && byId('previous-change').click(),
    ']': () => session.field && byId('next-change').click(),
    '/': () => byId('search').focus(),
    f: () => byId('fit').click(),
  };
  // After a mouse click, a menu or an input would keep the focus and take the arrow keys.
  let isMouseInUse = false;
  window.onpointerdown = () => (isMouseInUse = true);
  window.onchange = ({ target }) => {
    if (isMouseInUse && target instanceof HTMLSelectElement) target.blur();
  };
  window.onkeydown = (event) => {
    const { target, key } = event;
    if (key === 'Tab') isMouseInUse = false;
    if (target instanceof HTMLInputElement && target.type !== 'checkbox') {
      if (key === 'Enter' || key === 'Escape') target.blur();
      return;
    }
    const isTargets = target instanceof HTMLSelectElement || (key === ' ' && !isMouseInUse && target !== document.body);
    if (isTargets || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[event.key](event);
  };
}
