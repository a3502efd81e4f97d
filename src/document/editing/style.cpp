#include "style.hpp"

#include "../spelling.hpp"

namespace gpuspec::document {
namespace {

template <class Value>
void learn(Value& habit, const std::map<std::size_t, Value>& samples, std::size_t place) {
    auto nearest = samples.lower_bound(place);
    if (nearest != samples.begin() &&
        (nearest == samples.end() || place - std::prev(nearest)->first <= nearest->first - place)) {
        --nearest;
    }
    if (nearest != samples.end()) {
        habit = nearest->second;
    }
}

bool is_needlessly(Form form, const Syntax& syntax) {
    return syntax.form == form && syntax.node != nullptr && syntax.node->is_string() &&
           can_be_plain_in_flow(syntax.node->text());
}

}  // namespace

StyleGuide::StyleGuide(const Layout& layout) : layout_(layout) {
    study(layout.root());
}

void StyleGuide::study(const Syntax& syntax) {
    if (syntax.form == Form::Quoted) {
        quotes_.emplace(syntax.body, layout_.text()[syntax.body]);
    } else if (syntax.form == Form::Flow && !syntax.members.empty()) {
        study_flow(syntax);
    }
    for (const Member& member : syntax.members) {
        if (syntax.form == Form::Block) {
            study_block_member(member);
        }
        study(member.value);
    }
}

void StyleGuide::study_block_member(const Member& member) {
    const Syntax& value = member.value;
    if (value.form != Form::Block) {
        return;
    }
    const std::size_t inner = layout_.column(value.members.front().begin);
    const std::size_t step = inner - std::min(inner, layout_.column(member.begin));
    if (member.entry == nullptr) {
        item_indents_.emplace(member.begin, std::max<std::size_t>(step, 2));
    } else if (value.node->is_list()) {
        list_indents_.emplace(member.begin, step);
    } else {
        map_indents_.emplace(member.begin, std::max<std::size_t>(step, 1));
    }
}

void StyleGuide::study_flow(const Syntax& flow) {
    const std::string_view text = layout_.text();
    const Member& first = flow.members.front();
    if (const auto inner = layout_.indentation_before(first.begin)) {
        const auto outer = layout_.indentation_before(flow.end - 1);
        if (outer && inner->size() > outer->size()) {
            flow_indents_.emplace(flow.body, inner->substr(outer->size()));
        }
    } else {
        (flow.node->is_map() ? padded_braces_ : padded_brackets_)
            .emplace(flow.body, text[flow.body + 1] == ' ');
    }
    if (first.comma && !layout_.ends_line(*first.comma + 1)) {
        spaced_commas_.emplace(flow.body, text[*first.comma + 1] == ' ');
    }
    if (first.entry != nullptr && layout_.is_json()) {
        spaced_colons_.emplace(flow.body, is_space(text[first.after_mark]));
    }
}

Style StyleGuide::at(std::size_t place) const {
    Style style{.is_json = layout_.is_json()};
    learn(style.map_indent, map_indents_, place);
    learn(style.list_indent, list_indents_, place);
    learn(style.item_indent, item_indents_, place);
    learn(style.quote, quotes_, place);
    learn(style.pads_braces, padded_braces_, place);
    learn(style.pads_brackets, padded_brackets_, place);
    learn(style.spaces_commas, spaced_commas_, place);
    learn(style.spaces_colons, spaced_colons_, place);
    learn(style.flow_indent, flow_indents_, place);
    return style;
}

Style StyleGuide::beside(const Member& neighbour) const {
    Style style = at(neighbour.begin);
    const Syntax& value = neighbour.value;
    const bool is_item = neighbour.entry == nullptr;
    const auto has_strings = [&](Form form) {
        return is_item ? value.any([&](const Syntax& part) { return is_needlessly(form, part); })
                       : is_needlessly(form, value);
    };
    style.quotes_strings = has_strings(Form::Quoted) && !has_strings(Form::Plain);
    style.quotes_keys = !is_item && neighbour.key.form == Form::Quoted && can_be_plain(neighbour.entry->key);
    style.prefers_flow = value.form == Form::Flow && !value.members.empty() &&
                         (is_item || value.node->is_map()) &&
                         !layout_.indentation_before(value.members.front().begin);
    return style;
}

}  // namespace gpuspec::document
