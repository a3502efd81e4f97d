#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuspec/core/text.hpp"

namespace gpuspec::catalog {

struct MigProfile {
    std::string name;  ///< `1g.5gb+me`
    int id = 0;        ///< nvidia-smi's profile ID.
    int compute = 0;   ///< Compute slices.
    int size = 0;      ///< Consecutive memory slices.
    std::vector<int> starts;
    int most = 0;             ///< Instances on one GPU.
    int memory_mib = 0;       ///< Usable memory; 0 where no source gives it.
    int multiprocessors = 0;  ///< Likewise.
};

/// The ways to cut one kind of card.
struct MigTable {
    int compute_slices = 0;
    int memory_slices = 0;
    bool is_confirmed = true;  ///< Whether the placements were seen, and not inferred from a similar card.
    std::vector<MigProfile> profiles;

    [[nodiscard]] const MigProfile* find(std::string_view name) const;
    [[nodiscard]] Strings names() const;
};

enum class MigCard {
    None,
    A30,
    A100_40,
    A100_80,
    H100Sxm,
    H100Pcie,
    H100Nvl,
    Hopper96,
    H200,
    H20_3e,
    GH200_144,
    B200,
    GB200,
    B300,
    GB300,
    RtxPro4500,
    RtxPro5000,
    RtxPro6000
};

/// Null for `None`. The tables are built on first use.
const MigTable* mig_table(MigCard card);
const std::vector<MigTable>& mig_tables();

/// `[<c>c.]<g>g.<n>gb[suffix]`, whether or not any GPU has it.
struct ProfileName {
    int compute_instance = 0;  ///< Equal to `slices` unless the name has a smaller `<c>c.`.
    int slices = 0;
    int gigabytes = 0;
    std::string suffix;  ///< With its '+' or '-'.

    /// Ignores case, and takes the `.me` of keys and labels for `+me`.
    static std::optional<ProfileName> parse(std::string_view text);
    [[nodiscard]] std::string to_string() const;
};

/// A profile as keys and labels spell it: '+' becomes '.'.
std::string profile_in_label(std::string_view profile);

struct ProfileCount {
    std::string profile;
    int count = 0;
    bool operator==(const ProfileCount&) const = default;
};

/// The instances on one GPU; empty for a whole GPU.
using Layout = std::vector<ProfileCount>;

struct Placement {
    const MigProfile* profile = nullptr;
    int start = 0;
};

/// Where each instance sits on an empty card; nothing if the layout does not fit or names a profile that it
/// lacks.
std::optional<std::vector<Placement>> place(const MigTable& table, const Layout& layout);

/// Why a layout of the card's own profiles does not fit: "needs 8 compute slices and 8 memory slices; the
/// card has 7 and 8".
std::string explain_misfit(const MigTable& table, const Layout& layout);

}  // namespace gpuspec::catalog
