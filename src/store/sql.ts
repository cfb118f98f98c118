// Maps the camelCase fields of a row to snake_case columns. Names come from the source, values go as parameters.
import type { Tx, Value } from './store.js';

type Fields = Record<string, Value>;

const columnNames = new Map<string, string>();

export function column(field: string): string {
  let name = columnNames.get(field);
  if (name === undefined) {
    name = field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    columnNames.set(field, name);
  }
  return name;
}

export function columns<Row>(table: string, fields: (keyof Row & string)[]): string {
  return fields.map((field) => `${table}.${column(field)} AS "${field}"`).join(', ');
}

function equalities(fields: Fields, firstParam: number): string[] {
  return Object.keys(fields).map((field, index) => `${column(field)} = $${firstParam + index}`);
}

/** `computed` gives more columns, as SQL. */
export function insertSql(table: string, row: Fields, computed: Record<string, string> = {}): string {
  const fields = Object.keys(row);
  const values = [...fields.map((_, index) => `$${index + 1}`), ...Object.values(computed)];
  return `INSERT INTO ${table} (${[...fields, ...Object.keys(computed)].map(column)}) VALUES (${values})`;
}

export function insert(tx: Tx, table: string, row: Fields): Promise<void> {
  return tx.run(insertSql(table, row), ...Object.values(row));
}

export async function insertReturning<Row>(tx: Tx, table: string, row: Fields, returning: string): Promise<Row> {
  return required(await tx.get<Row>(`${insertSql(table, row)} RETURNING ${returning}`, ...Object.values(row)), table);
}

export function update(tx: Tx, table: string, where: Fields, changes: Fields): Promise<void> {
  const set = equalities(changes, 1);
  const sql = `UPDATE ${table} SET ${set} WHERE ${equalities(where, set.length + 1).join(' AND ')}`;
  return tx.run(sql, ...Object.values(changes), ...Object.values(where));
}

export function required<Row>(row: Row | undefined, table: string): Row {
  if (row === undefined) throw new Error(`a row of ${table} is missing`);
  return row;
}
