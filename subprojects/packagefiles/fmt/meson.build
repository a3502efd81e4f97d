project('fmt', 'cpp', version: '9.1.0', license: 'MIT')

# Headers alone: gpuspec compiles fmt's engine itself.
fmt_dep = declare_dependency(include_directories: 'include')
