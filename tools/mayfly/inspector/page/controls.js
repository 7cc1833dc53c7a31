import { byId } from './dom.js';

/** @typedef {import('./session.js').Session} Session */

/** Each is also the id of its control. */
const settingNames = /** @type {const} */ (['colouring', 'plane', 'speed', 'search']);

/** @param {string} name */
const controlOf = (name) => /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(name));

/** @param {Session} session */
export function bindTabs(session) {
  const tabs = ['feed', 'bandwidth', 'links'];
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
export function bindSettings(session) {
  for (const name of settingNames) {
    controlOf(name).addEventListener('input', () => {
      session.settings[name] = controlOf(name).value;
      session.onChange();
    });
  }
}

/** Makes the controls show what is in force, and disables them while nothing else can be shown. @param {Session} session */
export function showSettings({ settings, client, stoppage }) {
  for (const [name, value] of Object.entries({ ...settings, plane: settings.plane || 'xz', viewer: String(client) })) {
    if (controlOf(name).value !== value) controlOf(name).value = value;
  }
  if (document.body.classList.contains('stopped') === Boolean(stoppage)) return;
  document.body.classList.toggle('stopped');
  for (const control of document.querySelectorAll(
    ':is(header, .bar) :is(button, input, select):not(#fit, #choose-room, dialog *)',
  ))
    control.toggleAttribute('disabled', Boolean(stoppage));
}
