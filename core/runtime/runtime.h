#pragma once

#include "core/base/registry.h"
#include "core/runtime/session.h"

namespace equant {

/// A model as one runtime has loaded it. Several threads may run it at once.
class Executable {
public:
    virtual ~Executable() = default;
    [[nodiscard]] virtual Feed run(const Feed& feed, const std::stop_token& stop) const = 0;
    [[nodiscard]] virtual const Names& outputNames() const = 0;
};

/// A library that runs models.
struct Runtime {
    using Loaded = std::shared_ptr<const Executable>;

    std::string name;
    std::function<Names()> providers;
    /// The provider's own name, for one as the user spelled it. Throws if there is none, or if it cannot start.
    std::function<std::string(const std::string&)> startProvider;
    std::function<Loaded(const Graph&, Execution, const Backend&)> loadGraph;
    std::function<Loaded(const Path&, Execution, const Backend&)> loadFile;
};

/// The first is the default. It also does the literal runs, and runs the graphs that hold operators of ours.
Registry<Runtime>& runtimes();

}  // namespace equant
