import { asker } from './api.js';
import { Camera, spanOf } from './camera.js';
import { colourOfPeer, colourOfType } from './colours.js';
import { byId, clipped, element, oneLine, swatch } from './dom.js';
import { formatCount } from './format.js';
import { paintMap } from './map_painter.js';
import { longestClick, Surface } from './surface.js';

/** @typedef {import('./api.js').World} World */

const legendLength = 9;

/** @param {string[]} names @param {string[]} colours @param {Uint32Array} groupOf */
function showLegend(names, colours, groupOf) {
  const groups = names.map((name, index) => ({ name, colour: colours[index], count: 0 }));
  for (const group of groupOf) ++groups[group].count;
  const present = groups.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
  byId('legend').replaceChildren(
    ...present
      .slice(0, legendLength)
      .map(({ name, colour, count }) =>
        element('li', '', swatch(colour), clipped('', name), element('span', 'dim end', formatCount(count))),
      ),
  );
  if (present.length > legendLength)
    byId('legend').append(element('li', 'dim', `${present.length - legendLength} more`));
}

/** @param {import('./session.js').Session} session @returns {import('./session.js').View} */
export function map(session) {
  const surface = new Surface(byId('map-canvas', HTMLCanvasElement), () => (isCameraAutomatic ? fit() : redraw()));
  const camera = new Camera(surface);
  const viewer = byId('viewer', HTMLSelectElement);
  const { settings } = session;
  const ask = asker('map');
  /** @type {World | null} */
  let world = null;
  /** The camera fits the whole world automatically, until the user moves it. */
  let isCameraAutomatic = true;
  let fittedPlane = '';
  let frame = 0;
  let [shownEntity, listedClients] = ['', ''];

  const indexOfSelected = () => (world && session.entity ? world.ids.indexOf(BigInt(session.entity)) : -1);

  function draw() {
    byId('map-empty').hidden = world?.count !== 0;
    if (!world) {
      surface.begin();
      byId('legend').replaceChildren();
      return;
    }
    const [names, groupOf, colourOf] =
      settings.colouring === 'type'
        ? [world.types, world.typeOf, colourOfType]
        : [world.peers, settings.colouring === 'server' ? world.serverOf : world.writerOf, colourOfPeer];
    const colours = names.map(colourOf);
    paintMap(camera, world, { groupOf, colours, selected: indexOfSelected() });
    showLegend(names, colours, groupOf);
  }

  function redraw() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  }

  function fit() {
    fittedPlane = settings.plane;
    camera.axes = [...(settings.plane || 'xz')].map((letter) => 'xyz'.indexOf(letter));
    if (world) camera.fit(world);
    redraw();
  }

  /** @param {World} shown */
  function keepInSight(shown) {
    const spans = [0, 1, 2].map((axis) => spanOf(shown, axis));
    const [, height, depth] = spans.map(([low, high]) => high - low);
    if (!settings.plane && height + depth > 0) {
      settings.plane = depth === 0 ? 'xy' : 'xz';
      session.onChange();
    }
    const isOutside = [0, 1].some(
      (corner) =>
        !isOnScreen(
          camera.pixelOf(
            spans.map((span) => span[corner]),
            0,
          ),
        ),
    );
    if (isOutside) fit();
  }

  /** @param {number[]} pixel */
  const isOnScreen = ([x, y]) => x >= 0 && x <= surface.width && y >= 0 && y <= surface.height;

  /** @param {World} shown */
  function revealSelected(shown) {
    const index = indexOfSelected();
    if (index < 0 || session.entity === shownEntity) return;
    shownEntity = session.entity;
    const [x, y] = camera.pixelOf(shown.points, index);
    if (Number.isFinite(x + y) && !isOnScreen([x, y])) camera.pan(surface.width / 2 - x, surface.height / 2 - y);
  }

  /** @param {World} shown */
  function listClients({ clients }) {
    // Rebuild the list only on a change, since rebuilding closes an open menu.
    const listing = JSON.stringify([clients, session.client]);
    if (listing === listedClients) return;
    listedClients = listing;
    const choices = [{ number: 0, name: 'whole world' }, ...clients];
    if (!choices.some(({ number }) => number === session.client))
      choices.push({ number: session.client, name: 'not connected now' });
    // A menu collapses runs of ordinary spaces.
    const labelOf = (/** @type {string} */ name) => oneLine(name).replace(/^ | (?= |$)/g, '\u00a0');
    viewer.replaceChildren(
      ...choices.map(({ number, name }) => new Option(labelOf(name), String(number), false, number === session.client)),
    );
  }

  byId('by-server').hidden = session.status.server === 0;
  viewer.oninput = () => session.go({ client: Number(viewer.value) });
  byId('fit').onclick = () => {
    isCameraAutomatic = true;
    fit();
  };
  followPointer(camera, {
    moved() {
      isCameraAutomatic = false;
      redraw();
    },
    clicked(x, y) {
      const index = world ? camera.pick(world, x, y) : -1;
      session.go({ entity: world && index >= 0 ? String(world.ids[index]) : '' });
    },
  });

  return {
    async refresh() {
      world = (await ask({ tick: session.tick, client: session.client })) ?? world;
      if (!world) return;
      if (isCameraAutomatic) keepInSight(world);
      if (fittedPlane !== settings.plane) fit();
      revealSelected(world);
      listClients(world);
      redraw();
    },
    clear() {
      world = null;
      redraw();
    },
  };
}

/** @param {Camera} camera @param {{moved: () => void, clicked: (x: number, y: number) => void}} listener */
function followPointer(camera, { moved, clicked }) {
  const { canvas } = camera.surface;
  let [x, y, travelled] = [0, 0, 0];
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    [x, y, travelled] = [event.offsetX, event.offsetY, 0];
  };
  canvas.onpointermove = ({ pointerId, offsetX, offsetY }) => {
    if (!canvas.hasPointerCapture(pointerId)) return;
    travelled += Math.hypot(offsetX - x, offsetY - y);
    camera.pan(offsetX - x, offsetY - y);
    [x, y] = [offsetX, offsetY];
    if (travelled > longestClick) moved();
  };
  canvas.onclick = (event) => {
    if (travelled <= longestClick) clicked(event.offsetX, event.offsetY);
  };
  canvas.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      camera.zoom(
        2 ** ((-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 100)) / 250),
        event.offsetX,
        event.offsetY,
      );
      moved();
    },
    { passive: false },
  );
}
