const tolerance = 0.02;

/** Whether `x`, which is undefined for an entity that is not drawn, is right when the view is `fraction` through a range. */
const checks = {
  hidden: (x) => x === undefined,
  visible: (x) => x !== undefined,
  drawn: (x, fraction, from, to) => Math.abs(x - from - fraction * (to - from)) <= tolerance,
  between: (x, fraction, least, most) => x >= least - tolerance && x <= most + tolerance,
};

/**
 * Checks what is drawn and predicted. Each client has its own estimate of the server's clock, so a case says what must
 * be drawn at each view tick, and not in each frame.
 */
export class Screen {
  distance = 0;
  #ranges = [];
  #events = [];
  #view = -Infinity;
  #lacking = new Map();

  expect([kind, label, ...numbers]) {
    const [from, to, ...bounds] = numbers.map(Number);
    if (kind === 'due') this.#events.push({ label, tick: from, count: 0 });
    else this.#ranges.push({ kind, label, from, to, bounds, text: [kind, label, ...numbers].join(' ') });
  }

  static owns([verb]) {
    return ['view', 'drawn', 'due', 'predicted'].includes(verb);
  }

  showFrame(lines) {
    const of = (wanted) => lines.filter(([verb]) => verb === wanted);
    const shown = of('predicted').flatMap((words) => this.#showPrediction(words));
    if (of('view').length === 0) return shown;
    const [before, view] = [this.#view, (this.#view = Number(of('view')[0][1]))];
    for (const range of this.#ranges.filter(({ from, to }) => view >= from && view < to)) {
      const x = of('drawn').find(([, label]) => label === range.label)?.[2];
      range.wasReached = true;
      if (!checks[range.kind](x && Number(x), (view - range.from) / (range.to - range.from), ...range.bounds))
        shown.push(`fault: expected ${range.text}, but x is ${x} at the view tick ${view}`);
    }
    for (const [, label] of of('due')) {
      const event = this.#events.find((each) => each.label === label && each.tick > before && each.tick <= view);
      if (event === undefined || ++event.count > 1) shown.push(`fault: an event of ${label} is due at ${view}`);
    }
    return shown;
  }

  /** The lines for expectations that no frame has met. */
  finish() {
    return [
      ...this.#ranges.filter((range) => !range.wasReached).map(({ text }) => `fault: the view never reached ${text}`),
      ...this.#events.filter(({ count }) => count === 0).map(({ label }) => `fault: no event of ${label} was due`),
    ];
  }

  #showPrediction([, label, inputCount, x]) {
    const lacking = Number((inputCount - x / this.distance).toFixed(2)) + 0;
    if (this.#lacking.get(label) === lacking) return [];
    this.#lacking.set(label, lacking);
    return [`predicted ${label} lacks ${lacking} inputs`];
  }
}
