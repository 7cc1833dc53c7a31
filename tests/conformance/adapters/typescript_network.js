// The time and the links of one case, for the TypeScript client.

export const toWord = (bytes) => `x${Buffer.from(bytes).toString('hex')}`;
export const fromWord = (word) => Buffer.from(word.slice(1), 'hex');

/** It is both the client's Network and its Clock. */
export class ScriptedNetwork {
  schemes = ['ws'];
  #now = 0;
  #timers = new Set();
  #links = [];
  #print;

  constructor(print) {
    this.#print = print;
  }

  now = () => this.#now;

  setTimer = (callback, delayMs) => {
    const timer = { callback, due: this.#now + Math.max(delayMs, 1) };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  };

  connect(url, events) {
    const link = { events, isClosed: false };
    const number = this.#links.push(link);
    this.#print('opened', number, new URL(url).port);
    return {
      send: (bytes) => link.isClosed || this.#print('sent', number, toWord(bytes)),
      close: () => {
        if (!link.isClosed) this.#print('closed', number);
        link.isClosed = true;
      },
    };
  }

  /** Returns false unless the line is about time or a link. */
  execute([verb, number, word]) {
    if (verb === 'wait') return (this.#advanceTo(this.#now + Number(number)), true);
    if (!['accept', 'cut', 'receive'].includes(verb)) return false;
    const link = this.#links[number - 1];
    if (link.isClosed) return true;
    link.isClosed = verb === 'cut';
    if (verb === 'accept') link.events.open();
    if (verb === 'cut') link.events.close('the other end closed it');
    if (verb === 'receive') link.events.data(fromWord(word));
    return true;
  }

  #advanceTo(end) {
    const nextDue = () => [...this.#timers].filter(({ due }) => due <= end).sort((a, b) => a.due - b.due)[0];
    for (let timer; (timer = nextDue());) {
      this.#timers.delete(timer);
      this.#now = timer.due;
      timer.callback();
    }
    this.#now = end;
  }
}
