sources += files(
  'arguments.cpp',
  'launch.cpp',
  'launchers.cpp',
  'shell.cpp',
  'shell_words.cpp',
  'variables.cpp',
)
