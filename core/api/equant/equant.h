#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Equant's public interface. It needs C++17 and the standard library alone. Several threads may call it at once.
namespace equant {

/// What to run a model on, and how. A member that is left empty keeps what the recipe says.
struct Options {
    /// A folder of images or arrays, one array file, or a text file that lists the samples' files.
    std::filesystem::path data;
    /// A table of file and label, or a .npy file. A folder for each class needs none.
    std::filesystem::path labels;
    /// How pixels are prepared, such as "imagenet". It is needed unless the recipe, the model's files or the labels
    /// say.
    std::string preprocess;
    /// Every other choice, as the JSON text of a recipe, such as {"preset": "fast", "samples": 128}. Relative paths in
    /// it start at the working directory.
    std::string recipe;

    std::optional<double> minSnrDb;          ///< a goal for the worst output
    std::optional<double> maxDropPoints;     ///< a goal for the task's metric, such as top-1 or mAP
    std::optional<double> timeLimitSeconds;  ///< after it, the best result so far is written

    int threads = 0;  ///< 0 uses every core
    /// Gets the share of the work that is done, from 0 to 1, and returns false to cancel. It is called from any thread,
    /// but never from two at once.
    std::function<bool(double done, std::string_view activity)> onProgress;
};

/// A quantized model, measured against its float model in ONNX Runtime.
struct Result {
    std::size_t samples = 0;
    double snrDb = 0;                        ///< signal-to-noise ratio of the worst output; NaN if it is unmeasured
    std::optional<double> floatTop1Percent;  ///< where there are labels
    std::optional<double> top1Percent;
    std::optional<double> agreementPercent;  ///< how often both pick one class, where the first output has classes
    std::optional<bool> goalMet;             ///< absent without a goal, unless the floor is missed
    std::uint64_t floatBytes = 0;
    std::uint64_t bytes = 0;

    std::vector<std::filesystem::path> files;  ///< those written, the model first
    std::vector<std::string> warnings;         ///< in English, the gravest first
    /// What the command line gives as JSON: quantize's report without the layers' errors, or compare's accuracy.
    std::string json;
};

/// Values in row-major order. They need to last only until the source is called again.
struct Array {
    enum class Type { Float32, Float16, Float64, UInt8, Int8, Int32, Int64, Bool };

    std::string name;                 ///< an input's, or "labels" for a class for each sample; if empty, the next input
    std::vector<std::int64_t> shape;  ///< the first axis counts the samples
    const void* values = nullptr;
    Type type = Type::Float32;
};

/// Gives the next batch of samples, and no arrays once there are no more. It is read once, on the calling thread, into
/// a scratch folder. An exception that it throws ends the work.
using BatchSource = std::function<std::vector<Array>()>;

/// What the overloads below take on top of the options.
struct Hooks {
    /// Your own metric of a model file, higher being better. It gets the float model, a few variants if there is a
    /// goal, and the result. `maxDropPoints` is then in its unit. An exception that it throws ends the work.
    std::function<double(const std::filesystem::path& model)> evaluator;
    BatchSource data;            ///< in place of the options' data
    BatchSource evaluationData;  ///< samples that only measure the accuracy
};

/// The one figure that stands for a model. What could not be measured is NaN.
struct TaskFigure {
    std::string task;    ///< such as "detection"; empty if it is not known
    std::string metric;  ///< such as "mAP", or "evaluator"
    double floatValue = 0;
    double quantizedValue = 0;
    double changeLow = 0;  ///< the 95% interval of the change
    double changeHigh = 0;
    bool labelled = false;  ///< otherwise the float model's answers served as labels
};

struct TaskReport : Result {
    std::optional<TaskFigure> task;  ///< absent if the task is not clear and there is no evaluator
};

/// The one error that these functions throw. what() names the file, the problem and the remedy.
class Failure : public std::runtime_error {
public:
    Failure(std::string code, const std::string& text) : std::runtime_error(text), m_code(std::move(code)) {}

    /// The kind of problem, such as "not-onnx", "cannot-write" or "cancelled".
    [[nodiscard]] const std::string& code() const noexcept { return m_code; }

private:
    std::string m_code;
};

/// Quantizes `model`, writes `output`, and measures that file. A missed goal is no failure: the best result is written.
/// After a failure, an earlier `output` is as it was.
Result quantize(const std::filesystem::path& model, const std::filesystem::path& output, const Options& options);

/// Measures any two models with the same inputs and outputs. Of the recipe, only the data, the task and the goal count.
Result compare(const std::filesystem::path& floatModel, const std::filesystem::path& quantizedModel,
               const Options& options);

/// The same two, with the figure for the model's task.
TaskReport quantize(const std::filesystem::path& model, const std::filesystem::path& output, const Options& options,
                    const Hooks& hooks);
TaskReport compare(const std::filesystem::path& floatModel, const std::filesystem::path& quantizedModel,
                   const Options& options, const Hooks& hooks);

/// Such as "0.2.0".
std::string libraryVersion();

}  // namespace equant
