// One verdict for a template whose pods a queue may send different ways.
#include <fmt/core.h>

#include "journey.hpp"

namespace gpuspec::verdict {
namespace {

template <class Change>
void change_stops(Journey& journey, Change change) {
    for (StageResult& result : journey.results) {
        if (result.stop && result.stop->verdict != Verdict::Unknown) {
            change(*result.stop);
        }
    }
}

/// A stop at a later stage also says what the queue has done.
void tell_of_queue(Journey& journey) {
    const Ticket& ticket = journey.ticket;
    for (StageResult& result : journey.results) {
        if (!result.stop || result.stage <= Stage::Queue) {
            continue;
        }
        Explanation& why = result.stop->why;
        if (result.stop->verdict != Verdict::Unknown && !ticket.of_flavors.reason.empty()) {
            why = {ticket.of_flavors.reason + ", and " + why.reason,
                   why.cure + "; " + ticket.of_flavors.cure};
        } else if (result.stop->verdict == Verdict::Unknown && !ticket.established.empty()) {
            why.reason.insert(0, ticket.established + "; ");
        }
    }
}

void absorb(Journey& journey, Journey& other) {
    Scheduled& all = journey.scheduled;
    const Scheduled& more = other.scheduled;
    all.replicas += more.replicas;
    all.placed += more.placed;
    all.needs_scale_up = all.needs_scale_up || more.needs_scale_up;
    std::ranges::copy(more.new_nodes, std::back_inserter(all.new_nodes));
    const bool runs_in_part = !journey.has_ended() || !other.has_ended();
    std::ranges::move(other.results, std::back_inserter(journey.results));
    change_stops(journey, [&](Stop& stop) {
        if (runs_in_part) {
            stop.verdict = Verdict::Busy;
            stop.headline = fmt::format("only {} of {} replicas fit now", all.placed, all.replicas);
        }
    });
    for (const std::string& flavor : other.ticket.usable_flavors) {
        append_unique(journey.ticket.usable_flavors, flavor);
    }
    std::optional<QueuePlace>& place = journey.ticket.place;
    if (place && other.ticket.place && other.ticket.admitted > 0) {
        place->borrows = place->borrows || other.ticket.place->borrows;
        for (const std::string& flavor : other.ticket.place->flavors) {
            append_unique(place->flavors, flavor);
        }
    }
}

}  // namespace

void rejoin(std::deque<Journey>& journeys, std::size_t templates) {
    for (Journey& journey : journeys) {
        tell_of_queue(journey);
        if (journey.ticket.place && !journey.has_ended()) {
            journey.ticket.usable_flavors = journey.ticket.place->flavors;
        }
    }
    for (std::size_t index = templates; index < journeys.size(); ++index) {
        absorb(journeys[journeys[index].ticket.origin], journeys[index]);
    }
    while (journeys.size() > templates) {
        journeys.pop_back();
    }
}

void weigh_against_emptied(std::deque<Journey>& journeys, const std::deque<Journey>& emptied) {
    for (std::size_t index = 0; index < journeys.size(); ++index) {
        const Ticket& later = emptied[index].ticket;
        if (!journeys[index].has_ended() || emptied[index].has_ended() || !later.place) {
            continue;
        }
        // Waiting is no cure for the hang, so the hang is what is told.
        for (StageResult& result : journeys[index].results) {
            if (result.stop && result.stop->verdict == Verdict::Busy) {
                result.stop.reset();
            }
        }
        const bool waits = journeys[index].ticket.admitted == 0;
        change_stops(journeys[index], [&](Stop& stop) {
            if (stop.verdict == Verdict::Never) {
                stop.verdict = Verdict::Busy;
                stop.headline = waits ? "some replicas would hang with the flavor that they get"
                                      : "it would hang with the flavor that is free now";
                stop.why.cure = fmt::format(
                    "select the nodes of the flavor {}, so that it gets no other; gpuspec then "
                    "says what would free that quota",
                    enumerate(later.usable_flavors, "and"));
            }
        });
    }
}

}  // namespace gpuspec::verdict
