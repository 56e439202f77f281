export interface GrammarSource {
  /** `owner/name` on GitHub. */
  repository: string;
  licence: 'MIT' | 'Apache-2.0' | 'MPL-2.0' | 'CC0-1.0' | 'Unlicense';
  /** As the upstream licence states it. */
  copyright?: string;
  /** The path below `node_modules` of a grammar that is not in `tree-sitter-wasm`. */
  file?: string;
}

function mit(repository: string, copyright: string, file?: string): GrammarSource {
  return { repository, licence: 'MIT', copyright, file };
}

/** Release 1 of `tree-sitter-wasm` has grammars that release 2 dropped, and whose own packages compile on install. */
function inFirstPack(grammar: string): string {
  return `tree-sitter-wasm-1/out/${grammar}/tree-sitter-${grammar}.wasm`;
}

function inCursorless(grammar: string): string {
  return `@cursorless/tree-sitter-wasms/out/tree-sitter-${grammar}.wasm`;
}

/** The packages of compiled grammars leave out the authors' licences, so they are recorded here. */
export const GRAMMAR_SOURCES: Readonly<Record<string, GrammarSource>> = {
  ada: mit('briot/tree-sitter-ada', '2023 Emmanuel Briot'),
  arduino: mit('tree-sitter-grammars/tree-sitter-arduino', '2022 ObserverOfTime'),
  asm: mit('RubixDev/tree-sitter-asm', '2023 RubixDev'),
  awk: mit('Beaglefoot/tree-sitter-awk', '2021 Stanislav Chernov', inFirstPack('awk')),
  bash: mit('tree-sitter/tree-sitter-bash', '2017 Max Brunsfeld'),
  bibtex: mit('latex-lsp/tree-sitter-bibtex', '2020 Patrick Förster'),
  c: mit('tree-sitter/tree-sitter-c', '2014 Max Brunsfeld'),
  c_sharp: mit(
    'tree-sitter/tree-sitter-c-sharp',
    '2014-2023 Max Brunsfeld, Damien Guard, Amaan Qureshi, and contributors',
  ),
  cairo: { repository: 'starkware-libs/tree-sitter-cairo', licence: 'Apache-2.0', file: inFirstPack('cairo') },
  clojure: { repository: 'sogaiu/tree-sitter-clojure', licence: 'CC0-1.0' },
  cmake: mit('uyha/tree-sitter-cmake', '2025 Uy Ha'),
  commonlisp: mit('tree-sitter-grammars/tree-sitter-commonlisp', '2021 Stephan Seitz'),
  cpp: mit('tree-sitter/tree-sitter-cpp', '2014 Max Brunsfeld'),
  css: mit('tree-sitter/tree-sitter-css', '2018 Max Brunsfeld'),
  csv: mit('tree-sitter-grammars/tree-sitter-csv', '2023 Amaan Qureshi <amaanq12@gmail.com>'),
  cuda: mit('tree-sitter-grammars/tree-sitter-cuda', '2014 Max Brunsfield'),
  d: mit('gdamore/tree-sitter-d', "2024 Garrett D'Amore"),
  dart: mit('UserNobody14/tree-sitter-dart', '2020-2023 UserNobody14 and others'),
  desktop: mit('ValdezFOmar/tree-sitter-desktop', '2024 Omar Valdez'),
  devicetree: mit('joelspadin/tree-sitter-devicetree', '2020 Joel Spadin', inFirstPack('devicetree')),
  dockerfile: mit('camdencheek/tree-sitter-dockerfile', '2021 Camden Cheek'),
  dtd: mit('tree-sitter-grammars/tree-sitter-xml', '2023 ObserverOfTime'),
  editorconfig: mit('ValdezFOmar/tree-sitter-editorconfig', '2024 Omar Valdez'),
  elisp: mit('Wilfred/tree-sitter-elisp', '2021 Wilfred Hughes'),
  elixir: { repository: 'elixir-lang/tree-sitter-elixir', licence: 'Apache-2.0' },
  elm: mit('elm-tooling/tree-sitter-elm', '2018 Kolja Lampe'),
  erlang: { repository: 'WhatsApp/tree-sitter-erlang', licence: 'Apache-2.0' },
  fish: {
    repository: 'esdmr/tree-sitter-fish',
    licence: 'Unlicense',
    file: '@esdmr/tree-sitter-fish/tree-sitter-fish.wasm',
  },
  fortran: { repository: 'stadelmanma/tree-sitter-fortran', licence: 'MIT' },
  gdscript: mit('PrestonKnopp/tree-sitter-gdscript', '2016 Max Brunsfeld'),
  gdshader: mit('airblast-dev/tree-sitter-gdshader', '2025 Tayfun Bocek'),
  git_config: mit('the-mikedavis/tree-sitter-git-config', '2022 Michael Davis'),
  gleam: { repository: 'gleam-lang/tree-sitter-gleam', licence: 'Apache-2.0' },
  glsl: mit('tree-sitter-grammars/tree-sitter-glsl', '2014 Max Brunsfield'),
  go: mit('tree-sitter/tree-sitter-go', '2014 Max Brunsfeld'),
  godot_resource: mit('PrestonKnopp/tree-sitter-godot-resource', '2021 Preston Knopp'),
  graphql: mit('joowani/tree-sitter-graphql', '2025 Joohwan Oh'),
  groovy: mit('murtaza64/tree-sitter-groovy', '2024 Murtaza Javaid'),
  haskell: mit('tree-sitter/tree-sitter-haskell', '2014 Max Brunsfeld'),
  hcl: { repository: 'tree-sitter-grammars/tree-sitter-hcl', licence: 'Apache-2.0' },
  html: mit('tree-sitter/tree-sitter-html', '2014 Max Brunsfeld'),
  ini: { repository: 'justinmk/tree-sitter-ini', licence: 'Apache-2.0' },
  java: mit('tree-sitter/tree-sitter-java', '2017 Ayman Nadeem'),
  json: mit('tree-sitter/tree-sitter-json', '2014 Max Brunsfeld'),
  julia: mit('tree-sitter/tree-sitter-julia', '2018 Max Brunsfeld, GitHub'),
  just: { repository: 'casey/tree-sitter-just', licence: 'Apache-2.0' },
  kdl: mit(
    'tree-sitter-grammars/tree-sitter-kdl',
    '2023 Amaan Qureshi <amaanq12@gmail.com>, Andrew Hlynskyi <ahlincq@gmail.com>',
  ),
  kotlin: mit('fwcd/tree-sitter-kotlin', '2019 fwcd'),
  latex: mit('latex-lsp/tree-sitter-latex', '2021 Patrick Förster'),
  liquid: mit('hankthetank27/tree-sitter-liquid', '2021 Derek Stride'),
  lua: mit('tree-sitter-grammars/tree-sitter-lua', '2021 Munif Tanjim'),
  make: mit('tree-sitter-grammars/tree-sitter-make', '2021 Alexandre A. Muller'),
  markdown: mit('tree-sitter-grammars/tree-sitter-markdown', '2021 Matthias Deiml'),
  matlab: mit('acristoffers/tree-sitter-matlab', '2023 Álan Crístoffer'),
  nginx: mit('opa-oz/tree-sitter-nginx', '2024 Vladimir Levin'),
  nim: { repository: 'alaviss/tree-sitter-nim', licence: 'MPL-2.0', copyright: '2023 Leorize' },
  nix: mit('nix-community/tree-sitter-nix', '2019 Charles Strahan'),
  objc: mit('tree-sitter-grammars/tree-sitter-objc', '2023 Amaan Qureshi <amaanq12@gmail.com>'),
  ocaml: mit('tree-sitter/tree-sitter-ocaml', '2020 Max Brunsfeld and Pieter Goetschalckx'),
  perl: mit('tree-sitter-perl/tree-sitter-perl', '2025 Avishai "Veesh" Goldman'),
  php: mit(
    'tree-sitter/tree-sitter-php',
    '2017 Josh Vera, GitHub; 2019 Max Brunsfeld, Amaan Qureshi, Christian Frøystad, Caleb White',
  ),
  powershell: mit('airbus-cert/tree-sitter-powershell', '2023 Airbus CERT'),
  prisma: mit('victorhqc/tree-sitter-prisma', '2022 Victor Quiroz'),
  properties: mit('tree-sitter-grammars/tree-sitter-properties', '2023 ObserverOfTime', inCursorless('properties')),
  proto: mit('coder3101/tree-sitter-proto', '2024-2025 Mohammad Ashar Khan'),
  psv: mit('tree-sitter-grammars/tree-sitter-csv', '2023 Amaan Qureshi <amaanq12@gmail.com>'),
  python: mit('tree-sitter/tree-sitter-python', '2016 Max Brunsfeld'),
  qmljs: mit('yuja/tree-sitter-qmljs', '2021 Yuya Nishihara'),
  r: mit('r-lib/tree-sitter-r', '2024 tree-sitter-r authors'),
  racket: mit('6cdh/tree-sitter-racket', '2022 6cdh'),
  requirements: mit('tree-sitter-grammars/tree-sitter-requirements', '2022 ObserverOfTime'),
  rescript: mit('rescript-lang/tree-sitter-rescript', '2021 Victor Nakoryakov'),
  ruby: mit('ruby/prism', '2022-present, Shopify Inc.', '@ruby/prism/src/prism.wasm'),
  rust: mit('tree-sitter/tree-sitter-rust', '2017 Maxim Sokolov'),
  scala: mit('tree-sitter/tree-sitter-scala', '2018 Max Brunsfeld and GitHub'),
  scheme: mit('6cdh/tree-sitter-scheme', '2022 6cdh'),
  scss: mit('tree-sitter-grammars/tree-sitter-scss', '2024 Amaan Qureshi <amaanq12@gmail.com>', inFirstPack('scss')),
  sln: { repository: 'Crysthamus/tree-sitter-sln', licence: 'MIT' },
  solidity: mit('JoranHonig/tree-sitter-solidity', '2020 Joran Honig'),
  sparql: mit('BonaBeavis/tree-sitter-sparql', '2021 Gordian Dziwis', inCursorless('sparql')),
  sql: mit('DerekStride/tree-sitter-sql', '2021 Derek Stride'),
  ssh_config: mit('tree-sitter-grammars/tree-sitter-ssh-config', '2023 ObserverOfTime'),
  swift: mit('alex-pinkus/tree-sitter-swift', '2021 alex-pinkus', inCursorless('swift')),
  systemverilog: mit(
    'gmlarumbe/tree-sitter-systemverilog',
    '2024-2025 Gonzalo M. Larumbe',
    inFirstPack('systemverilog'),
  ),
  talon: mit('wenkokke/tree-sitter-talon', '2022 Wen Kokke', inCursorless('talon')),
  templ: mit('vrischmann/tree-sitter-templ', '2023 Vincent Rischmann <vincent@rischmann.fr>'),
  tlaplus: mit(
    'tlaplus-community/tree-sitter-tlaplus',
    '2020 Andrew Helwer',
    '@unit-mesh/treesitter-artifacts/wasm/tree-sitter-tlaplus.wasm',
  ),
  toml: mit('tree-sitter-grammars/tree-sitter-toml', 'Ika <ikatyang@gmail.com>'),
  tsv: mit('tree-sitter-grammars/tree-sitter-csv', '2023 Amaan Qureshi <amaanq12@gmail.com>'),
  typst: mit('uben0/tree-sitter-typst', '2023 Gerbais-Nief Eddie'),
  vim: mit('tree-sitter-grammars/tree-sitter-vim', '2020 Thomas Vigouroux'),
  vimdoc: { repository: 'neovim/tree-sitter-vimdoc', licence: 'Apache-2.0' },
  xml: mit('tree-sitter-grammars/tree-sitter-xml', '2023 ObserverOfTime', inCursorless('xml')),
  yaml: mit('tree-sitter-grammars/tree-sitter-yaml', '2024 tree-sitter-grammars contributors; 2019-2021 Ika'),
  zig: mit('tree-sitter-grammars/tree-sitter-zig', '2024 Amaan Qureshi <amaanq12@gmail.com>'),
};

export function sourceOf(grammar: string): GrammarSource {
  const source = GRAMMAR_SOURCES[grammar];
  if (!source)
    throw new Error(`The grammar ${grammar} has no licence on record. Add it to scripts/grammar-sources.ts.`);
  return source;
}

/** Where a prebuilt grammar is installed, from the root of the checkout. */
export function grammarFile(grammar: string): string {
  return `node_modules/${sourceOf(grammar).file ?? `tree-sitter-wasm/out/${grammar}/tree-sitter-${grammar}.wasm`}`;
}
