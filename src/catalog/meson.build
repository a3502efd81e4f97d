sources += files(
  'accelerators.cpp',
  'ec2_table.cpp',
  'keys.cpp',
  'machine_table.cpp',
  'machines.cpp',
  'mig.cpp',
  'mig_tables.cpp',
  'model_tables.cpp',
  'tpu.cpp',
)
