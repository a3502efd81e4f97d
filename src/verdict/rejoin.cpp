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
    std::ranges::for_each(journeys, tell_of_queue);
    for (std::size_t index = templates; index < journeys.size(); ++index) {
        absorb(journeys[journeys[index].ticket.origin], journeys[index]);
    }
    while (journeys.size() > templates) {
        journeys.pop_back();
    }
}

void weigh_against_emptied(std::deque<Journey>& journeys, const std::deque<Journey>& emptied) {
    for (std::size_t index = 0; index < journeys.size(); ++index) {
        const std::optional<QueuePlace>& place = emptied[index].ticket.place;
        if (emptied[index].has_ended() || !place) {
            continue;
        }
        change_stops(journeys[index], [&](Stop& stop) {
            if (stop.verdict == Verdict::Never) {
                stop.verdict = Verdict::Busy;
                stop.headline = "it would hang with the flavor that is free now";
                stop.why.cure =
                    fmt::format("select the nodes of the flavor {}, so that it waits for that quota",
                                enumerate(place->flavors, "and"));
            }
        });
    }
}

}  // namespace gpuspec::verdict
