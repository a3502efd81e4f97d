#pragma once

#include <map>

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/catalog/machines.hpp"

namespace gpuspec::catalog {

/// The board that a machine of that model has; null for a model without product names.
const Product* board_of(const Model& model, const Machine& machine);
/// GKE's accelerator type for that machine; empty if the model has none.
std::string gke_type_of(const Model& model, const Machine& machine);

/// Which boards of its models a request takes. Of a model that was never narrowed, it takes all.
class Boards {
public:
    /// For each spelling of the model that the user gave. A board's name adds that board, any other all.
    void add(const Model& model, std::string_view spelling);
    /// Leaves out those of the model's boards that are not among `products`.
    void keep(const Model& model, const std::vector<const Product*>& products);

    [[nodiscard]] bool narrows(const Model& model) const;
    [[nodiscard]] bool narrows_any(const Models& models) const;
    /// Whether a name of GKE's tells nodes apart that have the same product.
    [[nodiscard]] bool names_gke_type(const Model& model) const;
    /// The boards as the user named them, with commas between; else the model's name.
    [[nodiscard]] std::string name(const Model& model) const;

    [[nodiscard]] std::vector<const Product*> products(const Model& model) const;
    [[nodiscard]] Strings gke_types(const Model& model) const;
    [[nodiscard]] bool takes(const Model& model, const Machine& machine) const;
    /// For a product as a driver, a label or HAMi spells it.
    [[nodiscard]] bool takes(const Model& model, std::string_view product) const;

    auto operator<=>(const Boards&) const = default;

private:
    struct Choice {
        bool is_whole = false;
        Strings spellings;
        Strings products;
        Strings gke_types;  ///< Empty if the products decide.

        auto operator<=>(const Choice&) const = default;
    };

    /// Null if the model is taken whole.
    [[nodiscard]] const Choice* find(const Model& model) const;

    std::map<const Model*, Choice> choices_;
};

}  // namespace gpuspec::catalog
