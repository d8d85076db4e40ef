import { RequestMethod, type Type } from '@nestjs/common';
import { HTTP_CODE_METADATA, METHOD_METADATA, PATH_METADATA, ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { MetadataScanner, Reflector } from '@nestjs/core';
import type { TokenRole } from '@slipway/contracts';
import * as z from 'zod';
import { type Permission, Requires } from '../access/access.guard';
import { LEAST_ROLE } from '../access/reach';
import { type Auditing, AuditRule } from '../audit/audited';
import type { Declared } from '../http/parsed';
import { readPrecondition } from '../http/precondition';

export interface Parameter {
  readonly name: string;
  readonly in: 'path' | 'query' | 'header';
  readonly form: z.ZodType;
}

export interface Route {
  readonly method: string;
  /** As it was declared, such as `/v1/clusters/:name`. */
  readonly path: string;
  readonly status: number;
  readonly role: TokenRole | 'anyone';
  readonly auditedAs: string | undefined;
  readonly parameters: readonly Parameter[];
  readonly body: Declared | undefined;
  readonly conditional: boolean;
}

/** What Nest keeps of a handler's parameter. */
interface Argument {
  readonly index: number;
  readonly data?: string | Declared;
  readonly pipes: readonly Partial<Declared>[];
  readonly factory?: unknown;
}

const PLACES = new Map<string, Parameter['in']>([
  [String(RouteParamtypes.PARAM), 'path'],
  [String(RouteParamtypes.QUERY), 'query'],
  [String(RouteParamtypes.HEADERS), 'header'],
]);

const reflector = new Reflector();

/** A controller's HTTP routes, from the same metadata by which they are served and guarded. */
export function routesOf(controller: Type): Route[] {
  const prototype = controller.prototype as Record<string, () => unknown>;
  return new MetadataScanner().getAllMethodNames(prototype).flatMap((name) => {
    const handler = prototype[name] as () => unknown;
    const method = reflector.get<RequestMethod | undefined>(METHOD_METADATA, handler);
    const permission = reflector.get<Permission | 'anyone' | undefined>(Requires, handler);
    // One that declares no permission refuses everyone.
    if (method === undefined || permission === undefined) return [];

    const declared = (Reflect.getMetadata(ROUTE_ARGS_METADATA, controller, name) ?? {}) as Record<string, Argument>;
    const all = Object.entries(declared).sort(([, a], [, b]) => a.index - b.index);
    const audit = reflector.get<Auditing | 'none' | undefined>(AuditRule, handler);
    const route = {
      method: RequestMethod[method],
      status:
        reflector.get<number | undefined>(HTTP_CODE_METADATA, handler) ?? (method === RequestMethod.POST ? 201 : 200),
      role: permission === 'anyone' ? permission : LEAST_ROLE[permission],
      auditedAs: typeof audit === 'object' ? audit.action : undefined,
      parameters: all.flatMap(([key, argument]) => parametersOf(key, argument)),
      body: all.map(([, { data }]) => data).find((data) => typeof data === 'object'),
      conditional: all.some(([, { factory }]) => factory === readPrecondition),
    };
    const pathsOf = (target: Type | typeof handler) => [reflector.get<string | string[]>(PATH_METADATA, target)].flat();
    const paths = pathsOf(controller).flatMap((start) => pathsOf(handler).map((end) => `${start}/${end}`));
    return paths.map((path) => ({ ...route, path: `/${path.split('/').filter(Boolean).join('/')}` }));
  });
}

function parametersOf(key: string, { data, pipes }: Argument): Parameter[] {
  const place = PLACES.get(key.slice(0, key.indexOf(':')));
  if (place === undefined) return [];
  const form = pipes[0]?.form ?? z.string().optional();
  if (typeof data === 'string') return [{ name: data, in: place, form }];
  const fields = form instanceof z.ZodObject ? Object.entries<z.ZodType>(form.shape) : [];
  return fields.map(([name, field]) => ({ name, in: place, form: field }));
}
