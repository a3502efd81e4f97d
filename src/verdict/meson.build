sources += files(
  'admission.cpp',
  'device_filter.cpp',
  'device_plugin.cpp',
  'expand.cpp',
  'explain.cpp',
  'filters.cpp',
  'judge.cpp',
  'node_filters.cpp',
  'placement.cpp',
  'queue.cpp',
  'resource_filter.cpp',
  'scheduler.cpp',
)
