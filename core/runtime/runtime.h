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

/// What one kernel takes, as the runtime's profiler has measured it.
struct KernelTime {
    Node kernel;  ///< as it stands in the graph that the runtime has optimized
    double ms = 0;
    double elements = 0;  ///< of its first output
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
    /// In the order in which they run. It times for about `seconds`.
    std::function<std::vector<KernelTime>(const Graph&, const Feed&, const Backend&, double seconds,
                                          const std::stop_token&)>
        profile;
    std::function<bool()> isInstalled = [] { return true; };
};

/// The first is the default. It also does the literal runs, and runs the graphs that hold operators of ours.
Registry<Runtime>& runtimes();

}  // namespace equant
