install_man(
  'gpuspec.1',
  'gpuspec-list-resources.1',
  'gpuspec-render.1',
  'gpuspec-resolve.1',
  'gpuspec-validate.1',
  'gpuspec.5',
)
