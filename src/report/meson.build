sources += files(
  'github.cpp',
  'json.cpp',
  'junit.cpp',
  'sarif.cpp',
  'terminal.cpp',
  'text.cpp',
)
