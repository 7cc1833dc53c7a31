import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['build/', 'build-*/', '**/dist/', '**/generated/'] },
  js.configs.recommended,
  {
    files: ['tools/mayfly/inspector/page/*.js', 'examples/engines/*.js'],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ['**/*.mjs', 'tools/mayfly/new/templates/**/*.js'],
    languageOptions: { globals: globals.node },
    rules: { 'no-unused-vars': ['error', { args: 'none' }] },
  },
  // They also hold functions that run in the page.
  {
    files: ['tests/**/*.js', 'tools/bench/*.js', 'client/web/*.js'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  { files: ['**/*.js', '**/*.ts'], rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ['**/*.ts'] })),
  {
    files: ['**/*.ts'],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] },
  },
  {
    files: ['client/**/*.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // A strict Content-Security-Policy forbids these.
      'no-eval': 'error',
      'no-new-func': 'error',
    },
  },
];
