import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This file runs from tests/client/web/dist/tests/client/web/support. */
export const root = fileURLToPath(new URL('../../../../../../../..', import.meta.url));
export const dist = join(root, 'tests/client/web/dist');

export const program = (name: string): string => join(process.env.MAYFLY_BIN ?? join(root, 'build/bin'), name);
export const descriptorsFile = (schema: string): string =>
  join(root, 'tests/client/web/generated', schema, 'descriptors.binpb');
export const descriptorsOf = (schema: string): Uint8Array => readFileSync(descriptorsFile(schema));
