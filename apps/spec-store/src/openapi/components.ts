import * as contracts from '@slipway/contracts';
import * as z from 'zod';

type JsonSchema = z.core.JSONSchema._JSONSchema;
type Io = 'input' | 'output';

/** What a caller sends may leave defaults out, so it is another schema than the same thing in an answer. */
function nameOf(exported: string, io: Io): string {
  return io === 'output' || exported.endsWith('Request') ? exported : `${exported}Input`;
}

function registryOf(io: Io) {
  const registry = z.registry<{ id: string }>();
  for (const [name, value] of Object.entries<unknown>(contracts)) {
    if (value instanceof z.ZodObject || value instanceof z.ZodUnion) registry.add(value, { id: nameOf(name, io) });
  }
  return registry;
}

/** Turns zod's schemas into JSON Schema, and gathers those that libs/contracts exports, under their names. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};
  private readonly registries = { input: registryOf('input'), output: registryOf('output') };

  describe(schema: z.ZodType, io: Io): JsonSchema {
    // zod refers to a named schema only from within another.
    const described = z.toJSONSchema(z.array(schema), {
      io,
      metadata: this.registries[io],
      override: ({ jsonSchema }) => {
        // A later server may add fields to an answer.
        if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
        delete jsonSchema.id;
      },
    });
    const text = JSON.stringify(described).replaceAll('"$ref":"#/$defs/', '"$ref":"#/components/schemas/');
    const { items, $defs } = JSON.parse(text) as { items: JsonSchema; $defs?: Record<string, JsonSchema> };
    Object.assign(this.schemas, $defs);
    return items;
  }
}
