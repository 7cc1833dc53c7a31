// Usage: node typescript_adapter.js GENERATED_MODULE. Runs the lines of the adapter protocol on the TypeScript client.
import { readSync, writeSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as mayfly from '@mayfly/client';
import * as names from '../driver/names.js';
import { fromWord, ScriptedNetwork, toWord } from './typescript_network.js';

const { schema } = await import(pathToFileURL(process.argv[2]));

/** The numbers of each component's properties. */
const components = Object.entries({
  'mayfly.Position': 'x y z',
  'mayfly.Metadata': 'type name',
  'mayfly.Parent': 'entity offset rotation ownPosition',
  'game.Health': 'current maximum shield',
  'game.Bag': 'label open slots items lock owner owner',
  'game.Exact': 'narrow wide large',
  'suite.Assorted': 'wide bits mood partner home route marks data goal',
});
const [heal, ping] = ['game.Commands.Heal', 'game.Commands.Ping'];
const groupAborted = new Error('the group was aborted');

let output = '';
const print = (...words) => void (output += `${words.join(' ')}\n`);

// It blocks, since a group reads its own lines.
function nextLine() {
  for (let rest = Buffer.from(`${output}ready\n`); rest.length > 0;) rest = rest.subarray(writeSync(1, rest));
  output = '';
  let line = '';
  for (const buffer = Buffer.allocUnsafe(4096); !line.endsWith('\n');) {
    const size = readSync(0, buffer);
    if (size === 0) process.exit(0);
    line += buffer.toString('latin1', 0, size);
  }
  return line.trim();
}

class Adapter {
  #labels = new Map();
  #entities = new Map();
  #requests = new Map();
  #interpolates = false;
  #inputCount = 0;

  constructor([timeoutMs, reconnectForMs, maxMessageBytes, maxWorldBytes]) {
    const network = (this.network = new ScriptedNetwork(print));
    const limits = { timeoutMs, reconnectForMs, maxMessageBytes, maxWorldBytes };
    const logger = { warn() {}, error() {} };
    this.client = new mayfly.Client({ url: 'ws://127.0.0.1:1', schema, network, clock: network, logger, ...limits });
    this.world = this.client.world;
  }

  execute(line) {
    const [verb, ...words] = line.split(' ');
    try {
      if (!this.network.execute([verb, ...words])) this.#calls[verb](...words);
    } catch (error) {
      if (!(error instanceof mayfly.UsageError)) throw error;
      print('refused');
    }
  }

  #calls = {
    connect: (payload) => this.client.connect(undefined, fromWord(payload)),
    join: (name) => this.client.join({ name: fromWord(name).toString() }),
    disconnect: () => this.client.disconnect(),
    begin: () => {
      this.client.beginFrame();
      this.#printConnection();
      this.#printFrame();
      this.#printScreen();
    },
    end: () => this.client.endFrame(),
    write: (label, type, word) =>
      this.world.set(this.#entities.get(label), type, this.world.component(type).decode(fromWord(word))),
    emit: (label, type, echo, audience, word) =>
      this.world.emit(this.#entities.get(label), type, this.world.event(type).decode(fromWord(word)), {
        echo: echo === 'echo',
        audience: audience === 'all' ? undefined : audience.split(/[:,]/).slice(1).filter(Boolean),
      }),
    request: (id, type, timeoutMs, word) => {
      const payload = this.world.command(type).request.decode(fromWord(word));
      this.world.request(type, ...(type === ping ? [] : [BigInt(id)]), payload, { timeoutMs: Number(timeoutMs) });
    },
    respond: (amount, type, word) =>
      this.#requests.get(amount).respond(this.world.command(type).response.decode(fromWord(word))),
    fail: (amount, text) => this.#requests.get(amount).fail(fromWord(text).toString()),
    delay: (label, type) => this.world.delayHandover(this.#entities.get(label), type),
    release: (label, type) => this.world.releaseAuthority(this.#entities.get(label), type),
    group: () => this.#runGroup(),
    check: (label) => {
      const entity = this.#entities.get(label);
      const isReadable = components.some(([type]) => this.world.has(entity, type));
      print('handle', label, entity.alive ? 'alive' : isReadable ? 'removed' : 'stale');
    },
    locate: (label) =>
      print('pose', label, ...Object.values(mayfly.worldPose(this.world, this.#entities.get(label))?.position ?? {})),
    interpolate: (distance) => {
      mayfly.interpolate(this.client, mayfly.Position, { teleports: { fartherThan: Number(distance) } });
      mayfly.deliverWhenDue(this.client, 'game.Damaged');
      this.#interpolates = true;
    },
    predict: (distance) =>
      mayfly.predict(this.client, {
        input: 'suite.Nudge',
        state: [mayfly.Position],
        read: () => (this.#inputCount++, { distance: Number(distance) }),
        step: (step, input, position) => void (position.x += input.distance),
      }),
  };

  #runGroup() {
    try {
      this.world.atomically(() => {
        for (let line; (line = nextLine()) !== 'commit'; this.execute(line)) if (line === 'abort') throw groupAborted;
      });
    } catch (error) {
      if (error !== groupAborted) throw error;
    }
  }

  /** Yields each match of a query, with a label in place of its entity. */
  *#each(...terms) {
    for (const [entity, ...values] of this.world.query(...terms)) {
      if (!this.#labels.has(entity)) {
        let label = String(entity.id);
        for (let count = 2; this.#entities.has(label); ++count) label = `${entity.id}.${count}`;
        this.#labels.set(entity, label);
        this.#entities.set(label, entity);
      }
      yield [this.#labels.get(entity), ...values];
    }
  }

  #printConnection() {
    const { client, world } = this;
    print('state', names.clientStates.indexOf(client.state));
    if (world.has(world.connection, mayfly.Connected)) print('connected');
    if (world.has(world.connection, mayfly.Synchronized)) print('synchronized');
    const end = world.find(world.connection, mayfly.Disconnected);
    if (end) print('disconnected', names.disconnectReasons.indexOf(end.reason), toWord(end.message));
    if (client.state !== 'Connected' && client.state !== 'Reconnecting') return;
    print('identity', toWord(client.identity.name), ...client.identity.attributes.map(toWord));
    if (client.room) print('room', toWord(client.room.name));
  }

  #printFrame() {
    for (const [label, { reason }] of this.#each(mayfly.EntityRemoved))
      print('entity-removed', label, names.removalReasons.indexOf(reason));
    for (const [label] of this.#each(mayfly.EntityAdded)) print('entity-added', label);
    for (const [type, properties] of components) this.#printComponent(type, properties.split(' '));
    for (const type of ['game.Damaged', 'suite.Sparked']) {
      for (const [label, events, ticks] of this.#each(mayfly.ReceivedEvents(type), mayfly.EventTicks(type)))
        events.forEach((event, at) =>
          print('event', label, type, ticks[at], toWord(this.world.event(type).encode(event))),
        );
    }
    const amount = (value) => toWord(this.world.command(heal).request.encode(value));
    for (const [label, requests] of this.#each(mayfly.CommandRequests(heal))) {
      for (const request of requests) {
        this.#requests.set(String(request.payload.value), request);
        print('requested', label, heal, toWord(request.caller.name), amount(request.payload));
      }
    }
    for (const type of [heal, ping]) {
      for (const [, responses] of this.world.query(mayfly.CommandResponses(type))) {
        for (const { status, request, response, message } of responses)
          print(
            'response',
            type,
            names.commandStatuses.indexOf(status),
            amount(request),
            amount(response),
            toWord(message),
          );
      }
    }
  }

  #printComponent(type, properties) {
    const word = (value) => toWord(this.world.component(type).encode(value));
    const number = (authority) => names.authorities.indexOf(authority);
    for (const [label, value] of this.#each(mayfly.ComponentRemoved(type)))
      print('component-removed', label, type, word(value));
    for (const [label] of this.#each(mayfly.ComponentAdded(type))) print('component-added', label, type);
    for (const [label, updates] of this.#each(mayfly.ReceivedUpdates(type))) {
      for (const { serverTick, changes } of updates) {
        const numbers = properties.flatMap((property, index) => (property in changes ? [index + 1] : []));
        print('update', label, type, serverTick, [...numbers, 0], word(Object.fromEntries(withoutMaps(changes))));
      }
    }
    for (const [label, changes] of this.#each(mayfly.AuthorityChanges(type)))
      for (const authority of changes) print('authority', label, type, number(authority));
    for (const [label, value] of this.#each(type))
      print('value', label, type, number(this.world.authority(this.#entities.get(label), type)), word(value));
    for (const [label, value] of this.#each(type, mayfly.With(mayfly.EntityRemoved)))
      print('last-value', label, type, word(value));
  }

  #printScreen() {
    for (const [label, { value }] of this.#each(mayfly.Predicted(mayfly.Position)))
      print('predicted', label, this.#inputCount, value.x);
    for (const [label, inputs] of this.#each(mayfly.MissedInputs('suite.Nudge')))
      for (const { fate } of inputs) print('missed', label, names.inputFates.indexOf(fate));
    if (!this.#interpolates) return;
    print('view', this.client.serverClock.viewTick);
    for (const [label, { x, y, z }] of this.#each(mayfly.Interpolated(mayfly.Position))) print('drawn', label, x, y, z);
    for (const [label, events] of this.#each(mayfly.DueEvents('game.Damaged')))
      for (const { amount } of events) print('due', label, amount);
  }
}

function withoutMaps(changes) {
  return Object.entries(changes).filter(([, change]) => change?.erased === undefined);
}

for (let adapter; ;) {
  const line = nextLine();
  if (line.startsWith('create ')) adapter = new Adapter(line.split(' ').slice(1).map(Number));
  else adapter.execute(line);
}
