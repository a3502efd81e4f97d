sources += files(
  'candidates.cpp',
  'gke_pool.cpp',
  'manifests.cpp',
  'operator_config.cpp',
  'pod_editor.cpp',
  'pod_rewriter.cpp',
  'pools.cpp',
  'resolution.cpp',
  'slices.cpp',
  'template.cpp',
  'workload.cpp',
)
