import { declare } from '../../facts/facts.ts';
import type { Language } from '../language.ts';
import { php } from './language.ts';

/**
 * Symfony's and Drupal's routes in YAML or XML. They hold no code, so they are no language of the list, but they name
 * PHP's classes and give prefixes to its files.
 */
export const routeConfig: Language = {
  name: 'route-config',
  family: 'php',
  grammar: 'php',
  extensions: [],
  walk: () => ({ declarations: [declare('file', '', -1, 1)], references: [] }),
  template: {
    path: /(?:^|\/)config\/(?:\w+_)?rout(?:es|ing)(?:\/.+|[_.-]\w+)?\.(?:ya?ml|xml)$|\.routing\.yml$/,
    program: () => '<?php ;',
  },
  crossFile: php.crossFile,
};
