#include "core/data/samples/rollout.h"

#include <utility>
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kBadStateLink{"bad-state", "The state '%1' is not an output and an input of the model.",
                                "Write it as OUTPUT=INPUT. The outputs are: %2."};

/// The names that an output may have if it feeds this input.
Names outputsFor(const std::string& input) {
    Names names;
    for (const char* ending : {"_out", "N", "n", "_new", "_next", "_output", ".out"}) names.push_back(input + ending);
    for (const char* start : {"new_", "next_", "out_", "output_"}) names.push_back(start + input);
    for (const auto& [before, after] : {std::pair<std::string, std::string>("past_key_values", "present"),
                                        {"past", "present"},
                                        {"in_", "out_"},
                                        {"input_", "output_"}}) {
        if (input.starts_with(before)) names.push_back(after + input.substr(before.size()));
    }
    for (const auto& [before, after] : {std::pair<std::string, std::string>("_in", "_out"), {"0", "n"}}) {
        if (input.ends_with(before)) names.push_back(input.substr(0, input.size() - before.size()) + after);
    }
    return names;
}

}  // namespace

std::vector<StateLink> stateLinksOf(const Graph& model, const SequenceOptions& options) {
    std::vector<StateLink> links;
    for (const std::string& text : options.state) {
        const std::string output(trimmed(text.substr(0, text.find('='))));
        const auto input = std::ranges::find(model.inputs, trimmed(text.substr(text.find('=') + 1)), &ValueInfo::name);
        if (!model.isOutput(output) || input == model.inputs.end())
            throw Error(failure(kBadStateLink, text, joinedFew(model.outputNames())).in(model.file));
        links.push_back({output, *input});
    }
    if (!links.empty()) return links;
    const Names outputs = model.outputNames();
    // The first input and the first output are the data itself.
    for (size_t i = 1; i < model.inputs.size() && outputs.size() > 1; ++i) {
        const Names names = outputsFor(model.inputs[i].name);
        if (const auto output = std::find_first_of(outputs.begin() + 1, outputs.end(), names.begin(), names.end());
            output != outputs.end())
            links.push_back({*output, model.inputs[i]});
    }
    return links;
}

Tensor initialState(const ValueInfo& input, bool isCache) {
    Shape shape = input.shape.value_or(Shape{1});
    for (size_t axis = shape.size(); axis-- > 0;) {
        if (shape[axis] < 0) shape[axis] = axis > 0 && std::exchange(isCache, false) ? 0 : 1;
    }
    return {input.type, shape, Bytes::of(std::string(byteCount(input.type, shape), '\0'))};
}

bool followsEncoder(const Graph& model) {
    return model.isInput(kTokenIds) && (model.isInput(kEncoded) || model.isInput("past_key_values.0.encoder.key"));
}

}  // namespace equant
