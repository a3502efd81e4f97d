// Edits of a file: its documents change, come and go.
#pragma once

#include "gpuspec/document/editor.hpp"

namespace gpuspec::document {

extern const Rule written_anew;

/// Each update is read back alone. What a document that comes or goes does to its neighbours is not checked.
Edit revise(const Source& source, const std::vector<Revision>& revisions, Diagnostics& diagnostics);

}  // namespace gpuspec::document
