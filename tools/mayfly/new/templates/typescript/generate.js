// Writes the types of game.proto into src/generated.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';

mkdirSync('src/generated', { recursive: true });
const imports = ['--proto_path=.', '--proto_path=node_modules/@mayfly/client/dist/proto'];
const inputs = ['game.proto', 'mayfly/standard.proto'];
const output = '--mayfly_out=language=typescript:src/generated';
const { error, status } = spawnSync('protoc', [...imports, output, ...inputs], { stdio: 'inherit' });
if (error) console.error(`Is protoc on the PATH? ${error.message}`);
process.exitCode = status ?? 1;
