#include "core/runtime/onnx_runtime.h"

#include "core/base/diagnostic.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/graph/model_file.h"
#include "core/runtime/block_allocator.h"
#include "core/runtime/noise.h"
#include "core/runtime/ort_library.h"
#include "core/runtime/ort_profile.h"
#include "core/runtime/ort_values.h"
#include "core/runtime/runtime.h"
#include "core/runtime/tapped_session.h"
#include "core/runtime/timing.h"

namespace equant {
namespace {

constexpr Message kCannotLoad{"runtime-cannot-load", "ONNX Runtime cannot load the model: %1",
                              "Equant needs a model that runs on ONNX Runtime's CPU provider."};
constexpr Message kCannotRun{"runtime-cannot-run", "ONNX Runtime cannot run the model: %1",
                             "Check that the samples have the shapes and values that the model expects."};
constexpr Message kNoScratchRoom{"cannot-write", "A temporary file cannot be written.",
                                 "Set TMPDIR to a folder with more room."};
constexpr Message kMissingFeed{"missing-feed", "There is no data for the input '%1'.", "Add it to each sample."};

constexpr Message kNoProvider{"no-provider", "This ONNX Runtime has no execution provider named '%1'.",
                              "Choose one of: %2."};
constexpr Message kProviderFailed{"provider-failed", "The execution provider '%1' cannot start: %2",
                                  "Check its driver and libraries, or run on the CPU."};

constexpr std::string_view kCpuProvider = "CPU";

/// Larger constants are handed over in memory, which avoids protobuf's 2 GB limit.
constexpr size_t kLargestSerialized = 1 << 20;

Ort::Env& environment() {
    // Never destroyed: a session on another thread may outlive the end of main.
    static auto* const instance = [] {
        loadOnnxRuntime();
        auto* env = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "equant");
        env->DisableTelemetryEvents();
        // A program that links the library may want to register an allocator of its own.
        if (keepsFreedMemory()) env->RegisterAllocator(blockAllocator());
        return env;
    }();
    return *instance;
}

Ort::SessionOptions optionsFor(Execution execution) {
    constexpr std::array levels{ORT_ENABLE_ALL, ORT_ENABLE_EXTENDED, ORT_DISABLE_ALL};
    loadOnnxRuntime();
    Ort::SessionOptions options;
    options.SetGraphOptimizationLevel(levels.at(size_t(execution)));
    // Samples run side by side instead, which scales better and leaves no spinning pool behind.
    options.SetIntraOpNumThreads(1);
    options.SetInterOpNumThreads(1);
    return options;
}

/// The CPU provider always stands behind it, for the operators that it lacks.
void appendProvider(Ort::SessionOptions& options, const std::string& name) {
    if (name == "CUDA") {
        options.AppendExecutionProvider_CUDA_V2(*Ort::CUDAProviderOptions());
    } else if (name == "Tensorrt") {
        options.AppendExecutionProvider_TensorRT_V2(*Ort::TensorRTProviderOptions());
    } else if (name == "Dnnl") {
        OrtDnnlProviderOptions* made = nullptr;
        Ort::ThrowOnError(Ort::GetApi().CreateDnnlProviderOptions(&made));
        const std::shared_ptr<OrtDnnlProviderOptions> defaults(made, Ort::GetApi().ReleaseDnnlProviderOptions);
        options.AppendExecutionProvider_Dnnl(*defaults);
    } else if (name != kCpuProvider) {
        options.AppendExecutionProvider(name + "ExecutionProvider");
    }
}

Ort::SessionOptions optionsOn(const Backend& backend, Execution execution) {
    Ort::SessionOptions options = optionsFor(execution);
    appendProvider(options, backend.provider);
    if (backend.timingThreads > 1) {
        options.SetIntraOpNumThreads(backend.timingThreads);
        // Models are timed in turn, and the pool of one must not spin during another's run.
        options.AddConfigEntry("session.force_spinning_stop", "1");
    }
    return options;
}

void saveOptimizedTo(Ort::SessionOptions& options, const Path& file) {
    options.SetOptimizedModelFilePath(file.c_str());
    options.AddConfigEntry("session.optimized_model_external_initializers_file_name", "fused.data");
}

[[noreturn]] void rethrowAs(const Message& message, const Ort::Exception& error, const Path& file = {}) {
    if (isOutOfMemory(error)) throw std::bad_alloc();
    if (error.GetOrtErrorCode() == ORT_INVALID_PROTOBUF &&
        std::string_view(error.what()).ends_with("serialization failed."))
        throw Error(failure(kNoScratchRoom));
    throw Error(failure(message, error.what()).in(file));
}

/// ONNX Runtime copies the constants that it is given, but not the inputs. So a large model's float weights become
/// inputs, unless it is timed: only constants are packed for the fastest kernels.
Feed takeWeightsAsInputs(Graph& graph) {
    Feed weights;
    uint64_t bytes = 0;
    for (const auto& [name, tensor] : graph.constants) {
        if (tensor.type() != DataType::Float || tensor.byteSize() <= kLargestSerialized || graph.isOutput(name))
            continue;
        weights[name] = tensor;
        bytes += tensor.byteSize();
    }
    if (bytes <= Context().largeModelBytes) return {};
    for (const auto& [name, tensor] : weights) {
        graph.inputs.push_back(graph.info(name));
        graph.constants.erase(name);
    }
    return weights;
}

std::vector<const char*> pointersTo(const Names& names) {
    std::vector<const char*> pointers;
    for (const std::string& name : names) pointers.push_back(name.c_str());
    return pointers;
}

class OrtExecutable : public Executable {
public:
    /// With a folder, it profiles into that, and writes its optimized graph there.
    OrtExecutable(const Graph& graph, Execution execution, const Backend& backend, const Path& profileFolder = {});
    OrtExecutable(const Path& file, Execution execution, const Backend& backend);

