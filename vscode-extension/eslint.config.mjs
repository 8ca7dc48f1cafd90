import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error' } },
  {
    files: ['**/*.mjs'],
    languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } },
  },
  {
    // The probe's files are joined into one scope, and tsc checks the names across them.
    files: ['internal/js/probe/runtime/*.js', 'internal/js/patch/page/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  { files: ['internal/js/preload/*.cjs'], languageOptions: { globals: { __dirname: 'readonly', process: 'readonly' } } },
  { files: ['testdata/web/public/*.js'], languageOptions: { sourceType: 'script', globals: { window: 'readonly' } } },
  { files: ['test/**/*.{ts,mts}', 'testdata/web/**/*.{ts,tsx}'], extends: [ts.configs.recommended] },
  {
    files: ['src/**/*.ts', 'webview/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
);
