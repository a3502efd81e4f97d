#include "gpuspec/catalog/boards.hpp"

namespace gpuspec::catalog {
namespace {

/// The products of the machines with that type. One that no machine has is the model's first.
Strings products_of_type(const Model& model, std::string_view type) {
    Strings products;
    for (const Machine* machine : machines_with(Platform::Gke, model.name)) {
        if (const Product* board = board_of(model, *machine);
            board != nullptr && gke_type_of(model, *machine) == type) {
            append_unique(products, board->name);
        }
    }
    return products.empty() && !model.products.empty() ? Strings{model.products.front().name} : products;
}

Strings types_of_products(const Model& model, const Strings& products) {
    Strings types = model.gke_types;
    std::erase_if(types, [&](const std::string& type) {
        return std::ranges::none_of(products_of_type(model, type),
                                    [&](const std::string& product) { return is_among(product, products); });
    });
    return types;
}

}  // namespace

const Product* board_of(const Model& model, const Machine& machine) {
    const auto found = std::ranges::find(model.products, machine.board, &Product::name);
    return found != model.products.end() ? &*found : model.product_with("");
}

std::string gke_type_of(const Model& model, const Machine& machine) {
    return machine.gke_type.empty() && !model.gke_types.empty() ? model.gke_types.front()
                                                                : std::string(machine.gke_type);
}

void Boards::add(const Model& model, std::string_view spelling) {
    const NamedBoards named = model.boards_named(spelling);
    const Strings products =
        named.gke_type.empty() ? named.products : products_of_type(model, named.gke_type);
    Choice& choice = choices_[&model];
    if (named.gke_type.empty() && (products.empty() || products.size() == model.products.size())) {
        choice.is_whole = true;
        return;
    }
    if (!named.gke_type.empty() || !choice.gke_types.empty()) {
        // Once a type is named, the types of the boards beside it are listed too.
        if (choice.gke_types.empty()) {
            choice.gke_types = types_of_products(model, choice.products);
        }
        for (std::string& type :
             named.gke_type.empty() ? types_of_products(model, products) : Strings{named.gke_type}) {
            append_unique(choice.gke_types, std::move(type));
        }
    }
    append_unique(choice.spellings, std::string(spelling));
    for (const std::string& product : products) {
        append_unique(choice.products, product);
    }
}

void Boards::keep(const Model& model, const std::vector<const Product*>& products) {
    if (products.size() == this->products(model).size()) {
        return;
    }
    Choice choice = narrows(model) ? choices_[&model] : Choice();
    choice.products.clear();
    for (const Product* product : products) {
        choice.products.push_back(product->name);
    }
    choices_[&model] = std::move(choice);
}

const Boards::Choice* Boards::find(const Model& model) const {
    const auto found = choices_.find(&model);
    return found == choices_.end() || found->second.is_whole ? nullptr : &found->second;
}

bool Boards::narrows(const Model& model) const {
    return find(model) != nullptr;
}

bool Boards::narrows_any(const Models& models) const {
    return std::ranges::any_of(models, [&](const Model* model) { return narrows(*model); });
}

bool Boards::names_gke_type(const Model& model) const {
    return narrows(model) && !find(model)->gke_types.empty();
}

std::string Boards::name(const Model& model) const {
    const Choice* choice = find(model);
    return choice == nullptr || choice->spellings.empty() ? model.name : join(choice->spellings, ",");
}

std::vector<const Product*> Boards::products(const Model& model) const {
    const Choice* choice = find(model);
    std::vector<const Product*> taken;
    for (const Product& product : model.products) {
        if (choice == nullptr || is_among(product.name, choice->products)) {
            taken.push_back(&product);
        }
    }
    return taken;
}

Strings Boards::gke_types(const Model& model) const {
    const Choice* choice = find(model);
    if (choice == nullptr) {
        return model.gke_types;
    }
    return choice->gke_types.empty() ? types_of_products(model, choice->products) : choice->gke_types;
}

bool Boards::takes(const Model& model, const Machine& machine) const {
    const Choice* choice = find(model);
    if (choice == nullptr) {
        return true;
    }
    const Product* board = board_of(model, machine);
    return (board == nullptr || is_among(board->name, choice->products)) &&
           (machine.platform != Platform::Gke || is_among(gke_type_of(model, machine), gke_types(model)));
}

bool Boards::takes(const Model& model, std::string_view product) const {
    const Choice* choice = find(model);
    // Older drivers left the maker's name out, and HAMi puts it in front.
    const auto bare = [](std::string_view name) {
        std::string label = product_in_label(name);
        while (label.starts_with("NVIDIA-")) {
            label.erase(0, label.find('-') + 1);
        }
        return label;
    };
    return choice == nullptr || std::ranges::any_of(choice->products, [&](const std::string& name) {
               return bare(name) == bare(product);
           });
}

}  // namespace gpuspec::catalog
