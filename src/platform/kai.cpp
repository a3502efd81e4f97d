// The KAI scheduler: a share of a GPU in the pod's annotations.
#include "gpuspec/platform/kai.hpp"

#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::platform {
namespace {

constexpr PodAnnotation annotations[] = {
    {kai_memory, AnnotationRole::Share},
    {kai_fraction, AnnotationRole::Share},
    {kai_devices, AnnotationRole::ShareCount},
};

}  // namespace

extern const AllocatorDescription kai{
    .title = "the KAI scheduler", .annotations = annotations, .scheduler = kai_scheduler};

}  // namespace gpuspec::platform
