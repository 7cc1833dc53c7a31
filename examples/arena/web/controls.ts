import type { Init } from '@mayfly/client';
import type { SceneAdapter } from '@mayfly/client/excalibur';
import { Keys, PointerButton, type Engine } from 'excalibur';
import type { Input } from './generated/arena.mayfly.js';

/** Returns a function that gives the player's next input. A tap between two inputs counts for the second. */
export function listenToControls(engine: Engine, adapter: SceneAdapter): () => Init<Input> {
  const { keyboard, pointers } = engine.input;
  const tapped = new Set<Keys | PointerButton>();
  const buttons = new Set<PointerButton>();
  keyboard.on('press', ({ key }) => tapped.add(key));
  pointers.on('down', ({ button }) => [tapped, buttons].forEach((set) => set.add(button)));
  pointers.on('up', ({ button }) => buttons.delete(button));
  // The release of a button goes to another window.
  window.addEventListener('blur', () => buttons.clear());

  const isDown = (...keys: Keys[]): boolean => keys.some((key) => keyboard.isHeld(key) || tapped.has(key));
  const axis = (less: boolean, more: boolean): number => Number(more) - Number(less);
  return () => {
    const input = {
      run: {
        x: axis(isDown(Keys.A, Keys.Left), isDown(Keys.D, Keys.Right)),
        z: axis(isDown(Keys.W, Keys.Up), isDown(Keys.S, Keys.Down)),
      },
      target: adapter.toPosition(engine.screen.screenToWorldCoordinates(pointers.primary.lastScreenPos)),
      fire: tapped.has(PointerButton.Left) || buttons.has(PointerButton.Left) || isDown(Keys.Space),
      launch: tapped.has(PointerButton.Right) || isDown(Keys.Q),
      board: tapped.has(Keys.E),
    };
    tapped.clear();
    return input;
  };
}
