import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/', 'build-*/'] },
  js.configs.recommended,
  { files: ['tools/mayfly/inspector/page/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.mjs'],
    languageOptions: { globals: globals.node },
    rules: { 'no-unused-vars': ['error', { args: 'none' }] },
  },
  // They also hold functions that run in the page.
  {
    files: ['tests/**/*.js', 'tools/bench/*.js'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  { files: ['**/*.js'], rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
];
