sources += files(
  'diagnostic.cpp',
  'fmt_runtime.cpp',
  'names.cpp',
  'quantity.cpp',
  'rule.cpp',
  'source.cpp',
  'suggest.cpp',
  'text.cpp',
)
