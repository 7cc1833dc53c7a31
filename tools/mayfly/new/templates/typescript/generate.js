// Writes the types of game.proto into src/generated.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';

mkdirSync('src/generated', { recursive: true });
const imports = ['--proto_path=.', '--proto_path=node_modules/@mayfly/client/dist/proto'];
const inputs = ['game.proto', 'mayfly/standard.proto'];
execFileSync('protoc', [...imports, '--mayfly_out=language=typescript:src/generated', ...inputs], { stdio: 'inherit' });
