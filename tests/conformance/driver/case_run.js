import { bodyTypeOf } from './framing.js';
import { News } from './news.js';
import { encodeJson, fromWord, toWord } from './protos.js';
import { Screen } from './screen.js';
import { ServerEnd } from './server_end.js';

export const defaultOptions = {
  timeout_ms: 10_000,
  reconnect_ms: 30_000,
  max_message_bytes: 2 ** 28,
  max_world_bytes: 2 ** 31,
};

const longestWaitMs = 50;

/** The words of a line. The last may be JSON. */
function parseLine(line) {
  const start = line.search(/["{]/);
  if (start === -1) return { words: line.split(' ') };
  return { words: line.slice(0, start).trim().split(' '), json: line.slice(start) };
}

/** In a case's JSON, bytes are "x" and hexadecimal, "'" and text, or a message with an "@type". */
function parseJson(json) {
  const toBase64 = (bytes) => Buffer.from(bytes).toString('base64');
  return JSON.parse(json, (key, value) => {
    if (value?.['@type'] !== undefined) {
      const { '@type': type, ...fields } = value;
      return toBase64(encodeJson(type, fields));
    }
    if (typeof value !== 'string') return value;
    if (value.startsWith("'")) return toBase64(value.slice(1));
    return /^x([0-9a-f]{2})*$/.test(value) ? toBase64(fromWord(value)) : value;
  });
}

export const encodeValue = (type, json) =>
  json.startsWith('"') ? Buffer.from(JSON.parse(json)) : encodeJson(type, parseJson(json));

/** Plays the input lines of one case to an adapter. */
export class CaseRun {
  #adapter;
  #news;
  #screen = new Screen();
  #hidden = new Set();
  #splitCount = 0;

  constructor(adapter) {
    this.#adapter = adapter;
  }

  /** Returns the lines that must follow this one in the case. */
  async play(line) {
    const { words, json } = parseLine(line);
    const [verb, ...rest] = words;
    if (this.server === undefined) await this.#create(verb === 'create' ? JSON.parse(json) : {});
    if (verb === 'create') return [];
    if (verb === 'hide') return (this.#hidden.add(rest[0]), []);
    if (verb === 'expect') return (this.#screen.expect(rest), []);
    if (verb === 'wait') return this.#wait(Number(rest[0]));
    if (verb === 'step') return this.#step(...rest.map(Number));
    if (verb === 'begin') return this.#begin();
    if (verb === 'end') return this.#end();
    if (verb === 'receive') return this.#receive(rest, json);
    if (json !== undefined) words.push(toWord(encodeValue(words[2], json)));
    return this.#call(words);
  }

  finish() {
    return [...this.#takeSent(), ...this.#screen.finish()];
  }

  async #run(...words) {
    return (await this.#adapter.run(...words)).filter((answer) => !this.server.handle(answer));
  }

  async #create(given) {
    const options = { ...defaultOptions, ...given };
    this.server = new ServerEnd(options.timeout_ms);
    this.#news = new News(this.server.goodbyes);
    // What the last case's client sends as it is destroyed is of no interest.
    await this.#adapter.run('create', ...Object.values(options));
  }

  async #call(words) {
    const [verb, subject] = words;
    if (verb === 'accept') this.server.link(subject);
    if (verb === 'cut') this.server.link(subject).isClosed = true;
    if (verb === 'request') this.server.noteRequest(words[4], Number(words[3]));
    if (verb === 'predict') this.#screen.distance = Number(subject);
    return (await this.#run(...words)).map((answer) => this.#news.show(answer));
  }

  async #wait(duration) {
    for (let left = duration; left > 0; left -= longestWaitMs) {
      this.server.now += Math.min(left, longestWaitMs);
      await this.#run('wait', Math.min(left, longestWaitMs));
      this.server.checkHeartbeats();
    }
    return [];
  }

  async #step(count = 1, period = 0) {
    const lines = [];
    for (let frame = 0; frame < count; ++frame) {
      await this.#wait(period);
      lines.push(...(await this.#begin()), ...(await this.#end()));
    }
    return lines;
  }

  async #begin() {
    const answer = await this.#run('begin');
    // The frame that ends a connection has nothing of the next.
    if (!answer.some(([verb]) => verb === 'disconnected')) this.server.noteFrame();
    const news = this.#news.showFrame(answer.filter((words) => !Screen.owns(words)));
    return [
      ...news.filter((line) => !this.#hidden.has('news') || line.startsWith('disconnected')),
      ...this.#screen.showFrame(answer.filter(Screen.owns)),
    ];
  }

  async #end() {
    await this.#run('end');
    return this.#takeSent();
  }

  #takeSent() {
    return this.server.takeReport().filter((line) => !(this.#hidden.has('sent') && line.startsWith('sent')));
  }

  /** Each message arrives in two pieces, which part at a different place each time. */
  async #receive([link, kind, word], json) {
    const body = json === undefined ? fromWord(word) : encodeValue(bodyTypeOf(kind), json);
    const bytes = kind === 'bytes' ? body : this.server.frameForClient(link, kind, body);
    const split = (this.#splitCount++ * 7 + 1) % bytes.length;
    for (const piece of [bytes.subarray(0, split), bytes.subarray(split)]) {
      if (piece.length > 0) await this.#run('receive', link, toWord(piece));
    }
    return [];
  }
}
