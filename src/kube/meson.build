sources += files(
  'dra.cpp',
  'object.cpp',
  'pod.cpp',
  'scheduling.cpp',
  'workload_kinds.cpp',
)
