// Usage: build.js BIN_FOLDER [PROTOC]. Packs @mayfly/client, and generates and compiles its tests and examples.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const [programs, protoc = 'protoc'] = process.argv.slice(2);
const plugin = resolve(programs, 'protoc-gen-mayfly');
const root = fileURLToPath(new URL('../../..', import.meta.url));
const env = { ...process.env, PROTOC: protoc, PROTOC_GEN_MAYFLY: plugin };
const run = (program, ...parameters) => execFileSync(program, parameters, { cwd: root, env, stdio: 'inherit' });

function emptied(folder) {
  rmSync(join(root, folder), { recursive: true, force: true });
  mkdirSync(join(root, folder), { recursive: true });
  return join(root, folder);
}

function generate(output, folders, ...files) {
  const flags = [`--plugin=protoc-gen-mayfly=${plugin}`, `--mayfly_out=language=typescript:${emptied(output)}`];
  const descriptors = ['--include_imports', `--descriptor_set_out=${output}/descriptors.binpb`];
  run(protoc, ...flags, ...descriptors, `-I${folders}:proto`, ...files, 'mayfly/standard.proto');
}

const dist = emptied('tests/client/web/dist');
run('npm', 'run', '--silent', '--workspace=client/web', 'tarball', '--', '--silent', `--pack-destination=${dist}`);

const generated = 'tests/client/web/generated';
generate(`${generated}/wire`, 'proto', 'mayfly/wire.proto');
generate(`${generated}/game`, 'tests/support', 'game.proto');
generate(`${generated}/next_game`, 'tests/support', 'next_game.proto');
generate(`${generated}/awkward`, 'tests/tools/protoc-gen-mayfly/protos', 'awkward.proto');
generate(`${generated}/everything`, 'tests/common/schema/protos', 'everything.proto', 'shared/imported.proto');
generate(`${generated}/own`, 'tests/client/web/protos', 'own.proto', 'shop/item.proto');
generate(`${generated}/older`, 'tests/client/web/protos', 'older.proto');
generate(`${generated}/suite`, 'tests/conformance/schemas:tests/support', 'suite.proto', 'game.proto');
generate('examples/arena/web/generated', 'examples/arena', 'arena.proto');
generate('examples/manual/generated', 'examples/manual', 'game.proto');
generate('examples/typescript/generated', 'examples/arena', 'arena.proto');
run('npx', 'tsc', '--project', 'tests/client/web');
