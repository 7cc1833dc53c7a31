import { authorities, clientStates, commandStatuses, disconnectReasons, inputFates, removalReasons } from './names.js';
import { showChanges, showText, showWord } from './protos.js';

const coordinates = (words) => words.map((word) => Number(Number(word).toFixed(3)) + 0).join(' ');

/** How each of an adapter's lines is written in a case, after its verb. A frame's lines are in this order. */
const formats = {
  state: ([state]) => [clientStates[state]],
  connected: () => [],
  identity: ([name, ...attributes]) => [showText(name), ...attributes.map(showText).sort()],
  room: ([name]) => [showText(name)],
  synchronized: () => [],
  'entity-added': (words) => words,
  'component-removed': ([label, type, value]) => [label, type, showWord(type, value)],
  'component-added': (words) => words,
  update: ([label, type, tick, numbers, value]) => [
    label,
    type,
    `in tick ${tick}`,
    showChanges(type, value, numbers.split(',').map(Number)),
  ],
  authority: ([label, type, state]) => [label, type, authorities[state]],
  value: ([label, type, state, value]) => [label, type, showWord(type, value), state === '0' ? '' : authorities[state]],
  event: ([label, type, tick, value]) => [label, type, `in tick ${tick}`, showWord(type, value)],
  requested: ([label, type, caller, value]) => [label, type, `by ${showText(caller)}`, showWord(type, value)],
  response: ([type, status, request, response, message]) => [
    type,
    showWord(type, request),
    commandStatuses[status],
    { Success: showWord(type, response), ApplicationError: showText(message) }[commandStatuses[status]] ?? '',
  ],
  missed: ([label, fate]) => [label, inputFates[fate]],
  'entity-removed': ([label, reason]) => [label, removalReasons[reason]],
  'last-value': ([label, type, value]) => [label, type, showWord(type, value)],
  disconnected: ([reason, message], goodbyes) => [
    disconnectReasons[reason],
    goodbyes.has(message.toLowerCase()) ? showText(message) : '',
  ],
  handle: (words) => words,
  pose: ([label, ...position]) => [label, position.length > 0 ? coordinates(position) : 'unknown'],
  refused: () => [],
};

const order = Object.keys(formats);
const collator = new Intl.Collator('en', { numeric: true });

/** An adapter prints these in every frame, and a case has them when they change. The number is the size of the key. */
const lasting = { state: 1, identity: 1, room: 1, value: 3 };

/** Writes what an adapter prints as the lines of a case. */
export class News {
  #known = new Map([['state', 'state Disconnected']]);
  #goodbyes;

  constructor(goodbyes) {
    this.#goodbyes = goodbyes;
  }

  show([verb, ...words]) {
    if (!Object.hasOwn(formats, verb)) throw new Error(`the adapter printed an unknown line: ${verb}`);
    return [verb, ...formats[verb](words, this.#goodbyes)].join(' ').trim();
  }

  /** The order of entities and types is free. That of one entity's items is not. */
  showFrame(lines) {
    const subject = (words) => words.slice(1, words[0] === 'response' ? 2 : 3).join(' ');
    lines.sort((a, b) => order.indexOf(a[0]) - order.indexOf(b[0]) || collator.compare(subject(a), subject(b)));
    const before = this.#known;
    this.#known = new Map();
    const shown = [];
    for (const words of lines) {
      const text = this.show(words);
      const key = words[0] in lasting && words.slice(0, lasting[words[0]]).join(' ');
      if (key) this.#known.set(key, text);
      if (before.get(key) !== text) shown.push(text);
    }
    const removed = lines.filter(([verb]) => verb === 'component-removed').map((words) => `value ${subject(words)}`);
    const lost = [...before.keys()].filter((key) => key.startsWith('value') && !this.#known.has(key));
    return [...shown, ...lost.filter((key) => !removed.includes(key)).map((key) => `fault: ${key} has vanished`)];
  }
}
