sources += files(
  'autoscaler_status.cpp',
  'cloud_json.cpp',
  'config_pools.cpp',
  'gke_machines.cpp',
  'gke_pools.cpp',
  'karpenter_machines.cpp',
  'karpenter_pools.cpp',
  'karpenter_sizes.cpp',
  'node_claims.cpp',
  'node_groups.cpp',
  'reading.cpp',
  'shapes.cpp',
)
