#pragma once

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/catalog/boards.hpp"
#include "gpuspec/catalog/machines.hpp"
#include "gpuspec/spec/settings.hpp"

namespace gpuspec::spec {

enum class Sharing { None, TimeSlicing, Mps };
inline constexpr Choices<Sharing, 3> sharings{{"none", "time-slicing", "mps"}};

struct Amount {
    Quantity request;
    Quantity limit;
};

struct SharedMemory {
    std::optional<Quantity> limit;
};

struct Device {
    std::string key;
    std::int64_t count = 0;
};

struct Fraction {
    std::int32_t numerator = 1;
    std::int32_t denominator = 1;

    [[nodiscard]] std::string to_string() const;
};

/// Which named resource a request came from.
struct ResourceTag {
    std::string name;
    std::string base;
    Fraction fraction;
    bool is_fractional = false;  ///< True for every generated name, the whole one too.
};

/// The hardware that one container asks for, or that one node of a pool has.
struct Request {
    bool wants_accelerator = true;
    catalog::Models models;  ///< Any one of them; none for any model.
    catalog::Boards boards;
    std::optional<Quantity> min_gpu_memory;
    bool is_any_model = false;  ///< The models are all that have that much memory: the user named none.
    std::optional<catalog::Vendor> vendor;  ///< Nothing for a key of no known vendor.
    std::int64_t quantity = 1;
    bool quantity_is_stated = false;
    std::string partition;
    std::int64_t hosts = 1;  ///< Of a TPU topology.
    std::string key;
    Sharing sharing = Sharing::None;
    std::optional<std::int64_t> max_clients;
    std::optional<Quantity> gpu_memory;
    std::optional<std::int64_t> gpu_cores;
    bool distinct = false;
    std::optional<Amount> cpu;
    std::optional<Amount> memory;
    std::optional<Amount> disk;
    std::optional<SharedMemory> shm;
    std::vector<Device> devices;
    std::string machine_type;
    std::optional<catalog::Machine> machine;  ///< If the catalog knows `machine_type`.
    Strings pool_machines;                    ///< In place of one type, the sizes that its pool has.
    std::optional<ResourceTag> resource;

    [[nodiscard]] bool is_nvidia() const { return vendor == catalog::Vendor::Nvidia; }
    [[nodiscard]] catalog::Partitioning partitioning() const {
        return vendor ? describe(*vendor).partitioning : catalog::Partitioning::None;
    }
    [[nodiscard]] bool is_shared() const { return sharing != Sharing::None; }
    /// Of one device that it would get of that board, in MiB; 0 if the board lacks its partition.
    [[nodiscard]] int usable_memory_mib(const catalog::Product& board) const;
    /// The most that it could get of that model.
    [[nodiscard]] int usable_memory_mib(const catalog::Model& model) const;
    /// "A100-40GB", "L4 or A10G", "NVIDIA GPU".
    [[nodiscard]] std::string model_text() const;
    /// A DNS label: the named resource, or the model and partition.
    [[nodiscard]] std::string default_name() const;
};

enum class Subject {
    Container,
    Node,  ///< The pool's reader takes care of the client counts.
};

Request read_request(Faults& faults, const catalog::Catalog& catalog, Subject subject = Subject::Container);

/// Whether the settings name an accelerator in any way.
bool mentions_accelerator(const Settings& settings);

/// The canonical name of a MIG profile that every one of `models` has, or with no models that some GPU has.
/// Empty after a fault.
std::string read_profile(Faults& faults, const Value& value, std::string_view text,
                         const catalog::Models& models, const catalog::Catalog& catalog);

/// The words of a finding about a profile that a model lacks.
struct Objection {
    std::string message;
    std::string help;
};
Objection object_to_profile(std::string_view profile, const catalog::Model& model,
                            const catalog::Catalog& catalog);

}  // namespace gpuspec::spec
