sources += files(
  'decode.cpp',
  'hcl.cpp',
  'json.cpp',
  'node.cpp',
  'reader.cpp',
  'scalar.cpp',
  'splitter.cpp',
  'tree_builder.cpp',
  'yaml_parser.cpp',
  'yaml_writer.cpp',
)