    [[nodiscard]] Feed run(const Feed& feed, const std::stop_token& stop) const override;
    [[nodiscard]] const Names& outputNames() const override { return m_outputs; }
    Path endProfile() { return m_session.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get(); }

private:
    void open(const auto& create) {
        try {
            m_session = create(environment());
        } catch (const Ort::Exception& error) {
            rethrowAs(kCannotLoad, error, m_file);
        }
        m_inputs = m_session.GetInputNames();
        for (size_t i = 0; i < m_inputs.size(); ++i) {
            if (m_session.GetInputTypeInfo(i).GetONNXType() == ONNX_TYPE_OPTIONAL) m_mayBeLeftOut.insert(m_inputs[i]);
        }
        // The call that lists them all leaks their names.
        for (size_t i = 0; i < m_session.GetOverridableInitializerCount(); ++i) {
            m_inputs.emplace_back(
                m_session.GetOverridableInitializerNameAllocated(i, Ort::AllocatorWithDefaultOptions()).get());
            m_mayBeLeftOut.insert(m_inputs.back());
        }
        m_outputs = m_session.GetOutputNames();
    }

    Path m_file;
    std::map<std::string, Tensor> m_constants;
    Feed m_fedWeights;
    mutable Ort::Session m_session{nullptr};  ///< running it is safe across threads, but not declared const
    Names m_inputs;
    NameSet m_mayBeLeftOut;
    Names m_outputs;
};

OrtExecutable::OrtExecutable(const Graph& graph, Execution execution, const Backend& backend, const Path& profileFolder)
    : m_file(graph.file) {
    Graph bare = graph;
    makeNoiseRepeatable(bare);
    // ONNX Runtime infers shapes itself, and would refuse ones that an edit has outdated.
    bare.values.clear();
    for (ValueInfo& output : bare.outputs) output = {output.name};
    if (backend.timingThreads == 0) m_fedWeights = takeWeightsAsInputs(bare);
    Skeleton skeleton = toSkeleton(bare, kLargestSerialized);

    m_constants = std::move(skeleton.constants);
    open([&](Ort::Env& env) {
        Ort::SessionOptions options = optionsOn(backend, execution);
        if (backend.timingThreads == 0) {
            // Results outlive the session, and each would otherwise hold on to its whole arena.
            options.DisableCpuMemArena();
            if (keepsFreedMemory()) options.AddConfigEntry("session.use_env_allocators", "1");
        }
        if (!profileFolder.empty()) {
            options.EnableProfiling((profileFolder / "trace").c_str());
            saveOptimizedTo(options, profileFolder / "optimized.onnx");
        }
        if (graph.opsets.contains(kTapDomain)) options.Add(tapOperators());
        if (bare.opsets.contains(kNoiseDomain)) options.Add(noiseOperators());
        Names names;
        std::vector<Ort::Value> values;
        for (const auto& [name, tensor] : m_constants) {
            names.push_back(name);
            values.push_back(toValue(tensor));
        }
        if (!names.empty()) options.AddExternalInitializers(names, values);
        return Ort::Session(env, skeleton.model.data(), skeleton.model.size(), options);
    });
}

OrtExecutable::OrtExecutable(const Path& file, Execution execution, const Backend& backend) : m_file(file) {
    open([&](Ort::Env& env) { return Ort::Session(env, file.c_str(), optionsOn(backend, execution)); });
}

Feed OrtExecutable::run(const Feed& feed, const std::stop_token& stop) const {
    std::vector<const char*> fed;
    std::vector<Ort::Value> inputs;
    for (const std::string& name : m_inputs) {
        const Feed& source = m_fedWeights.contains(name) ? m_fedWeights : feed;
        const auto found = source.find(name);
        if (found == source.end() && m_mayBeLeftOut.contains(name)) continue;
        if (found == source.end()) throw Error(failure(kMissingFeed, name));
        fed.push_back(name.c_str());
        inputs.push_back(toValue(found->second));
    }
    Ort::RunOptions options;
    const std::stop_callback terminate(stop, [&] { options.SetTerminate(); });
    std::vector<Ort::Value> outputs;
    try {
        outputs = m_session.Run(options, fed.data(), inputs.data(), inputs.size(), pointersTo(m_outputs).data(),
                                m_outputs.size());
    } catch (const Ort::Exception& error) {
        if (stop.stop_requested()) throw Cancelled();
        rethrowAs(kCannotRun, error);
    }
    Feed results;
    for (size_t i = 0; i < outputs.size(); ++i) {
        const std::string& name = m_outputs[i];
        if (const auto given = feed.find(name); given != feed.end() && std::ranges::count(m_inputs, name) > 0) {
            results[name] = given->second;  // the runtime's value would only borrow the caller's memory
        } else if (outputs[i].HasValue()) {
            results[name] = toTensor(std::move(outputs[i]));
        }
    }
    return results;
}

std::vector<KernelTime> profileInOrt(const Graph& graph, const Feed& feed, const Backend& backend, double seconds,
                                     const std::stop_token& stop) {
    // The first run allocates, and the trace of more than a few dozen takes longer to read than it is worth.
    constexpr size_t kFewestRuns = 4;
    constexpr size_t kMostRuns = 40;
    const ScratchFolder scratch;
    OrtExecutable model(graph, Execution::Fused, backend, scratch.path());
    const double end = threadSeconds() + seconds;
    for (size_t run = 0; run < kFewestRuns || (run < kMostRuns && threadSeconds() < end); ++run)
        std::ignore = model.run(feed, stop);
    return readOrtProfile(model.endProfile(), loadNodes(scratch.path() / "optimized.onnx"));
}

Names providersOfOrt() {
    loadOnnxRuntime();
    Names names = Ort::GetAvailableProviders();
    for (std::string& name : names) name = name.substr(0, name.find("ExecutionProvider"));
    return names;
}

std::string startProviderOfOrt(const std::string& name) {
    const Names available = providersOfOrt();
    const auto found = std::ranges::find_if(available, [&](const std::string& known) {
        return lowerCase(name) == lowerCase(known) || lowerCase(name) == lowerCase(known + "ExecutionProvider");
    });
    if (found == available.end()) throw Error(failure(kNoProvider, name, joined(available)));
    try {
        environment();
        Ort::SessionOptions trial;
        appendProvider(trial, *found);
    } catch (const Ort::Exception& error) {
        throw Error(failure(kProviderFailed, *found, error.what()));
    }
    return *found;
}

}  // namespace

Runtime onnxRuntime() {
    const auto load = [](const auto& model, Execution execution, const Backend& backend) {
        return std::make_shared<const OrtExecutable>(model, execution, backend);
    };
    return {Backend().runtime, providersOfOrt, startProviderOfOrt, load, load, profileInOrt};
}

void saveFused(const Path& file, const Path& fused) {
    Ort::SessionOptions options = optionsFor(Execution::Tapped);
    saveOptimizedTo(options, fused);
    try {
        const Ort::Session session(environment(), file.c_str(), options);
    } catch (const Ort::Exception& error) {
        rethrowAs(kCannotLoad, error, file);
    }
}

std::vector<Node> fusedNodes(const Path& file) {
    const ScratchFolder scratch;
    saveFused(file, scratch.path() / "fused.onnx");
    return loadNodes(scratch.path() / "fused.onnx");
}

std::string runtimeVersion() { return loadOnnxRuntime().GetVersionString(); }

}  // namespace equant
