import { readFileSync } from 'node:fs';
import avro, { type Type } from 'avsc';

export type SchemaName = 'url-event' | 'labelled-event' | 'dead-letter';

const types = new Map<SchemaName, Type>();

export function schemaText(name: SchemaName): string {
  return readFileSync(new URL(import.meta.resolve(`#package/schemas/${name}.avsc`)), 'utf8');
}

export function schemaType(name: SchemaName): Type {
  const type = types.get(name) ?? avro.Type.forSchema(JSON.parse(schemaText(name)), { wrapUnions: false });
  types.set(name, type);
  return type;
}
