import type { Language } from '../language.ts';
import { erb } from '../templates/erb.ts';
import { walk } from './walk.ts';

/** Indentation, and a comment line without any character that could end a string or a list of words. */
const STRIPPABLE = /^[ \t]*#[\w \t#.,:;=*?-]*$|^[ \t]+(?![ \t]|=begin|=end|__END__)/gm;

export const ruby: Language = {
  name: 'ruby',
  extensions: ['.rb', '.rake', '.gemspec'],
  fileNames: ['Rakefile', 'Gemfile', 'Vagrantfile', 'Fastfile', 'Podfile', 'config.ru'],
  interpreters: ['ruby'],
  walk,
  template: erb,
  crossFile: { modules: 'constants', preprocess: (source) => source.replace(STRIPPABLE, '') },
};
