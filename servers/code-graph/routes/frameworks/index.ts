import { findAnnotatedRoutes } from '../jvm/controllers.ts';
import { findPathPrefixes } from '../jvm/path-prefixes.ts';
import { findGoRoutes } from '../go/run.ts';
import type { RouteFile } from '../types.ts';
import { ASPNET_FINDERS } from '../aspnet/find.ts';
import { findAstroRoutes } from '../files/astro.ts';
import { findDjangoRoutes } from '../python/django.ts';
import { findGroupedRoutes } from './groups.ts';
import { findRackRoutes } from '../ruby/rack.ts';
import { findRailsRoutes } from '../ruby/rails.ts';
import { findGraphqlRoutes } from './graphql.ts';
import { findGrpcRoutes } from './grpc.ts';
import { findNextRoutes } from '../files/next.ts';
import { findNuxtRoutes } from '../files/nuxt.ts';
import { findRemixRoutes } from '../files/remix.ts';
import { findSvelteKitRoutes } from '../files/sveltekit.ts';
import { findPhpRoutes } from '../php/find.ts';
import { findSymfonyConfig } from '../php/symfony.ts';
import { findTrpcRoutes } from '../javascript/trpc.ts';
import { attemptRoutes } from '../limits.ts';
import { findTornadoRoutes } from '../python/view-classes.ts';
import { findViewSetActions } from '../python/view-sets.ts';

type Finder = (file: RouteFile) => void;

const BY_FAMILY: Record<string, Finder[] | undefined> = {
  javascript: [findNextRoutes, findSvelteKitRoutes, findNuxtRoutes, findRemixRoutes, findAstroRoutes, findTrpcRoutes],
  rust: [(file) => findGroupedRoutes(file, 'axum')],
  php: [findSymfonyConfig, findPhpRoutes],
  csharp: ASPNET_FINDERS,
  python: [findDjangoRoutes, findViewSetActions, findTornadoRoutes],
  go: [findGoRoutes],
  java: [findAnnotatedRoutes, findPathPrefixes, (file) => findGroupedRoutes(file, 'ktor')],
  swift: [(file) => findGroupedRoutes(file, 'vapor')],
  ruby: [findRailsRoutes, findRackRoutes],
};
const FOR_ALL: Finder[] = [findGraphqlRoutes, findGrpcRoutes];

export function findFrameworkRoutes(file: RouteFile): void {
  for (const find of [...(BY_FAMILY[file.unit.family] ?? []), ...FOR_ALL]) attemptRoutes(file, 1, () => find(file));
}
