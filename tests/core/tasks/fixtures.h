#pragma once

#include "core/engine/comparing.h"
#include "tests/support/model_builder.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// Whole numbers that a few lines of Python repeat, so that a peer can be given the same data.
struct Lehmer {
    int64_t state = 1;
    int operator()(int limit) { return int((state = state * 48271 % 2147483647) % limit); }
};

/// Two models that give back one of their inputs as "y": the first `exact`, the second `other`.
class AnswerBench : public Workbench {
public:
    Recipe recipe;

    Evaluation compare(const std::vector<Feed>& feeds, const std::string& output = "y") {
        for (const char* source : {"exact", "other"}) {
            ModelBuilder b;
            for (const auto& [name, tensor] : feeds[0]) b.input(name, tensor.shape(), tensor.type());
            b.graph().nodes.push_back({"answer", "Identity", {source}, {output}});
            std::ignore = save(b.finish({output}), std::string(source) + ".onnx");
        }
        if (recipe.data.path.empty()) recipe.data.path = saveFeeds(feeds);
        return compareModels(path("exact.onnx"), path("other.onnx"), recipe, false);
    }
};

}  // namespace equant::test
