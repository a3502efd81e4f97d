#pragma once

#include "gpuspec/spec/named.hpp"
#include "gpuspec/spec/pool.hpp"

namespace gpuspec::spec {

enum class Section { Workloads, Pools };
constexpr Choices<Section, 2> sections{{"workloads", "pools"}};

/// A workload or a pool of a config file.
struct ConfigEntry {
    std::shared_ptr<const Config> config;
    const Node* node = nullptr;

    [[nodiscard]] const std::string& name() const { return (*node)["name"].text(); }
};

/// A container's request, with what its named resource and its pool contribute.
struct Order {
    Request request;
    std::optional<Pool> pool;
    Strings explanation;
};

/// Flags, variables and config files together.
class Site {
public:
    /// `overrides` are the layers of flags and variables.
    explicit Site(std::vector<Layer> overrides) : overrides_(std::move(overrides)) {}

    /// `rank` is FileTarget or ProjectTarget. Later files win.
    void add(Config config, Rank rank, Diagnostics& diagnostics);

    /// With the project files alone.
    [[nodiscard]] Site without_overrides() const;

    [[nodiscard]] const catalog::Catalog& catalog() const { return catalog_; }
    [[nodiscard]] const NamedResources& resources() const { return resources_; }
    /// The later ones win.
    [[nodiscard]] std::vector<const Config*> configs() const;
    /// Of the files of that rank.
    [[nodiscard]] std::vector<ConfigEntry> entries(Section section, Rank rank) const;

    enum class Flags {
        All,
        AllButName,  ///< Where `--name` is that of the whole output.
        TargetOnly,  ///< For an entry that the other flags are not about.
    };
    /// Without an entry, the settings of the command line.
    [[nodiscard]] Settings settings(const ConfigEntry* entry = nullptr, Flags flags = Flags::All) const;

    /// Adds the layers of the named resource and the pool to `settings`, which are those of `faults`.
    Order read_order(Settings& settings, Faults& faults, Diagnostics& diagnostics) const;

private:
    struct File {
        std::shared_ptr<const Config> config;
        Layer target;
        std::map<std::string_view, const Node*> pools;  ///< By name; of namesakes, the last.
    };

    std::optional<Pool> add_pool(Settings& settings, Faults& faults, Diagnostics& diagnostics) const;

    std::vector<Layer> overrides_;
    std::vector<File> files_;
    catalog::Catalog catalog_;
    NamedResources resources_;
};

/// Reports where a workload asks for something that its pool does not offer.
void check_against_pool(Faults& faults, const Request& request, const Target& target, const Pool& pool);

}  // namespace gpuspec::spec
