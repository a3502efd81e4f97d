project('gpuspec', 'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2', 'warning_level=2', 'b_ndebug=true'])

cxx = meson.get_compiler('cpp')

# Designated initialisers leave out the members that keep their defaults.
add_project_arguments(
  cxx.get_supported_arguments('-Wshadow', '-Wno-missing-field-initializers', '-ffunction-sections'),
  language: 'cpp')
# GCC 12 reports overlaps that cannot happen inside std::string (GCC bug 105329).
if cxx.get_id() == 'gcc' and cxx.version().version_compare('<13')
  add_project_arguments('-Wno-restrict', language: 'cpp')
endif

link_statically = get_option('static').require(
  get_option('b_sanitize') == 'none'
  and cxx.links('#include <string>\nint main() { return std::string("a").empty(); }', args: '-static', name: 'static linking'),
  error_message: 'this toolchain cannot link statically').allowed()

cli11_dep = dependency('CLI11', include_type: 'system')
json_dep = dependency('nlohmann_json', include_type: 'system')
yaml_dep = dependency('yaml-cpp', static: link_statically, include_type: 'system')
# Headers alone: src/core/fmt_runtime.cpp compiles the rest, since Debian has no libfmt.a.
fmt_dep = dependency('fmt', include_type: 'system').partial_dependency(compile_args: true, includes: true)
threads_dep = dependency('threads')

headers = include_directories('include')
subdir('src')

gpuspec = executable('gpuspec', 'src/main.cpp',
  cpp_args: '-DGPUSPEC_VERSION="@0@"'.format(meson.project_version()),
  link_args: (link_statically ? ['-static'] : []) + cxx.get_supported_link_arguments('-Wl,--gc-sections'),
  dependencies: gpuspec_dep,
  install: true)

subdir('tests')
