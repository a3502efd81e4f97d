sources += files(
  'evaluator.cpp',
  'expression.cpp',
  'parser.cpp',
  'regex.cpp',
  'version.cpp',
)
