project('gpuspec', 'cpp',
  version: '0.2.0',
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
if get_option('b_sanitize') != 'none'
  add_project_arguments('-fno-sanitize-recover=all', '-D_GLIBCXX_ASSERTIONS', '-g1', language: 'cpp')
  # The sanitizers' tables would need millions of relocations at every start.
  add_project_link_arguments(cxx.get_supported_link_arguments('-no-pie'), language: 'cpp')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
endif

wants_static = get_option('static').allowed() and get_option('b_sanitize') == 'none'

cli11_dep = dependency('CLI11', include_type: 'system')
json_dep = dependency('nlohmann_json', include_type: 'system')
yaml_dep = dependency('yaml-cpp', include_type: 'system', static: wants_static)
# Headers alone: src/core/fmt_runtime.cpp compiles the rest, since Debian has no libfmt.a.
fmt_dep = dependency('fmt', include_type: 'system').partial_dependency(compile_args: true, includes: true)
threads_dep = dependency('threads')

# A subproject is not built yet, so only a system's yaml-cpp can be tried.
link_statically = get_option('static').require(
  wants_static and cxx.links('#include <string>\nint main() { return std::string("a").empty(); }',
    args: '-static',
    dependencies: yaml_dep.type_name() == 'internal' ? [] : [yaml_dep],
    name: 'static linking'),
  error_message: 'it takes static C, C++ and yaml-cpp libraries, and no sanitizer').allowed()

headers = include_directories('include')
subdir('src')

gpuspec = executable('gpuspec', 'src/main.cpp',
  cpp_args: '-DGPUSPEC_VERSION="@0@"'.format(meson.project_version()),
  link_args: (link_statically ? ['-static'] : []) + cxx.get_supported_link_arguments('-Wl,--gc-sections'),
  dependencies: gpuspec_dep,
  install: true)
install_symlink('kubectl-gpuspec', pointing_to: 'gpuspec', install_dir: get_option('bindir'))

subdir('completions')
subdir('man')
install_data('docs/gpuspec.schema.json', install_dir: get_option('datadir') / 'gpuspec')
subdir('tests')
