sources += files(
  'github.cpp',
  'identity.cpp',
  'json.cpp',
  'junit.cpp',
  'sarif.cpp',
  'terminal.cpp',
  'text.cpp',
)
