import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const patienceMs = 60_000;

/** The process that runs the client under test. */
export class Adapter {
  #process;
  #lines;

  static async start([program, ...args]) {
    const adapter = new Adapter();
    adapter.#process = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    await once(adapter.#process, 'spawn');
    // Reading reports an adapter that has ended.
    adapter.#process.stdin.on('error', () => {});
    adapter.#lines = createInterface({ input: adapter.#process.stdout })[Symbol.asyncIterator]();
    await adapter.#readAnswer();
    return adapter;
  }

  /** Returns the words of each line that the adapter prints in answer. */
  run(...words) {
    this.#process.stdin.write(`${words.join(' ')}\n`);
    return this.#readAnswer();
  }

  stop() {
    this.#process.stdin.end();
  }

  async #readAnswer() {
    const timer = setTimeout(() => this.#process.kill('SIGKILL'), patienceMs);
    try {
      for (const answer = []; ;) {
        const { value, done } = await this.#lines.next();
        if (done) throw new Error('the adapter has crashed or hung');
        if (value === 'ready') return answer;
        answer.push(value.trim().split(/ +/));
      }
    } finally {
      clearTimeout(timer);
    }
  }
}
