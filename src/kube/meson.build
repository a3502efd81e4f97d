sources += files(
  'dra.cpp',
  'object.cpp',
  'pod.cpp',
  'requests.cpp',
  'scheduling.cpp',
  'workload_kinds.cpp',
)
