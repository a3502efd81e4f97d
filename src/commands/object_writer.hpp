#pragma once

#include "gpuspec/document/node.hpp"

namespace gpuspec::commands {

/// Writes objects as they come: as a YAML stream, or in JSON as one object or a `List`.
class ObjectWriter {
public:
    enum class Format { Yaml, Json };

    explicit ObjectWriter(Format format) : format_(format) {}

    void add(const document::Node& object);
    [[nodiscard]] std::size_t size() const { return text_.size(); }
    /// Spares a large output from being copied as it grows.
    void expect(std::size_t more_bytes) { text_.reserve(text_.size() + more_bytes); }
    std::string finish() &&;

private:
    Format format_;
    std::string text_;
    std::size_t count_ = 0;
};

}  // namespace gpuspec::commands
