// Usage: node import.js FROM_FOLDER TO_FOLDER CPP_ADAPTER
// Turns the recorder's scripts into cases, whose expected lines are the C++ client's answers.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { Adapter } from './adapter.js';
import { formatCases, parseCases, playCase } from './case_file.js';
import { defaultOptions, encodeValue } from './case_run.js';
import { bodyTypeOf, MessageSplitter } from './framing.js';
import { decode, encode, fromWord, showText, showWord, suiteFolder, toWord } from './protos.js';

const [from, to, program] = process.argv.slice(2);

/** A Welcome names a file of descriptors, since they are many times the size of the rest of a case. */
function nameDescriptors(welcome) {
  const { file } = fromBinary(FileDescriptorSetSchema, welcome.descriptors);
  const name = `${basename(file.findLast((each) => !/^(mayfly|google)\//.test(each.name)).name, '.proto')}.binpb`;
  const path = join(suiteFolder, 'schemas', name);
  if (!existsSync(path)) writeFileSync(path, welcome.descriptors);
  if (readFileSync(path).equals(welcome.descriptors)) welcome.descriptors = Buffer.from(name);
}

/** The reverse of what ServerEnd does for a client. */
function portableBody(kind, body, session) {
  const message = decode(bodyTypeOf(kind), body);
  if (kind === 'Welcome') nameDescriptors(message);
  if (kind === 'Tick' && !session.shiftDeadlines(message, -1)) return body;
  if (message.receivedBytes > 0n)
    message.receivedBytes = BigInt(session.frameEnds.indexOf(Number(message.receivedBytes)));
  return encode(message);
}

function* receiveLines(number, word, server) {
  const link = server.link(number);
  link.recorded ??= new MessageSplitter();
  for (const { kind, body } of link.recorded.add(fromWord(word))) {
    if (kind === 'Preamble') yield `receive ${number} bytes "MFLY"`;
    else yield `receive ${number} ${kind} ${toWord(portableBody(kind, body, link.session ?? server.session))}`;
  }
}

function createLine(numbers) {
  const options = Object.entries(defaultOptions).flatMap(([name, usual], index) =>
    Number(numbers[index]) === usual ? [] : [[name, Number(numbers[index])]],
  );
  return options.length > 0 ? [`create ${JSON.stringify(Object.fromEntries(options))}`] : [];
}

function rewrite(line, run) {
  const words = line.split(' ');
  const [verb, , type] = words;
  if (verb === 'create') return createLine(words.slice(1));
  if (verb === 'receive' && type.startsWith('x')) return receiveLines(words[1], type, run.server);
  if (verb === 'receive' || !/^x[0-9a-f]*$/.test(words.at(-1))) return [line];
  const word = words.pop();
  const json = ['connect', 'fail'].includes(verb) ? showText(word) : showWord(type, word);
  return [`${words.join(' ')} ${toWord(encodeValue(type, json)) === word ? json : word}`];
}

function shorten(script) {
  const sum = (waits) => waits.match(/\d+/g).reduce((total, duration) => total + Number(duration), 0);
  return script.replace(/^(wait \d+\n)+/gm, (waits) => `wait ${sum(waits)}\n`).replace(/^begin\nend$/gm, 'step');
}

mkdirSync(to, { recursive: true });
const adapter = await Adapter.start([program]);
for (const name of readdirSync(from)) {
  const [script] = parseCases(shorten(readFileSync(join(from, name), 'utf8')));
  const result = await playCase(adapter, script, [], rewrite);
  writeFileSync(join(to, name), formatCases([result]));
  const fault = result.lines.find((line) => line.startsWith('< fault'));
  if (fault === undefined) continue;
  console.error(`${name}: ${fault}`);
  process.exitCode = 1;
}
adapter.stop();
