sources += files(
  'dra.cpp',
  'kind_readers.cpp',
  'kserve.cpp',
  'neighbours.cpp',
  'object.cpp',
  'pod.cpp',
  'rendezvous.cpp',
  'requests.cpp',
  'scheduling.cpp',
  'training_kinds.cpp',
  'workload_kinds.cpp',
)
