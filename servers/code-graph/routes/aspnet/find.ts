import type { RouteFile } from '../types.ts';
import { findControllerRoutes } from './controllers.ts';
import { findFastEndpoints } from './fast-endpoints.ts';
import { mountModules } from './modules.ts';
import { findRazorHandlers, findRazorPages } from './pages.ts';
import { findEndpoints } from './wrappers.ts';

export const ASPNET_FINDERS: ((file: RouteFile) => void)[] = [
  findControllerRoutes,
  findRazorPages,
  findRazorHandlers,
  findFastEndpoints,
  mountModules,
  findEndpoints,
];
