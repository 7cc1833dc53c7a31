import { buildSync } from 'esbuild';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { dist, root } from './support/paths.js';
import { scratchFolder, Stage } from './support/servers.js';

test('the whole package, minified and gzipped, is under 60 KB', (context) => {
  const stdin = { contents: "export * from '@mayfly/client';", resolveDir: root };
  const [bundle] = buildSync({
    stdin,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    write: false,
  }).outputFiles;
  const size = gzipSync(bundle!.contents).length;
  context.diagnostic(`${bundle!.contents.length} bytes minified, and ${size} gzipped`);
  assert.ok(size < 60_000);
  assert.doesNotMatch(bundle!.text, /\beval\(|\bFunction\(|WebAssembly/);
});

test("the package has the project's version", () => {
  const { version } = JSON.parse(readFileSync(join(root, 'client/web/package.json'), 'utf8'));
  assert.ok(readFileSync(join(root, 'CMakeLists.txt'), 'utf8').includes(`project(Mayfly VERSION ${version} `));
});

test('the tarball works in a fresh Vite project outside the checkout, and in Node', async (context) => {
  const project = scratchFolder(context);
  const run = (program: string, ...flags: string[]): string =>
    execFileSync(program, flags, { cwd: project, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  const strict = {
    strict: true,
    exactOptionalPropertyTypes: true,
    erasableSyntaxOnly: true,
    noUnusedLocals: true,
    skipLibCheck: false,
  };
  const compilerOptions = {
    ...strict,
    target: 'ES2022',
    module: 'ESNext',
    moduleResolution: 'bundler',
    types: [],
    noEmit: true,
  };
  const files = {
    'package.json': '{"private": true, "type": "module"}',
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    'index.html': '<script type="module" src="/src/main.ts"></script>',
    'src/main.ts': `
      import { Client, ReceivedUpdates } from '@mayfly/client';
      import { Health, schema } from './game.mayfly';
      const client = new Client({ schema });
      client.addSystem((world) => {
        for (const [, updates, health] of world.query(ReceivedUpdates(Health), Health)) document.title = health.current.toFixed(updates.length);
      });
      void client.run();`,
    'main.js': `
      import { Client } from '@mayfly/client';
      const client = new Client({ url: process.argv[2] });
      await client.connect();
      client.step();
      console.log(JSON.stringify(client.world.toJson()));
      client.disconnect();`,
  };
  cpSync(join(root, 'tests/client/web/generated/game/game.mayfly.ts'), join(project, 'src/game.mayfly.ts'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
  const tarball = readdirSync(dist).find((name) => name.endsWith('.tgz'))!;
  run('npm', 'install', '--prefer-offline', '--ignore-scripts', '--no-audit', '--no-fund', join(dist, tarball));

  run(join(root, 'node_modules/.bin/tsc'));
  run(join(root, 'node_modules/.bin/vite'), 'build');
  const assets = readdirSync(join(project, 'dist/assets')).map((name) =>
    readFileSync(join(project, 'dist/assets', name), 'utf8'),
  );
  assert.match(assets.join(), /new WebSocket\(/);
  assert.doesNotMatch(assets.join(), /ws does not work in the browser|Sec-WebSocket-Key/);

  const entities = [{ id: 1, components: { 'game.Partner': { entity: { value: '18446744073709551615' } } } }];
  const { server } = await Stage.start(context, 'game', entities);
  assert.deepEqual(JSON.parse(run(process.execPath, 'main.js', server.url)), { entities });
});
