import { byId } from './dom.js';

/** What these keys type on a US keyboard. @type {Record<string, string>} */
const latinKeys = { KeyF: 'f', BracketLeft: '[', BracketRight: ']', Slash: '/' };

/** A key that types a letter of another alphabet goes by its position. @param {KeyboardEvent} event */
function nameOf({ key, code }) {
  return (/^[ -~]+$/.test(key) && key !== 'Dead' ? key : (latinKeys[code] ?? key)).toLowerCase();
}

/** @param {import('./session.js').Session} session */
export function bindKeys(session) {
  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const actions = {
    ' ': () => session.togglePlay(),
    arrowleft: (event) => session.step(-1, event.shiftKey),
    arrowright: (event) => session.step(1, event.shiftKey),
    home: () => session.go({ tick: session.status.first }),
    end: () => session.goToEnd(),
    escape: () => session.go(session.item ? { item: '' } : { entity: '' }),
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
    if (byId('rooms', HTMLDialogElement).open) return;
    if (target instanceof HTMLInputElement && target.type !== 'checkbox') {
      if (key === 'Enter' || key === 'Escape') target.blur();
      return;
    }
    const isTargets = target instanceof HTMLSelectElement || (key === ' ' && !isMouseInUse && target !== document.body);
    // Many layouts type the brackets with AltGr, which some systems report as Ctrl and Alt.
    const isBrowsers = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState('AltGraph'));
    const name = nameOf(event);
    if (isTargets || isBrowsers || !Object.hasOwn(actions, name)) return;
    event.preventDefault();
    actions[name](event);
  };
}
