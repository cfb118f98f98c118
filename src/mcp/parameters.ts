// A parameter is its JSON Schema together with the way to read it. Schemas keep to what every model API accepts:
// one type for each property, and no $ref, const, anyOf, oneOf, allOf or exclusive bounds.

import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { BadInput } from '../base/errors.js';
import { quote } from '../base/text.js';
import { CLIENT_ARGUMENTS } from '../clients/index.js';
import { LIMITS } from '../core/limits.js';
import { cleanNames, oneName } from '../core/messages/addressing.js';
import { toChoice, toId, toInteger, toList, toMessageId, toObject, toSeconds, toText, toTime } from '../core/values.js';

type Schema = {
  type: 'string' | 'integer' | 'number' | 'object' | 'array';
  description?: string;
  enum?: string[];
  items?: { type: 'string' };
  minimum?: number;
  maximum?: number;
};

export interface Parameter<T> {
  schema: Schema;
  required?: true;
  read(argument: string, value: unknown): T;
}

export type Parameters = Record<string, Parameter<unknown>>;

export type Arguments<P extends Parameters> = {
  [K in keyof P]: ReturnType<P[K]['read']> | (P[K] extends { required: true } ? never : undefined);
};

export function required<T>(parameter: Parameter<T>): Parameter<T> & { required: true } {
  return { ...parameter, required: true };
}

export function text(description: string): Parameter<string> {
  return { schema: { type: 'string', description }, read: toText };
}

export function time(description: string): Parameter<number> {
  return { schema: { type: 'string', description }, read: toTime };
}

export function seconds(description: string): Parameter<number> {
  return { schema: { type: 'number', description }, read: toSeconds };
}

export function messageId(description: string): Parameter<number> {
  return { schema: { type: 'integer', description }, read: toMessageId };
}

export function position(description: string): Parameter<number> {
  return { schema: { type: 'integer', description }, read: (argument, value) => toInteger(argument, value, 0) };
}

export function object(description: string): Parameter<Record<string, unknown>> {
  return { schema: { type: 'object', description }, read: toObject };
}

export function list(description: string): Parameter<string[]> {
  return { schema: { type: 'array', items: { type: 'string' }, description }, read: toList };
}

export function names(description: string): Parameter<string[] | undefined> {
  return { ...list(description), read: (argument, value) => cleanNames(argument, toList(argument, value)) };
}

export function name(description: string): Parameter<string | undefined> {
  return { ...text(description), read: (argument, value) => oneName(argument, toList(argument, value)) };
}

export function id(description: string, letter: 'T' | 'P'): Parameter<number> {
  return { ...text(description), read: (argument, value) => toId(argument, value, letter) };
}

export function count(description: string): Parameter<number> {
  return {
    schema: { type: 'integer', description, minimum: 1, maximum: LIMITS.count },
    read: (argument, value) => toInteger(argument, value, 1, LIMITS.count),
  };
}

export function choice<T extends string>(description: string, choices: readonly T[]): Parameter<T> {
  return {
    schema: { type: 'string', description, enum: [...choices] },
    read: (argument, value) => toChoice(argument, value, choices),
  };
}

export function inputSchema(parameters: Parameters): ListedTool['inputSchema'] {
  const entries = Object.entries(parameters);
  const needed = entries.filter(([, parameter]) => parameter.required).map(([name]) => name);
  const properties = Object.fromEntries(entries.map(([name, { schema }]) => [name, schema]));
  return { type: 'object', properties, ...(needed.length > 0 && { required: needed }) };
}

export function readArguments<P extends Parameters>(parameters: P, given: Record<string, unknown>): Arguments<P> {
  const unknown = Object.keys(given).find(
    (name) => !Object.hasOwn(parameters, name) && !CLIENT_ARGUMENTS.includes(name),
  );
  if (unknown !== undefined) {
    throw new BadInput(
      `Unknown argument ${quote(unknown)}.`,
      `Valid arguments: ${Object.keys(parameters).join(', ')}.`,
    );
  }
  const values: Record<string, unknown> = {};
  for (const [name, parameter] of Object.entries(parameters)) {
    const value = given[name] ?? '';
    if (value !== '') values[name] = parameter.read(name, value);
    else if (parameter.required)
      throw new BadInput(`${name} is blank or missing.`, `It is required: ${parameter.schema.description}`);
  }
  return values as Arguments<P>;
}
