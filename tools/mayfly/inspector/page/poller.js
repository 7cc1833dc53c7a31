const pollMilliseconds = 150;

/** Refreshes the page again while an answer is incomplete. */
export class Poller {
  /** Pass it to an asker as the version. */
  count = 0;
  #timer = 0;

  /** @param {() => void} onPoll */
  constructor(onPoll) {
    this.onPoll = onPoll;
  }

  /** Call it with each answer. @param {boolean} isComplete */
  note(isComplete) {
    if (isComplete || this.#timer) return;
    this.#timer = window.setTimeout(() => {
      this.#timer = 0;
      ++this.count;
      this.onPoll();
    }, pollMilliseconds);
  }
}
