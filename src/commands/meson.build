sources += files(
  'files.cpp',
  'list.cpp',
  'list_hardware.cpp',
  'parallel.cpp',
  'planner.cpp',
  'render.cpp',
  'resolve.cpp',
  'scan.cpp',
  'snapshots.cpp',
  'validate.cpp',
)
