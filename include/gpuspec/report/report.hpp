#pragma once

#include "gpuspec/core/choice.hpp"
#include "gpuspec/core/diagnostic.hpp"
#include "gpuspec/verdict/judge.hpp"

namespace gpuspec::report {

struct Report {
    Diagnostics diagnostics;
    std::vector<verdict::Judgement> workloads;
    Strings files;
    std::int64_t documents = 0;
    std::int64_t skipped = 0;             ///< The documents that were passed over as unrelated.
    std::int64_t baselined = 0;           ///< The findings that a baseline already had.
    std::optional<std::int64_t> waiting;  ///< How many of the cluster's own objects wait, if that was asked.
};

enum class Format { Text, Json, Sarif, Github, Junit };
constexpr Choices<Format, 5> formats{{"text", "json", "sarif", "github", "junit"}};

struct Style {
    bool has_color = false;
    Severity failing = Severity::Error;  ///< The least severity that fails a run.
    std::string_view version;
};

std::string write(const Report& report, Format format, const Style& style);

/// Each with its source line and a caret.
std::string to_text(const Diagnostics& diagnostics, const Style& style);

}  // namespace gpuspec::report
