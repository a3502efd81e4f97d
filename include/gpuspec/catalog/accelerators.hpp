#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpuspec/catalog/mig.hpp"
#include "gpuspec/catalog/vendors.hpp"
#include "gpuspec/core/choice.hpp"

namespace gpuspec::catalog {

/// One board of a model.
struct Product {
    std::string name;  ///< As the vendor's driver reports it: "NVIDIA A100 80GB PCIe".
    int memory_mib = 0;
    MigCard mig = MigCard::None;
    Strings aliases;  ///< One that several boards have names them all: "V100-32GB".
};

/// What a spelling names within its model. Both are empty if it names the model as a whole.
struct NamedBoards {
    Strings products;
    std::string gke_type;
};

struct Model {
    std::string name;  ///< Canonical.
    Vendor vendor = Vendor::Nvidia;
    int memory_gb = 0;           ///< Nominal, of the largest board; 0 if unknown.
    std::string family;          ///< "ampere"
    int compute_capability = 0;  ///< 86 for 8.6; 0 if unknown.
    Strings aliases;
    Strings gke_types;      ///< Values of GKE's accelerator label.
    std::string karpenter;  ///< Karpenter's name for it.
    std::string flyte;      ///< Flyte's default label value.
    Strings gke_profiles;   ///< The MIG profiles that GKE's node software knows.
    Strings device_ids;     ///< AMD's PCI IDs.
    std::vector<Product> products;
    std::string key;            ///< Its resource key.
    bool has_arm_host = false;  ///< It comes on one board with Arm cores.
    /// The site's own, or one that the first release knew. A config file may be older than any other model,
    /// or than a board's alias, so the spellings of these come first.
    bool is_original = false;

    [[nodiscard]] bool is_nvidia() const { return vendor == Vendor::Nvidia; }
    [[nodiscard]] Partitioning partitioning() const { return describe(vendor).partitioning; }

    /// The MIG profiles of all its boards.
    [[nodiscard]] Strings profiles() const;
    /// The first board with that profile, or the first board at all for an empty one; may be null.
    [[nodiscard]] const Product* product_with(std::string_view profile) const;
    [[nodiscard]] bool has_profile(std::string_view profile) const {
        return product_with(profile) != nullptr;
    }
    [[nodiscard]] int largest_memory_mib() const;
    template <class Predicate>
    [[nodiscard]] Strings product_names(Predicate is_wanted) const {
        Strings names;
        for (const Product& product : products) {
            if (is_wanted(product)) {
                names.push_back(product.name);
            }
        }
        return names;
    }
    /// For a spelling by which the catalog finds this model.
    [[nodiscard]] NamedBoards boards_named(std::string_view spelling) const;
};

using Models = std::vector<const Model*>;

Strings names_of(const Models& models);

/// The built-in models and a site's own. Pointers to them hold as long as the catalog does.
class Catalog {
public:
    Catalog();

    [[nodiscard]] const std::deque<Model>& models() const { return models_; }

    /// By any of its spellings. Case, spaces, '-' and '_' do not count.
    [[nodiscard]] const Model* find(std::string_view spelling) const;

    /// The model with that MIG profile, for each that has it.
    [[nodiscard]] Models with_profile(std::string_view profile) const;

    /// Canonical names and short aliases, to suggest from.
    [[nodiscard]] Strings names() const;

    /// The same, among the spellings that a site cannot give to a model of its own.
    [[nodiscard]] const Model* find_original(std::string_view spelling) const;

    /// In their order, the models that may have that spelling or that product. Most have neither.
    [[nodiscard]] Models candidates(std::string_view spelling) const;

    /// The model of that spelling, or a new one of that name. It may be changed until the next is declared.
    Model& declare(std::string_view name);

private:
    void index_last_declared();

    std::deque<Model> models_;
    std::size_t built_in_count_;
    /// A site may have thousands of models, so they are found by the letters and digits of each spelling.
    std::set<std::pair<std::string, std::size_t>> own_spellings_;
    std::optional<std::size_t> last_declared_;  ///< If it is the site's own. It is not yet among those.
};

/// Without a site's own models, which change nothing about a cloud's machines. Built on first use.
const Catalog& built_in();

/// A product name as GPU Feature Discovery writes it in a label.
std::string product_in_label(std::string_view product);

/// For an AMD mode such as `cpx_nps4`, the devices that one card becomes; 0 for anything else.
int amd_partition_count(std::string_view mode);
Strings amd_partition_modes();
/// The mode of a card that is not cut.
constexpr std::string_view amd_whole_mode = "spx_nps1";
bool has_amd_partitions(const Model& model);

}  // namespace gpuspec::catalog
