sources += files(
  'diagnostic.cpp',
  'edit.cpp',
  'fmt_runtime.cpp',
  'names.cpp',
  'posix.cpp',
  'quantity.cpp',
  'rule.cpp',
  'slips.cpp',
  'source.cpp',
  'suggest.cpp',
  'text.cpp',
  'word_finder.cpp',
)
