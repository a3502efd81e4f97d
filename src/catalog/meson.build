sources += files(
  'accelerators.cpp',
  'boards.cpp',
  'chips.cpp',
  'ec2_table.cpp',
  'gke_families.cpp',
  'keys.cpp',
  'machine_table.cpp',
  'machines.cpp',
  'mig.cpp',
  'mig_tables.cpp',
  'model_tables.cpp',
  'tpu.cpp',
)
