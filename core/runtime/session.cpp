#include "core/runtime/session.h"

#include "core/base/diagnostic.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/graph/model_file.h"
#include "core/runtime/block_allocator.h"
#include "core/runtime/noise.h"
#include "core/runtime/ort_values.h"
#include "core/runtime/tapped_session.h"

#include <onnxruntime_cxx_api.h>

#include <mutex>
#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace equant {
namespace {

constexpr Message kCannotLoad{"runtime-cannot-load", "ONNX Runtime cannot load the model: %1",
                              "Equant needs a model that runs on ONNX Runtime's CPU provider."};
constexpr Message kCannotRun{"runtime-cannot-run", "ONNX Runtime cannot run the model: %1",
                             "Check that the samples have the shapes and values that the model expects."};
constexpr Message kMissingFeed{"missing-feed", "There is no data for the input '%1'.", "Add it to each sample."};

constexpr Message kNoProvider{"no-provider", "This ONNX Runtime has no execution provider named '%1'.",
                              "Choose one of: %2."};
constexpr Message kProviderFailed{"provider-failed", "The execution provider '%1' cannot start: %2",
                                  "Check its driver and libraries, or leave out --provider."};

constexpr Message kNestedTooDeep{"nested-too-deep",
                                 "Its If, Loop or Scan bodies are nested %1 deep, above the limit of %2. Each level "
                                 "doubles the time that ONNX Runtime takes to load the model.",
                                 "Export the model with its conditions fixed or combined."};

constexpr size_t kDeepestBodies = 12;
constexpr std::string_view kCpuProvider = "CPU";

/// Larger constants are handed over in memory, which avoids protobuf's 2 GB limit.
constexpr size_t kLargestSerialized = 1 << 20;

Ort::Env& environment() {
    // Never destroyed: a session on another thread may outlive the end of main.
    static auto* const instance = [] {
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
    Ort::SessionOptions options;
    options.SetGraphOptimizationLevel(levels.at(size_t(execution)));
    // Samples run side by side instead, which scales better and leaves no spinning pool behind.
    options.SetIntraOpNumThreads(1);
    options.SetInterOpNumThreads(1);
    return options;
}

struct ProviderChoice {
    std::mutex mutex;
    std::string name{kCpuProvider};
};

ProviderChoice& providerChoice() {
    static ProviderChoice choice;
    return choice;
}

/// The CPU provider always stands behind it, for the operators that it lacks.
void appendProvider(Ort::SessionOptions& options, const std::string& name) {
    if (name == "CUDA") {
        options.AppendExecutionProvider_CUDA_V2(*Ort::CUDAProviderOptions());
    } else if (name == "Tensorrt") {
        options.AppendExecutionProvider_TensorRT_V2(*Ort::TensorRTProviderOptions());
    } else if (name != kCpuProvider) {
        options.AppendExecutionProvider(name + "ExecutionProvider");
    }
}

/// Literal runs define what a graph means, so they stay on the CPU.
Ort::SessionOptions optionsWithProvider(Execution execution) {
    Ort::SessionOptions options = optionsFor(execution);
    if (execution != Execution::Literal) appendProvider(options, currentProvider());
    return options;
}

[[noreturn]] void rethrowAs(const Message& message, const Ort::Exception& error, const Path& file = {}) {
    if (isOutOfMemory(error)) throw std::bad_alloc();
    throw Error(failure(message, error.what()).in(file));
}

size_t nestingOf(const Node& node) {
    size_t depth = 0;
    for (const auto& body : node.bodies()) {
        depth = std::max<size_t>(depth, 1);
        for (const Node& inner : body->nodes) depth = std::max(depth, 1 + nestingOf(inner));
    }
    return depth;
}

/// ONNX Runtime copies the constants that it is given, but not the inputs. So a large model's float weights become
/// inputs.
Feed takeWeightsAsInputs(Graph& graph) {
    Feed weights;
    uint64_t bytes = 0;
    for (const auto& [name, tensor] : graph.constants) {
        if (tensor.type() != DataType::Float || tensor.byteSize() <= kLargestSerialized || graph.isOutput(name))
            continue;
        weights[name] = tensor;
        bytes += tensor.byteSize();
    }
    if (bytes <= kLargeModelBytes) return {};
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

}  // namespace

struct Session::State {
    Path file;
    std::map<std::string, Tensor> constants;
    Feed fedWeights;
    Ort::Session session{nullptr};
    Names inputs;
    NameSet mayBeLeftOut;
    Names outputs;

    void open(const auto& create) {
        try {
            session = create(environment());
        } catch (const Ort::Exception& error) {
            rethrowAs(kCannotLoad, error, file);
        }
        inputs = session.GetInputNames();
        for (size_t i = 0; i < inputs.size(); ++i) {
            if (session.GetInputTypeInfo(i).GetONNXType() == ONNX_TYPE_OPTIONAL) mayBeLeftOut.insert(inputs[i]);
        }
        for (const std::string& name : session.GetOverridableInitializerNames()) {
            inputs.push_back(name);
            mayBeLeftOut.insert(name);
        }
        outputs = session.GetOutputNames();
    }
};

Session::Session(const Graph& graph, Execution execution) : m_state(std::make_shared<State>()) {
    Graph bare = graph;
    makeNoiseRepeatable(bare);
    // ONNX Runtime infers shapes itself, and would refuse ones that an edit has outdated.
    bare.values.clear();
    for (ValueInfo& output : bare.outputs) output = {output.name};
    m_state->fedWeights = takeWeightsAsInputs(bare);
    Skeleton skeleton = toSkeleton(bare, kLargestSerialized);
    m_state->file = graph.file;
    m_state->constants = std::move(skeleton.constants);
    m_state->open([&](Ort::Env& env) {
        Ort::SessionOptions options = optionsWithProvider(execution);
        // Results outlive the session, and each would otherwise hold on to its whole arena.
        options.DisableCpuMemArena();
        if (keepsFreedMemory()) options.AddConfigEntry("session.use_env_allocators", "1");
        if (graph.opsets.contains(kTapDomain)) options.Add(tapOperators());
        if (bare.opsets.contains(kNoiseDomain)) options.Add(noiseOperators());
        Names names;
        std::vector<Ort::Value> values;
        for (const auto& [name, tensor] : m_state->constants) {
            names.push_back(name);
            values.push_back(toValue(tensor));
        }
        if (!names.empty()) options.AddExternalInitializers(names, values);
        return Ort::Session(env, skeleton.model.data(), skeleton.model.size(), options);
    });
}

Session::Session(const Path& file, Execution execution) : m_state(std::make_shared<State>()) {
    m_state->file = file;
    m_state->open([&](Ort::Env& env) { return Ort::Session(env, file.c_str(), optionsWithProvider(execution)); });
}

Feed Session::run(const Feed& feed, const std::stop_token& stop) const {
    std::vector<const char*> fed;
    std::vector<Ort::Value> inputs;
    for (const std::string& name : m_state->inputs) {
        const Feed& source = m_state->fedWeights.contains(name) ? m_state->fedWeights : feed;
        const auto found = source.find(name);
        if (found == source.end() && m_state->mayBeLeftOut.contains(name)) continue;
        if (found == source.end()) throw Error(failure(kMissingFeed, name));
        fed.push_back(name.c_str());
        inputs.push_back(toValue(found->second));
    }
    Ort::RunOptions options;
    const std::stop_callback terminate(stop, [&] { options.SetTerminate(); });
    std::vector<Ort::Value> outputs;
    try {
        outputs = m_state->session.Run(options, fed.data(), inputs.data(), inputs.size(),
                                       pointersTo(m_state->outputs).data(), m_state->outputs.size());
    } catch (const Ort::Exception& error) {
        if (stop.stop_requested()) throw Cancelled();
        rethrowAs(kCannotRun, error);
    }
    Feed results;
    for (size_t i = 0; i < outputs.size(); ++i) {
        const std::string& name = m_state->outputs[i];
        if (const auto given = feed.find(name); given != feed.end() && std::ranges::count(m_state->inputs, name) > 0) {
            results[name] = given->second;  // the runtime's value would only borrow the caller's memory
        } else if (outputs[i].HasValue()) {
            results[name] = toTensor(std::move(outputs[i]));
        }
    }
    return results;
}

const Names& Session::outputNames() const { return m_state->outputs; }

Session sessionToCompare(const Path& file, const Graph& like, Execution execution) {
    return drawsNoise(like) ? Session(loadModel(file).graph, execution) : Session(file, execution);
}

void requireLoadable(const Graph& graph) {
    for (const Node& node : graph.nodes) {
        if (const size_t depth = nestingOf(node); depth > kDeepestBodies)
            throw Error(failure(kNestedTooDeep, depth, kDeepestBodies).in(graph.file).at(node.name));
    }
}

void saveFused(const Path& file, const Path& fused) {
    Ort::SessionOptions options = optionsFor(Execution::Tapped);
    options.SetOptimizedModelFilePath(fused.c_str());
    options.AddConfigEntry("session.optimized_model_external_initializers_file_name", "fused.data");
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

std::string runtimeVersion() { return Ort::GetVersionString(); }

Names availableProviders() {
    Names names = Ort::GetAvailableProviders();
    for (std::string& name : names) name = name.substr(0, name.find("ExecutionProvider"));
    return names;
}

void useProvider(const std::string& name) {
    const Names available = availableProviders();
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
    const std::scoped_lock lock(providerChoice().mutex);
    providerChoice().name = *found;
}

std::string currentProvider() {
    const std::scoped_lock lock(providerChoice().mutex);
    return providerChoice().name;
}

bool cpuHasDotProduct() {
#ifdef __x86_64__
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_AVX512VNNI) != 0) return true;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & bit_AVXVNNI) != 0;
#else
    return true;
#endif
}

}  // namespace equant
