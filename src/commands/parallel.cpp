#include "parallel.hpp"

#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>

namespace gpuspec::commands {

void for_each_index(std::size_t count, const Invocation& invocation, std::string_view task,
                    const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::mutex failure_lock;
    std::size_t failed_index = count;
    std::exception_ptr failure;
    const auto drain = [&](bool reports_progress) {
        for (std::size_t index = next++; index < count; index = next++) {
            try {
                work(index);
            } catch (...) {
                const std::lock_guard guard(failure_lock);
                if (index < failed_index) {
                    failed_index = index;
                    failure = std::current_exception();
                }
                next = count;
            }
            if (reports_progress && invocation.on_progress) {
                invocation.on_progress(task, index + 1, count);
            }
        }
    };
    std::vector<std::thread> threads;
    threads.reserve(invocation.jobs);
    for (bool can_start = true;
         can_start && threads.size() + 1 < std::min<std::size_t>(invocation.jobs, count);) {
        try {
            threads.emplace_back(drain, false);
        } catch (const std::system_error&) {
            can_start = false;
        }
    }
    drain(true);
    for (std::thread& thread : threads) {
        thread.join();
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

}  // namespace gpuspec::commands
