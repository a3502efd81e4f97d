sources += files(
  'cli.cpp',
  'complete.cpp',
  'help.cpp',
  'interface.cpp',
  'parse.cpp',
  'roles.cpp',
)
