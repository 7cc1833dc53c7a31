import { CaseRun } from './case_run.js';

/** Each case has its name and its lines, which start with its `case` line. */
export function parseCases(text) {
  return text
    .split(/^(?=case )/m)
    .filter((part) => part.startsWith('case '))
    .map((part) => part.trimEnd().split(/\r?\n/))
    .map((lines) => ({ name: lines[0].slice('case '.length), lines }));
}

export const formatCases = (cases) => cases.map(({ lines }) => `${lines.join('\n')}\n`).join('\n');

const isExpected = (line) => line.startsWith('< ');
const isInput = (line) => line !== '' && !isExpected(line) && !/^(#|case )/.test(line);

/**
 * Plays a case, and returns its lines with the adapter's answers in place of the expected ones. `rewrite` may replace
 * each input with others before it is played.
 */
export async function playCase(adapter, { lines }, siblings, rewrite = (line) => [line]) {
  const run = new CaseRun(adapter);
  const played = [];
  const answer = (outputs) => played.push(...outputs.map((output) => `< ${output}`));
  const playSilently = async (line) => {
    if (!line.startsWith('use ')) return run.play(line);
    const used = siblings.find(({ name }) => line === `use ${name}`);
    for (const input of used.lines.filter(isInput)) await playSilently(input);
    return [];
  };
  try {
    for (const line of lines.filter((each) => !isExpected(each))) {
      for (const each of isInput(line) ? rewrite(line, run) : [line]) {
        played.push(each);
        if (isInput(each)) answer(await playSilently(each));
      }
    }
    answer(run.finish());
    return { lines: played };
  } catch (error) {
    answer([`fault: ${error.message}`]);
    return { lines: played, isAborted: true };
  }
}
