#include "object_writer.hpp"

#include "gpuspec/document/writer.hpp"

namespace gpuspec::commands {
namespace {

constexpr std::string_view list_start = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [";

std::string as_item(std::string_view json) {
    return replace_all("\n" + std::string(trim(json)), "\n", "\n    ");
}

}  // namespace

void ObjectWriter::add(const document::Node& object) {
    ++count_;
    if (format_ == Format::Yaml) {
        text_.append(count_ > 1 ? "---\n" : "").append(document::to_yaml(object));
    } else if (count_ == 1) {
        text_ = document::to_json(object);
    } else {
        if (count_ == 2) {
            text_.assign(std::string(list_start) + as_item(text_));
        }
        text_.append(",").append(as_item(document::to_json(object)));
    }
}

std::string ObjectWriter::finish() && {
    if (format_ == Format::Json && count_ != 1) {
        text_.append(count_ == 0 ? std::string(list_start) : "\n  ").append("]\n}\n");
    }
    return std::move(text_);
}

}  // namespace gpuspec::commands
