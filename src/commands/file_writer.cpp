#include "file_writer.hpp"

#include <cerrno>
#include <cstdlib>
#include <deque>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.hpp"
#include "gpuspec/core/posix.hpp"

namespace gpuspec::commands {
namespace {

[[noreturn]] void refuse(const FileBytes& file, std::string_view reason, std::size_t replaced = 0) {
    throw CannotRun{fmt::format("cannot write {}: {}; {}", quote(file.name), reason,
                                replaced == 0 ? "no file was changed"
                                              : fmt::format("it is as it was, after {} that changed",
                                                            count_of(static_cast<int>(replaced), "file")))};
}

std::string last_error() {
    return std::generic_category().message(errno);
}

struct stat check_writable(const FileBytes& file) {
    struct stat status{};
    const bool exists = stat(file.path.c_str(), &status) == 0;
    if (!exists || !S_ISREG(status.st_mode)) {
        refuse(file, "it is no regular file, or is gone");
    }
    // A rename asks only the folder, and root may write anything.
    if ((status.st_mode & S_IWUSR) == 0) {
        refuse(file, "it is read-only (chmod u+w allows it)");
    }
    if (access(file.path.c_str(), W_OK) != 0) {
        refuse(file, last_error());
    }
    return status;
}

/// A file's new bytes in a temporary file beside it, which goes unless it is put in place.
class StagedFile {
public:
    StagedFile() = default;
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;
    ~StagedFile() {
        if (!path_.empty()) {
            unlink(path_.c_str());
        }
    }

    void write(const FileBytes& file) {
        // No tool takes such a name for a manifest's.
        constexpr std::string_view ending = ".tmp";
        const struct stat old = check_writable(file);
        std::string path = (file.path.parent_path() / ".gpuspec-XXXXXX").string().append(ending);
        const Descriptor staged(mkostemps(path.data(), ending.size(), O_CLOEXEC));
        if (!staged.is_open()) {
            refuse(file, "its folder takes no new file: " + last_error());
        }
        path_ = std::move(path);
        if (const int error = write_all(staged.get(), file.after); error != 0) {
            refuse(file, std::generic_category().message(error));
        }
        // Only root may give a file away, but a member may keep its group.
        [[maybe_unused]] const bool keeps_group =
            fchown(staged.get(), old.st_uid, old.st_gid) == 0 ||
            fchown(staged.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
        if (fchmod(staged.get(), old.st_mode & ALLPERMS) != 0 || fsync(staged.get()) != 0) {
            refuse(file, last_error());
        }
    }

    [[nodiscard]] bool take_place_of(const FileBytes& file) {
        if (rename(path_.c_str(), file.path.c_str()) != 0) {
            return false;
        }
        path_.clear();
        return true;
    }

private:
    std::string path_;
};

}  // namespace

void replace_files(const std::vector<FileBytes>& files) {
    // Ctrl-C would leave the temporary files behind.
    const SignalDelay delay;
    std::deque<StagedFile> staged;
    for (const FileBytes& file : files) {
        staged.emplace_back().write(file);
        if (SignalDelay::caught() != 0) {
            return;
        }
    }
    // As late as can be, since the writing takes the longest.
    for (const FileBytes& file : files) {
        if (read_file(file.path.string()) != file.before) {
            refuse(file, "it changed after it was read (run the command again)");
        }
    }
    for (std::size_t index = 0; index < files.size(); ++index) {
        if (!staged[index].take_place_of(files[index])) {
            refuse(files[index], last_error(), index);
        }
    }
}

}  // namespace gpuspec::commands
