import type { Language } from '../language.ts';
import { erb } from '../templates/erb.ts';

export const ruby: Language = {
  name: 'ruby',
  extensions: ['.rb', '.rake', '.gemspec'],
  fileNames: ['Rakefile', 'Gemfile', 'Vagrantfile', 'Fastfile', 'Podfile', 'config.ru'],
  interpreters: ['ruby'],
  parser: 'prism',
  template: erb,
  crossFile: { modules: 'constants' },
};
