#pragma once

#include "files.hpp"
#include "gpuspec/document/parts.hpp"

namespace gpuspec::commands {

/// Calls `work` for each index below `count`, on up to `invocation.jobs` threads. If some throw, rethrows the
/// exception of the lowest index, so that the result does not depend on the threads.
void for_each_index(std::size_t count, const Invocation& invocation, std::string_view task,
                    const std::function<void(std::size_t)>& work);

/// `for_each_index`, for the parts of one file. The arguments must outlive the result.
inline document::ForEach on_threads(const Source& source, const Invocation& invocation) {
    return [&](std::size_t count, const std::function<void(std::size_t)>& work) {
        for_each_index(count, invocation, source.name(), work);
    };
}

/// Works on a source's objects in parallel. `take` gets each piece with the Result of its batch; the batches
/// come back in the order of the text.
template <class Result, class Take>
std::vector<Result> take_in_batches(const Source& source, const Invocation& invocation, Take take) {
    constexpr std::size_t batch = 64;
    const std::vector<document::Piece> pieces = document::split_objects(source);
    std::vector<Result> results((pieces.size() + batch - 1) / batch);
    for_each_index(results.size(), invocation, source.name(), [&](std::size_t index) {
        for (std::size_t at = index * batch; at < std::min(pieces.size(), (index + 1) * batch); ++at) {
            take(pieces[at], results[index]);
        }
    });
    return results;
}

}  // namespace gpuspec::commands
