#include "core/graph/model_file.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readGraph(std::string_view bytes) {
    Graph graph = fromSkeleton({std::string(bytes)});
    graph.sort();
    require(fromSkeleton(toSkeleton(graph, SIZE_MAX)).nodes.size() == graph.nodes.size());
    for (const auto& [name, value] : graph.constants) {
        require((value.type() == DataType::String ? value.strings().size() : value.toFloats().size()) == value.size());
    }
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readGraph)
