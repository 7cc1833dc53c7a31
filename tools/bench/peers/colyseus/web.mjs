// Runs one scenario for Colyseus's client and Mayfly's TypeScript client, side by side in this process, each on a
// WebSocket to its own real server. Then replays what each received. Prints one line of JSON.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { joinColyseus, replayColyseus, verifyColyseus } from './web_colyseus.mjs';
import { joinMayfly, replayMayfly, verifyMayfly } from './web_mayfly.mjs';
import { reply, start, startMayflyServer } from './web_servers.mjs';
import { DECODING_CLIENTS, MEASURED_TICKS, SCENARIOS, WARMUP_TICKS } from './workload.mjs';

const REPLAYS = 3;
const flag = { type: 'boolean', default: false };
const options = { exact: flag, lists: flag, callbacks: flag };
const { positionals, values: flags } = parseArgs({ allowPositionals: true, options });
const [programs, name] = positionals;
if (!Object.hasOwn(SCENARIOS, name) || !globalThis.gc) {
  console.error(
    `usage: node --expose-gc web.mjs BIN_FOLDER <${Object.keys(SCENARIOS).join('|')}> [--exact] [--lists] [--callbacks]`,
  );
  process.exit(1);
}
const scenario = { ...SCENARIOS[name], clients: DECODING_CLIENTS };
const ticks = MEASURED_TICKS;
const precision = flags.exact ? 0 : 0.01;
setTimeout(() => assert.fail('no result after 300 s'), 300_000);

const url = await startMayflyServer(programs, scenario, precision);
const mover = start('web_mover.mjs', { scenario, ticks, url });
await reply(mover);
const colyseusServer = start('server.mjs', { scenario, ticks, quantised: !flags.exact });
const address = await reply(colyseusServer);
const live = { mayfly: [], colyseus: [] };
for (let index = 0; index < scenario.clients; index++) {
  live.mayfly.push(await joinMayfly(url, index, flags.lists));
  live.colyseus.push(await joinColyseus(address, index, flags.callbacks));
}

for (const child of [mover, colyseusServer]) child.send('start');
const [lastTick, served] = await Promise.all([reply(mover), reply(colyseusServer)]);
while (live.colyseus.some(({ patches }) => patches < WARMUP_TICKS + ticks)) await sleep(10);
while (live.mayfly.some(({ client }) => client.serverTick < lastTick)) await sleep(10);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Verifies both sides, and returns the time of one update on each. Reading the CPU time costs as much as a frame. */
function figuresOf({ mayfly, colyseus }) {
  const [checksum] = mayfly.map((watcher, index) => verifyMayfly(watcher, index, { scenario, ticks, precision }));
  colyseus.forEach((watcher, index) => verifyColyseus(watcher, served.expected[index], flags.callbacks));
  const ns = (watchers, updates) => (1e6 * sum(watchers.map(({ ms }) => ms))) / sum(updates);
  const mayflyNs = ns(
    mayfly,
    mayfly.map(({ updates }) => updates),
  );
  const colyseusNs = ns(colyseus, served.updates);
  return { mayflyNs, colyseusNs, ratio: colyseusNs / mayflyNs, checksum };
}

const paced = figuresOf(live);
const replays = Array.from({ length: REPLAYS }, () =>
  figuresOf({
    mayfly: live.mayfly.map((watcher) => replayMayfly(watcher, flags.lists)),
    colyseus: live.colyseus.map((watcher) => replayColyseus(watcher, flags.callbacks)),
  }),
);
const replayed = replays.sort((left, right) => left.ratio - right.ratio)[REPLAYS >> 1];
console.log(
  JSON.stringify({
    scenario: name,
    ...flags,
    node: process.version,
    updatesPerClientPerTick: sum(served.updates) / scenario.clients / ticks,
    pacedMayflyNs: Math.round(paced.mayflyNs),
    pacedColyseusNs: Math.round(paced.colyseusNs),
    pacedRatio: Number(paced.ratio.toFixed(2)),
    replayedMayflyNs: Math.round(replayed.mayflyNs),
    replayedColyseusNs: Math.round(replayed.colyseusNs),
    replayedRatio: Number(replayed.ratio.toFixed(2)),
    checksum: Number(paced.checksum.toFixed(2)),
    verified: true, // a mismatch ends the run
  }),
);
process.exit(0);
