#include "core/runtime/openvino.h"

#include "core/graph/model_file.h"
#include "core/runtime/openvino_library.h"
#include "core/runtime/runtime.h"

#include <mutex>

namespace equant {
namespace {

constexpr Message kOpenVinoCannotLoad{"runtime-cannot-load", "OpenVINO cannot load the model: %1",
                                      "Choose another target, or set EQUANT_OPENVINO=none to simulate this one."};
constexpr Message kOpenVinoCannotRun{"runtime-cannot-run", "OpenVINO cannot run the model: %1",
                                     "Check that the samples have the shapes and values that the model expects."};
constexpr Message kOpenVinoType{"openvino-type", "Equant cannot exchange the tensor '%1' with OpenVINO, by its type.",
                                "Set EQUANT_OPENVINO=none to simulate the target."};

// The layouts of OpenVINO's C interface.
struct OvShape {
    int64_t rank;
    const int64_t* sizes;
};
struct OvKernel {
    int status;
    int64_t microseconds;
    int64_t cpuMicroseconds;
    const char* name;
    const char* implementation;
    const char* type;
};
struct OvProfile {
    const OvKernel* kernels;
    size_t size;
};
constexpr int kOvExecuted = 2;
using OvType = std::pair<DataType, int>;
constexpr std::array kOvTypes{OvType{DataType::Bool, 1},   OvType{DataType::BFloat16, 2}, OvType{DataType::Float16, 3},
                              OvType{DataType::Float, 4},  OvType{DataType::Double, 5},   OvType{DataType::Int8, 7},
                              OvType{DataType::Int16, 8},  OvType{DataType::Int32, 9},    OvType{DataType::Int64, 10},
                              OvType{DataType::UInt8, 16}, OvType{DataType::UInt16, 17},  OvType{DataType::UInt32, 18},
                              OvType{DataType::UInt64, 19}};

class OpenVinoExecutable : public Executable {
public:
    using Handle = OpenVinoLibrary::Handle;

    OpenVinoExecutable(const Path& file, const Graph& graph, const Backend& backend, bool profiles)
        : m_outputs(graph.outputNames()) {
        // Samples run side by side, each in a stream of its own. A timed model gets all its cores for one run.
        const bool isTimed = backend.timingThreads > 0;
        const std::string threads = std::to_string(isTimed ? backend.timingThreads : Context().workers());
        const Handle model = m_library.create(kOpenVinoCannotLoad, "ov_core_read_model", "ov_model_free",
                                              m_library.core(), file.c_str(), static_cast<const char*>(nullptr));
        void* compiled = nullptr;
        const auto compile =
            m_library.function<int(void*, void*, const char*, size_t, void**, ...)>("ov_core_compile_model");
        // Without the hint, some CPUs compute the float layers in bfloat16.
        if (compile(m_library.core(), model.get(), "CPU", 10, &compiled, "INFERENCE_NUM_THREADS", threads.c_str(),
                    "NUM_STREAMS", isTimed ? "1" : threads.c_str(), "INFERENCE_PRECISION_HINT", "f32",
                    "ENABLE_CPU_PINNING", "NO", "PERF_COUNT", profiles ? "YES" : "NO") != 0)
            m_library.refuse(kOpenVinoCannotLoad);
        m_model = {compiled, m_library.function<void(void*)>("ov_compiled_model_free")};
        // OpenVINO makes constants of the inputs that have a default.
        for (const ValueInfo& input : graph.inputs) {
            if (input.fallback.isNull()) m_inputs.push_back(input.name);
        }
    }

    [[nodiscard]] Feed run(const Feed& feed, const std::stop_token& stop) const override {
        if (stop.stop_requested()) throw Cancelled();
        const Handle request = takeRequest();
        for (const std::string& name : m_inputs) {
            if (feed.contains(name)) put(request, name, feed.at(name));
        }
        m_library.call(kOpenVinoCannotRun, "ov_infer_request_infer", request.get());
        Feed results;
        for (size_t i = 0; i < m_outputs.size(); ++i) results[m_outputs[i]] = resultOf(request, i);
        const std::scoped_lock lock(m_mutex);
        m_idle.push_back(request);
        return results;
    }

    [[nodiscard]] const Names& outputNames() const override { return m_outputs; }

