// Generates the standard and wire types, and compiles the package into dist/.
// PROTOC and PROTOC_GEN_MAYFLY name the two programs, if they are not `protoc` and the one in ../../build/bin.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const plugin = process.env.PROTOC_GEN_MAYFLY ?? path('../../build/bin/protoc-gen-mayfly');
if (!existsSync(plugin)) {
  console.error(`There is no ${plugin}. Build the CMake target protoc-gen-mayfly, or set PROTOC_GEN_MAYFLY.`);
  process.exit(1);
}

// Standard output is left to `npm pack --json`.
const run = (program, parameters) => execFileSync(program, parameters, { stdio: ['ignore', 2, 2] });

for (const folder of ['src/generated', 'dist']) rmSync(path(folder), { recursive: true, force: true });
mkdirSync(path('src/generated'));
// A game's schema imports these.
for (const file of ['proto/mayfly/options.proto', 'proto/mayfly/standard.proto'])
  cpSync(path(`../../${file}`), path(`dist/${file}`));
try {
  run(process.env.PROTOC ?? 'protoc', [
    `--plugin=protoc-gen-mayfly=${plugin}`,
    `--proto_path=${path('../../proto')}`,
    `--mayfly_out=${path('src/generated')}`,
    '--mayfly_opt=builtin,language=typescript',
    'mayfly/standard.proto',
    'mayfly/wire.proto',
  ]);
  run(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--project', path('.')]);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
