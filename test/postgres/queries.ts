// Only some of the tests run on PostgreSQL. This compares the server's log with the source, so that no query is left out.
import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import ts from 'typescript';

/** Their own files hold the SQL that both stores share. */
const FOLDERS = ['src/store', 'src/store/history'];
const SQL = /\b(SELECT|INSERT|UPDATE|DELETE|WHERE|AND|JOIN|ORDER BY)\b/;
/** The functions of sql.ts, which write a statement for the table that they are given. */
const WRITERS = { insert: 'INSERT INTO', insertReturning: 'INSERT INTO', update: 'UPDATE' };

const squeezed = (text) => text.replace(/\s+/g, ' ');

/** The fixed parts of a text: those around its placeholders. */
function partsOf(node) {
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isTemplateExpression(node)) return [node.head.text, ...node.templateSpans.map(({ literal }) => literal.text)];
  const verb = ts.isCallExpression(node) && WRITERS[node.expression.getText()];
  return verb ? [`${verb} ${node.arguments[1].text} `] : [];
}

function queriesIn(file) {
  const source = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const queries = [];
  const visit = (node) => {
    const parts = partsOf(node).map(squeezed);
    const { line } = source.getLineAndCharacterOfPosition(node.getStart());
    if (SQL.test(parts.join(' '))) queries.push({ place: `${file}:${line + 1}`, parts });
    ts.forEachChild(node, visit);
  };
  visit(source);
  return queries;
}

/** In the log, the further lines of a statement start with a tab. */
async function statementsIn(log) {
  const statements = new Set();
  let entry = '';
  const close = () => statements.add(/ LOG: {2}(?:statement|execute [^:]+): (.*)/s.exec(entry)?.[1] ?? '');
  for await (const line of createInterface(createReadStream(log))) {
    if (!line.startsWith('\t')) close();
    entry = line.startsWith('\t') ? entry + line : line;
  }
  close();
  return [...statements].map(squeezed);
}

export async function requireAllQueries(log) {
  const statements = await statementsIn(log);
  const queries = FOLDERS.flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (name.endsWith('.ts') ? queriesIn(join(folder, name)) : [])),
  );
  const left = queries.filter(({ parts }) => !statements.some((text) => parts.every((part) => text.includes(part))));
  console.log(`PostgreSQL ran ${queries.length - left.length} of the ${queries.length} shared queries.`);
  if (left.length === 0) return;
  // A run that broke off leaves most of them, which would bury its cause.
  const first = left.slice(0, 10).map(({ place, parts }) => `${place}: ${parts.join('…')}`);
  throw new Error(
    `No test ran these on PostgreSQL. Add one that does to test/postgres/vitest.config.ts.\n${first.join('\n')}`,
  );
}
