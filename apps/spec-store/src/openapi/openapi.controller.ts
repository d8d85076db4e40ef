import { Controller, Get, Header, type Type } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { Requires } from '../access/access.guard';
import { buildDocument } from './document';
import { routesOf } from './routes';

@Controller()
export class OpenApiController {
  private text: string | undefined;

  constructor(private readonly modules: ModulesContainer) {}

  /** Made on first use, so that starting takes no longer. */
  @Get(['v1/openapi.json', 'openapi.json'])
  @Header('content-type', 'application/json')
  @Requires('anyone')
  read(): string {
    return (this.text ??= JSON.stringify(this.build()));
  }

  private build(): object {
    const controllers = [...this.modules.values()].flatMap((module) => [...module.controllers.values()]);
    const routes = controllers.flatMap(({ metatype }) => routesOf(metatype as Type));
    return buildDocument(routes, process.env.SLIPWAY_BUILD_VERSION ?? 'unknown');
  }
}
