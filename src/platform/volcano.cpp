// Volcano's vGPUs: a share of a GPU in resource keys.
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::platform {

extern const AllocatorDescription volcano{.title = "Volcano",
                                          .keys = catalog::KeyRole::Volcano,
                                          .key_domain = "volcano.sh/",
                                          .scheduler = kube::volcano_scheduler,
                                          .queues = kube::QueueSystem::Volcano};

}  // namespace gpuspec::platform
