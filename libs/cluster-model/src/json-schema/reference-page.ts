import type { JsonSchema } from './written-schema';

/** One structure with fields of its own, and every place at which it may stand. */
interface Section {
  readonly title: string;
  readonly schema: JsonSchema;
  readonly places: string[];
}

const INTRODUCTION = `# Spec reference

<!-- Generated from libs/cluster-model/src/schema. To refresh: UPDATE_GOLDEN=1 npm run -s jest -- libs/cluster-model/src/json-schema -->

Every field of a spec, from the same source as \`slipway validate\` and \`slipway schema\`. [The spec](spec.md) explains how
they work together and what an edit does. Text needs no quotes, even where it looks like a number. A setting of
Kubernetes or containerd with no default here gets Slipway's choice, which \`slipway render\` shows, or else the program's
own.`;

const INT32_MAX = 2 ** 31 - 1;

/** Markdown with a table for each structure. One that stands in several places has one table. */
export function referencePage(kinds: Readonly<Record<string, JsonSchema>>): string {
  const sections = new Map<string, Section>();
  const collect = (schema: JsonSchema, kind: string, path: string): void => {
    if (schema.items) collect(schema.items, kind, `${path}[]`);
    if (schema.additionalProperties) collect(schema.additionalProperties, kind, `${path}.*`);
    for (const option of schema.anyOf ?? []) collect(option, kind, path);
    const fields = Object.entries(schema.properties ?? {});
    if (fields.length === 0) return;
    const place = `${kind}${path}`;
    const section = sections.get(identity(schema)) ?? { title: titleOf(kind, path), schema, places: [] };
    sections.set(identity(schema), section);
    if (section.places.push(place) > 1) return;
    for (const [name, field] of fields) collect(field, kind, `${path}.${name}`);
  };
  for (const [kind, schema] of Object.entries(kinds)) collect(schema, kind, '');
  return `${[INTRODUCTION, ...[...sections.values()].flatMap((section) => blocksOf(section, sections))].join('\n\n')}\n`;
}

const identity = ({ properties, required }: JsonSchema) => JSON.stringify([properties, required]);
const code = (value: unknown) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
const row = (cells: readonly string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

function titleOf(kind: string, path: string): string {
  return path.startsWith('.spec.') ? path.slice('.spec.'.length).replaceAll('[]', '') : `${kind}${path}`;
}

function blocksOf({ title, schema, places }: Section, sections: ReadonlyMap<string, Section>): string[] {
  const rows = Object.entries(schema.properties ?? {}).map(([name, field]) => {
    // A default that a release may change is not in the schema: the description ends with it.
    const [meaning = '', stated = ''] = (field.description ?? '').split(/ By default,? (.*)\.$/);
    const fallback = schema.required?.includes(name) ? '**Required**' : (defaultOf(field) ?? stated);
    return row([code(name), typeOf(field, sections), fallback, meaning]);
  });
  const isDocument = places[0]?.includes('.') === false;
  const refused = schema.propertyNames?.not?.enum;
  return [
    `${isDocument ? '##' : '###'} ${title}`,
    ...(isDocument ? [] : [`At ${places.map(code).join(', ')}.${schema.maxProperties ? ' Set exactly one.' : ''}`]),
    [row(['Field', 'Type', 'Default', 'Meaning']), row(['-', '-', '-', '-']), ...rows].join('\n'),
    ...(refused ? [`These kops fields are refused, since Slipway decides them: ${refused.map(code).join(', ')}.`] : []),
  ];
}

function defaultOf({ default: value }: JsonSchema): string | undefined {
  return value === undefined || ['{}', '[]'].includes(JSON.stringify(value)) ? undefined : code(value);
}

function typeOf(schema: JsonSchema, sections: ReadonlyMap<string, Section>): string {
  const { anyOf, items, additionalProperties, minItems, maxItems, minimum, maximum = INT32_MAX } = schema;
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  if (choices) return [...new Set(choices.map(code))].join(' or ');
  if (anyOf) return anyOf.map((option) => typeOf(option, sections)).join(' or ');
  if (items) return `list of ${maxItems ? `${minItems ?? 0} to ${maxItems}: ` : ''}${typeOf(items, sections)}`;
  if (additionalProperties) return `map to ${typeOf(additionalProperties, sections)}`;
  if (schema.properties) {
    const title = sections.get(identity(schema))?.title;
    return title === undefined ? '`{}`' : `[${title}](#${title.toLowerCase().replaceAll('.', '')})`;
  }
  if (schema.type === 'boolean') return 'boolean';
  if (schema.type !== 'integer' && schema.type !== 'number') return 'text';
  if (minimum === undefined || minimum < -INT32_MAX) return 'integer';
  return maximum >= INT32_MAX ? `integer from ${minimum}` : `integer, ${minimum} to ${maximum}`;
}
