// @ts-check
// Prints what acorn and eslint-scope find in each file named on standard input, as a line of JSON.
'use strict';
const { readFileSync } = require('node:fs');
const acorn = require('acorn');
const { analyze } = require('eslint-scope');

/** @param {string} text */
function parse(text) {
  for (const sourceType of ['module', 'script']) {
    try {
      const options = { ecmaVersion: 'latest', sourceType, locations: true, ranges: true, preserveParens: true };
      return acorn.parse(text, { ...options, allowReturnOutsideFunction: true });
    } catch {
      // It may be of the other type.
    }
  }
  return undefined;
}

/** @param {any} node */
const span = ({ loc: { start, end } }) => `${start.line}:${start.column}-${end.line}:${end.column}`;
/** @param {any} node */
const isFunction = (node) => /Function/.test(node.type);

/** @param {any} node @param {any} parent @param {string} key @param {string[]} facts */
function describe(node, parent, key, facts) {
  const isPart = /^Export/.test(parent.type) || isFunction(parent) || (/^For/.test(parent.type) && key !== 'body');
  if (/(Statement|Declaration)$/.test(node.type) && !isPart) {
    const bare = /^(If|For|While|DoWhile|With|Labeled)/.test(parent.type);
    const value = node.argument ?? node.test ?? node.right ?? node.discriminant ?? node.object ?? node.expression;
    facts.push(`statement ${span(node)} ${bare} ${'directive' in node} ${value?.loc ? span(value) : ''}`);
  }
  if (isFunction(node)) {
    const isMethod = key === 'value' && (parent.method || /get|set|method|constructor/.test(parent.kind));
    facts.push(`function ${span(isMethod ? parent : node)} ${span(node.body)} ${node.async} ${node.generator} ${node.params.length}`);
  }
  if (node.type === 'AwaitExpression' || node.type === 'YieldExpression') facts.push(`suspension ${span(node).split('-')[0]}`);
  for (const [name, children] of Object.entries(node)) {
    for (const child of [children].flat()) if (child?.type && child.loc) describe(child, node, name, facts);
  }
}

/** @param {any} tree @param {string[]} facts */
function resolve(tree, facts) {
  // As a module, so that the names of the top level are resolved too.
  for (const scope of analyze(tree, { ecmaVersion: 2026, sourceType: 'module', ignoreEval: true, fallback: 'iteration' }).scopes) {
    for (const { identifier, resolved } of scope.references) {
      const declared = resolved?.identifiers[0];
      facts.push(`name ${span(identifier).split('-')[0]} ${declared ? span(declared).split('-')[0] : ''}`);
    }
  }
}

for (const path of readFileSync(0, 'utf8').split('\n')) {
  const tree = parse(readFileSync(path, 'utf8'));
  /** @type {string[]} */
  const facts = [];
  if (tree) {
    describe(tree, { type: '' }, '', facts);
    resolve(tree, facts);
  }
  console.log(JSON.stringify(tree ? facts : null));
}
