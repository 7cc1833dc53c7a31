// The status line and the scores, which are HTML over the canvas.
import { Authoritative, Disconnected, Without, type Client, type System, type World } from '@mayfly/client';
import { Health, Match_Phase, Player, Steering } from './generated/arena.mayfly.js';
import { colorOf } from './looks.js';
import { phaseOf } from './rules.js';

const mostListed = 12;

export class Hud implements System {
  readonly runsInEngineLoop = true;
  readonly #status = document.querySelector('#status')!;
  readonly #scores = document.querySelector<HTMLTableElement>('#scores')!;
  #ending = '';
  #shownScores = '';

  constructor(readonly client: Client) {}

  update(world: World): void {
    this.#ending = world.find(world.connection, Disconnected)?.message ?? this.#ending;
    const status = this.#describe(world);
    if (this.#status.textContent !== status) this.#status.textContent = status;
    this.#showScores(world);
  }

  #describe(world: World): string {
    const { state, synchronized } = this.client;
    if (state === 'Disconnected') return `Disconnected: ${this.#ending}`;
    if (state === 'Reconnecting') return state;
    if (!synchronized) return 'Connecting';
    if (phaseOf(world) === Match_Phase.WAITING) return 'Waiting for players';
    if (phaseOf(world) !== Match_Phase.PLAYING) return 'The match is over';
    return world.query(Authoritative(Steering), Without(Health)).count() === 0 ? '' : 'You are down';
  }

  #showScores(world: World): void {
    const rows = [...world.query(Player)]
      .map(([entity, { name, takedowns }]) => ({ name, takedowns, color: colorOf(world, entity) }))
      .sort((a, b) => b.takedowns - a.takedowns || a.name.localeCompare(b.name))
      .slice(0, mostListed);
    if (JSON.stringify(rows) === this.#shownScores) return;
    this.#shownScores = JSON.stringify(rows);
    this.#scores.replaceChildren();
    for (const { name, takedowns, color } of rows) {
      const row = this.#scores.insertRow();
      Object.assign(row.insertCell(), { textContent: name }).style.color = color;
      row.insertCell().textContent = String(takedowns);
    }
  }
}
