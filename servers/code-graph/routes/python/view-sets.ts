// The routes that a router of Django REST framework makes for a view set.
import { lastName, textOf } from '../../facts/facts.ts';
import { named } from '../../resolve/values.ts';
import { itemsOf, nodesOf } from '../arguments.ts';
import type { Declaring } from '../calls.ts';
import { pathAt } from '../paths.ts';
import { routerKey, routerOf } from '../routers.ts';
import { declarationOf, optionOf, positionalOf, settle } from '../terms.ts';
import { joinRoute, type RouteFile } from '../types.ts';
import { lineageOf } from '../frameworks/lineage.ts';
import { statementsOf, subjectOf } from '../frameworks/stored-statements.ts';

const FRAMEWORK = 'django';
/** Each standard action with its method, its path, and the library's classes that provide it. */
const ACTIONS: [name: string, method: string, path: string, bases: RegExp][] = [
  ['list', 'GET', '', /ModelViewSet$|^ListModelMixin$|^List\w*APIView$/],
  ['create', 'POST', '', /^ModelViewSet$|^CreateModelMixin$|CreateAPIView$/],
  ['retrieve', 'GET', '<pk>/', /ModelViewSet$|^RetrieveModelMixin$|^Retrieve\w*APIView$/],
  ['update', 'PUT', '<pk>/', /^ModelViewSet$|^UpdateModelMixin$|Update\w*APIView$/],
  ['partial_update', 'PATCH', '<pk>/', /^ModelViewSet$|^UpdateModelMixin$|Update\w*APIView$/],
  ['destroy', 'DELETE', '<pk>/', /^ModelViewSet$|^DestroyModelMixin$|DestroyAPIView$/],
];

/** `router.register('users', UserViewSet)`. */
export function findViewSet(call: Declaring): void {
  const { resolver, reference, from, routing, values } = call;
  const [first, second] = positionalOf(values);
  const [written, given] = [
    first ?? optionOf(resolver, values, 'prefix'),
    second ?? optionOf(resolver, values, 'viewset'),
  ];
  const registered = written && given && settle(resolver, given).entity;
  const variable = registered?.kind === 'class' ? declarationOf(resolver, call.receiver)?.entity : undefined;
  if (!registered || !variable) return;
  const viewSet = named([registered], 'scope');
  const lineage = lineageOf(resolver, registered);
  for (const type of lineage) resolver.project.dependOn(type);
  const bases = lineage.flatMap((type) => type.bases ?? []).map(({ target }) => lastName(target) ?? '');
  if (!bases.some((base) => base.endsWith('ViewSet') || base === 'ViewSetMixin')) return;

  const prefix = pathAt(call, written);
  const router = routerOf(call, call.receiver)?.key ?? '';
  // Unless `include` names the router, it is added to the `urlpatterns` of its file.
  routing.mounts.push({ parent: routerKey(variable.unit.file), child: router, prefix: '', byDefault: true });
  for (const type of lineage) routing.mounts.push({ parent: router, child: routerKey(type), prefix });
  const allowed = resolver.member(viewSet, 'http_method_names', 'value', from);
  const methods = allowed?.is === 'named' && itemsOf(allowed.entities[0]!.value).map(textOf);
  for (const [name, method, path, providers] of ACTIONS) {
    const own = nodesOf(resolver, resolver.member(viewSet, name, 'callee', from), from);
    if (own.length === 0 && !bases.some((base) => providers.test(base))) continue;
    if (methods && !methods.includes(method.toLowerCase())) continue;
    const handlers = own.length > 0 ? own : [lineage[0]!.node];
    const whole = joinRoute(`${prefix}/`, path);
    routing.routes.push({ framework: FRAMEWORK, router, method, path: whole, line: reference.line, handlers });
  }
}

/** An `@action` is a route wherever its class, or one derived from it, is registered. */
export function findViewSetActions({ resolver, unit, routing }: RouteFile): void {
  for (const action of statementsOf(resolver, unit)) {
    const handler = action.name === 'action' ? subjectOf(action) : undefined;
    if (!handler?.node) continue;
    const [, methods, path] = action.values;
    const route = {
      framework: FRAMEWORK,
      router: routerKey(handler.parent!),
      line: action.entity.line,
      ifMounted: true,
    };
    for (const method of itemsOf(methods))
      routing.routes.push({ ...route, method: textOf(method)!, path: textOf(path)!, handlers: [handler.node] });
  }
}
