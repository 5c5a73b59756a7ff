#include "core/run/decoder_inputs.h"

#include <numeric>
#include <ranges>

namespace equant {
namespace {

Tensor emptyCacheOf(ValueInfo input, int64_t texts, int64_t past) {
    if (input.shape && !input.shape->empty()) {
        Shape& shape = *input.shape;
        if (shape[0] < 0) shape[0] = texts;
        const auto backwards = std::views::reverse(shape);
        if (const auto open = std::ranges::find(backwards, kUnknownSize); open != backwards.end()) *open = past;
    }
    return initialState(input, false);
}

}  // namespace

DecoderInputs::DecoderInputs(const Graph& model, std::vector<StateLink> links, const ModelDescription& description)
    : m_inputs(model.inputs), m_links(std::move(links)), m_logits(model.outputs.at(0).name) {
    for (ValueInfo& input : m_inputs) {
        // Behind the axis of the positions, an open one is the size of a head.
        const bool isCache =
            std::ranges::any_of(m_links, [&](const StateLink& link) { return link.input.name == input.name; });
        if (isCache && input.shape && input.shape->size() == 4 && (*input.shape)[2] < 0 && input.shape->back() < 0 &&
            description.cacheHeadSize > 0)
            input.shape->back() = description.cacheHeadSize;
    }
}

Feed DecoderInputs::feedOf(const Tensor& tokens, size_t past, Feed known) const {
    const int64_t texts = tokens.shape()[0];
    const auto forEachText = [&](const Shape& row) {
        return Tensor::concatenate(std::vector(texts, rowOfTokens(row)));
    };
    Shape positions(tokens.shape()[1]);
    std::iota(positions.begin(), positions.end(), past);
    Shape mask = known.contains("attention_mask") ? known.at("attention_mask").toIntegers() : Shape();
    mask.resize(past + positions.size(), 1);
    const Feed made{{kTokenIds, tokens},
                    {"attention_mask", forEachText(mask)},
                    {"position_ids", forEachText(positions)},
                    {"cache_position", Tensor::list(positions)},
                    {"use_cache_branch", Tensor::list(Shape{past > 0 ? 1 : 0})}};
    for (const ValueInfo& input : m_inputs) {
        if (made.contains(input.name)) known[input.name] = made.at(input.name).cast(input.type);
        if (!known.contains(input.name) && input.mustBeFed())
            known[input.name] = emptyCacheOf(input, texts, int64_t(past));
    }
    return known;
}

std::vector<Shape> DecoderInputs::write(const Session& model, Tensor prompts, size_t count, const Pick& pick,
                                        const Context& context) const {
    std::vector<Shape> written(prompts.shape()[0]);
    Feed cache;
    for (size_t step = 0, past = 0; step < count; ++step) {
        const Feed results = model.run(feedOf(prompts, past, cache), context.stop);
        for (const StateLink& link : m_links) cache[link.input.name] = results.at(link.output);
        past += prompts.shape()[1];
        const Tensor logits = results.at(m_logits).cast(DataType::Float);
        Shape next;
        for (size_t text = 0; text < written.size(); ++text)
            next.push_back(written[text].emplace_back(pick(logits.row(text).floats().last(logits.shape().back()))));
        prompts = Tensor({std::ssize(next), 1}, next);
    }
    return written;
}

}  // namespace equant
