import { COMPUTED, MAX_PREFIXES, MORE_PREFIXES } from '../../routes/types.ts';
import { byLocation, counted, listing, shown, type Answer, type Page } from '../answer.ts';
import type { Graph, GraphNode } from '../graph.ts';
import { continuationsOf } from '../links.ts';
import { jsonOf, nameOf, locationAfter, locationOf } from '../symbols.ts';
import { remarksOnGaps } from './route-gaps.ts';

export function routes(graph: Graph, { query = '' }: { query: string | undefined }, page: Page): Answer {
  const words = query.toLowerCase().split(/\s+/);
  const found = graph
    .nodes("WHERE kind = 'route' ORDER BY test, substr(name, instr(name, ' ')), name, file, line")
    .filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
  const handlersOf = (route: GraphNode): GraphNode[] => continuationsOf(graph, route).sort(byLocation);
  const format = (route: GraphNode): string => {
    const handlers = handlersOf(route).map((handler) => `${nameOf(handler)} (${locationAfter(route, handler)})`);
    return `${shown(route.name)} ${locationOf(route)}${handlers.length > 0 ? ` → ${handlers.slice(0, 8).join(', ')}` : ''}${route.test ? ' [test]' : ''}`;
  };
  return listing(page, {
    title: `${counted(found.length, 'route')}${query && ` with "${shown(query)}"`}`,
    items: found,
    format,
    json: (route) => ({
      ...jsonOf(route),
      framework: route.signature,
      test: route.test === 1,
      handlers: handlersOf(route).map(jsonOf),
    }),
    notes: [
      found.some(({ name }) => name.includes(COMPUTED)) &&
        `${COMPUTED} stands for a part of a path that is computed at run time.`,
      found.some(({ name }) => name.includes(MORE_PREFIXES)) &&
        `${MORE_PREFIXES} stands for the prefixes of a router after its first ${MAX_PREFIXES}, which are not listed.`,
      ...remarksOnGaps(graph),
      found.length === 0 &&
        "Routes are read from Express, Koa, Fastify, Hono, hapi, Elysia, NestJS, Next.js, SvelteKit, Nuxt, Remix, Astro, Flask, FastAPI, Django, Starlette, Litestar, aiohttp, Tornado, Sanic, Spring, JAX-RS, Micronaut, Ktor, Go's net/http, gin, Echo, chi, Fiber, gorilla/mux, httprouter, huma, Rails, Sinatra, Grape, Laravel, Symfony, Slim, ASP.NET, Axum, Actix Web, Rocket, Vapor, Hummingbird, tRPC, gRPC, GraphQL and some others.",
    ],
  });
}
