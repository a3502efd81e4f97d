sources = []
subdir('core')
subdir('document')
subdir('catalog')
subdir('spec')
subdir('kube')
subdir('launch')
subdir('platform')
subdir('render')
subdir('cel')
subdir('cluster')
subdir('autoscale')
subdir('live')
subdir('verdict')
subdir('check')
subdir('report')
subdir('commands')
subdir('cli')

library = static_library('gpuspec', sources,
  include_directories: headers,
  dependencies: [cli11_dep, fmt_dep, json_dep, threads_dep, yaml_dep])
gpuspec_dep = declare_dependency(link_with: library, include_directories: headers, dependencies: [fmt_dep, threads_dep])
