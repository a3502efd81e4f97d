sources += files(
  'decode.cpp',
  'hcl.cpp',
  'item_stream.cpp',
  'json.cpp',
  'mask.cpp',
  'node.cpp',
  'reader.cpp',
  'scalar.cpp',
  'splitter.cpp',
  'tree_builder.cpp',
  'yaml_parser.cpp',
  'yaml_writer.cpp',
)
