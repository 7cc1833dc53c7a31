// Usage: node run.js [--update] [FILE_OR_FOLDER...] -- ADAPTER [ARGUMENT...]
// Plays the cases to an adapter. With --update, it writes the answers into the files instead of comparing them.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Adapter } from './adapter.js';
import { formatCases, parseCases, playCase } from './case_file.js';
import { suiteFolder } from './protos.js';

const separator = process.argv.indexOf('--');
const command = process.argv.slice(separator + 1);
if (separator === -1 || command.length === 0) {
  console.error('Usage: node run.js [--update] [FILE_OR_FOLDER...] -- ADAPTER [ARGUMENT...]');
  process.exit(2);
}
const given = process.argv.slice(2, separator);
const updates = given.includes('--update');
const paths = given.filter((word) => word !== '--update');

const filesIn = (path) =>
  statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesIn(join(path, name))) : [path];

function describeDifference(expected, actual) {
  const index = [...expected, ''].findIndex((line, at) => line !== (actual[at] ?? ''));
  if (index === -1) return undefined;
  const excerpt = (lines, from, to, mark) => lines.slice(from, to).map((line) => `  ${mark} ${line.slice(0, 400)}`);
  return [
    `at its line ${index + 1}:`,
    ...excerpt(expected, Math.max(0, index - 3), index, '        '),
    ...excerpt(expected, index, index + 3, 'expected'),
    ...excerpt(actual, index, index + 3, 'got     '),
  ].join('\n');
}

let adapter = await Adapter.start(command).catch(({ message }) => {
  console.error(`${command.join(' ')} did not start: ${message}`);
  process.exit(2);
});
const counts = { cases: 0, failures: 0, frames: 0 };
for (const file of (paths.length > 0 ? paths : [join(suiteFolder, 'cases')]).flatMap(filesIn)) {
  const cases = parseCases(readFileSync(file, 'utf8'));
  const results = [];
  for (const each of cases) {
    const result = await playCase(adapter, each, cases);
    results.push(result);
    // No case may expect a fault.
    const expected = (updates ? result : each).lines.filter((line) => !line.startsWith('< fault'));
    const difference = describeDifference(expected, result.lines);
    if (difference !== undefined) console.log(`FAILED ${each.name} in ${file}, ${difference}`);
    counts.cases += 1;
    counts.failures += difference === undefined ? 0 : 1;
    counts.frames += each.lines.filter((line) => /^(begin|step)/.test(line)).length;
    if (!result.isAborted) continue;
    adapter.stop();
    adapter = await Adapter.start(command);
  }
  if (updates && !results.some((result) => result.isAborted)) writeFileSync(file, formatCases(results));
}
adapter.stop();
console.log(`${counts.cases - counts.failures} of ${counts.cases} cases passed, with ${counts.frames} frames.`);
process.exitCode = counts.cases > 0 && counts.failures === 0 ? 0 : 1;
