import { isCompound } from '../facts/facts.ts';
import type { Unit } from '../resolve/unit.ts';
import type { Routing } from './types.ts';

/** The modules through which an application declares routes that are not read. */
const UNREAD =
  /^(?:@adonisjs\/core\/services\/router|@ioc:Adonis\/Core\/Route|@feathersjs\/feathers|@loopback\/rest|@ts-rest\/core|@orpc\/server|@solidjs\/start\/router|@tanstack\/react-start|express-openapi|pyramid\.config|cherrypy|connexion|flask_admin(?:\..+)?|flask_appbuilder|flask_classful|twisted\.web\.resource|github\.com\/(?:gogf\/gf\S*\/ghttp|revel\/revel|emicklei\/go-restful\S*))$/;

export function noteUnread({ entities }: Unit, { gaps }: Routing): void {
  const found = entities.find(({ kind, value }) => {
    if (kind !== 'import') return false;
    const source = isCompound(value) && value[0] === 'member' ? value[1] : value;
    return isCompound(source) && source[0] === 'module' && UNREAD.test(source[1]);
  });
  if (found) gaps.push({ kind: 'unread', line: found.line });
}