    /// The mean over the runs so far.
    [[nodiscard]] std::vector<KernelTime> kernelTimes() const {
        OvProfile profile{};
        m_library.call(kOpenVinoCannotRun, "ov_infer_request_get_profiling_info", takeRequest().get(), &profile);
        std::vector<KernelTime> times;
        for (const OvKernel& kernel : std::span(profile.kernels, profile.size)) {
            if (kernel.status == kOvExecuted)
                times.push_back({{.name = kernel.name, .op = kernel.type}, double(kernel.microseconds) / 1000});
        }
        m_library.function<void(OvProfile*)>("ov_profiling_info_list_free")(&profile);
        return times;
    }

private:
    Handle takeRequest() const {
        const std::scoped_lock lock(m_mutex);
        if (m_idle.empty())
            return m_library.create(kOpenVinoCannotRun, "ov_compiled_model_create_infer_request",
                                    "ov_infer_request_free", m_model.get());
        Handle request = m_idle.back();
        m_idle.pop_back();
        return request;
    }

    void put(const Handle& request, const std::string& name, const Tensor& value) const {
        const auto* type = std::ranges::find(kOvTypes, value.type(), &OvType::first);
        if (type == kOvTypes.end()) throw Error(failure(kOpenVinoType, name));
        const OvShape shape{value.rank(), value.shape().data()};
        const void* const bytes = std::as_bytes(std::span(value.bytes().view)).data();
        const Handle tensor = value.size() == 0 ? m_library.create(kOpenVinoCannotRun, "ov_tensor_create",
                                                                   "ov_tensor_free", type->second, shape)
                                                : m_library.create(kOpenVinoCannotRun, "ov_tensor_create_from_host_ptr",
                                                                   "ov_tensor_free", type->second, shape, bytes);
        m_library.call(kOpenVinoCannotRun, "ov_infer_request_set_tensor", request.get(), name.c_str(), tensor.get());
    }

    [[nodiscard]] Tensor resultOf(const Handle& request, size_t output) const {
        const Handle tensor = m_library.create(kOpenVinoCannotRun, "ov_infer_request_get_output_tensor_by_index",
                                               "ov_tensor_free", request.get(), output);
        int code = 0;
        m_library.call(kOpenVinoCannotRun, "ov_tensor_get_element_type", tensor.get(), &code);
        const auto* type = std::ranges::find(kOvTypes, code, &OvType::second);
        if (type == kOvTypes.end()) throw Error(failure(kOpenVinoType, m_outputs[output]));
        size_t count = 0;
        m_library.call(kOpenVinoCannotRun, "ov_tensor_get_size", tensor.get(), &count);
        OvShape sizes{};
        // OpenVINO fails to give the shape of a scalar, which leaves the rank at 0.
        m_library.function<int(void*, OvShape*)>("ov_tensor_get_shape")(tensor.get(), &sizes);
        const Shape shape(sizes.sizes, sizes.sizes + sizes.rank);
        m_library.function<int(OvShape*)>("ov_shape_free")(&sizes);
        const char* data = "";
        if (count > 0) m_library.call(kOpenVinoCannotRun, "ov_tensor_data", tensor.get(), &data);
        return {type->first, shape, Tensor::adopt(std::vector(data, data + byteCount(type->first, shape)))};
    }

    const OpenVinoLibrary& m_library = *OpenVinoLibrary::find();
    Names m_inputs;
    Names m_outputs;
    Handle m_model;
    mutable std::mutex m_mutex;
    mutable std::vector<Handle> m_idle;
};

std::shared_ptr<OpenVinoExecutable> loadInOpenVino(const Graph& graph, const Backend& backend, bool profiles) {
    const ScratchFolder scratch;
    Graph bare = graph;
    bare.values.clear();
    return blaming(graph.file, [&] {
        return std::make_shared<OpenVinoExecutable>(saveModel(bare, scratch.path() / "model.onnx").back(), graph,
                                                    backend, profiles);
    });
}

std::vector<KernelTime> profileInOpenVino(const Graph& graph, const Feed& feed, const Backend& backend, double seconds,
                                          const std::stop_token& stop) {
    constexpr size_t kFewestRuns = 10;
    const auto model = loadInOpenVino(graph, backend, true);
    const Stopwatch clock;
    for (size_t run = 0; run < kFewestRuns || clock.seconds() < seconds; ++run) std::ignore = model->run(feed, stop);
    return model->kernelTimes();
}

}  // namespace

Runtime openVinoRuntime() {
    return {.name = kOpenVino,
            .loadGraph = [](const Graph& graph, Execution,
                            const Backend& backend) { return loadInOpenVino(graph, backend, false); },
            .loadFile =
                [](const Path& file, Execution, const Backend& backend) {
                    return blaming(file, [&] {
                        return std::make_shared<OpenVinoExecutable>(file, loadModel(file).graph, backend, false);
                    });
                },
            .profile = profileInOpenVino,
            .isInstalled = [] { return OpenVinoLibrary::find() != nullptr; }};
}

}  // namespace equant
