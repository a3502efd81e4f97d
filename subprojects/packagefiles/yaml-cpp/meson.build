project('yaml-cpp', 'cpp', version: '0.7.0', license: 'MIT', default_options: ['warning_level=0', 'werror=false'])

sources = files(
  'src/binary.cpp',
  'src/convert.cpp',
  'src/depthguard.cpp',
  'src/directives.cpp',
  'src/emit.cpp',
  'src/emitfromevents.cpp',
  'src/emitter.cpp',
  'src/emitterstate.cpp',
  'src/emitterutils.cpp',
  'src/exceptions.cpp',
  'src/exp.cpp',
  'src/memory.cpp',
  'src/node.cpp',
  'src/node_data.cpp',
  'src/nodebuilder.cpp',
  'src/nodeevents.cpp',
  'src/null.cpp',
  'src/ostream_wrapper.cpp',
  'src/parse.cpp',
  'src/parser.cpp',
  'src/regex_yaml.cpp',
  'src/scanner.cpp',
  'src/scanscalar.cpp',
  'src/scantag.cpp',
  'src/scantoken.cpp',
  'src/simplekey.cpp',
  'src/singledocparser.cpp',
  'src/stream.cpp',
  'src/tag.cpp',
)

# This release counts on <cstdint> arriving with other headers, which newer standard libraries no longer do.
yaml_cpp = static_library('yaml-cpp', sources,
  include_directories: 'include',
  cpp_args: ['-DYAML_CPP_STATIC_DEFINE', '-include', 'cstdint'])
yaml_cpp_dep = declare_dependency(
  link_with: yaml_cpp,
  include_directories: 'include',
  compile_args: '-DYAML_CPP_STATIC_DEFINE')
