import { RAZOR_FILE } from '../../languages/templates/razor.ts';
import type { Source, Statement } from '../statements/statement.ts';
import { readClasses } from './read-classes.ts';
import { readEndpoints } from './read-endpoints.ts';
import { readPages } from './read-pages.ts';
import { readSettings } from './read-settings.ts';

export function readAspNet(source: Source): Statement[] {
  if (RAZOR_FILE.test(source.path)) return readPages(source);
  return [...readClasses(source), ...readSettings(source), ...readEndpoints(source)];
}
