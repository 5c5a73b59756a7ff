#pragma once

#include "core/data/image/image.h"
#include "core/data/samples/samples.h"
#include "core/quant/quantizer.h"
#include "core/tasks/recognition.h"
#include "core/tasks/task_result.h"

namespace equant {

struct SamplePreview {
    std::string name;
    std::optional<Image> picture;  ///< as the model gets it
    Range values;                  ///< of its first input
    std::optional<int64_t> label;
    std::optional<int64_t> predicted;
    double confidence = 0;    ///< the probability of the predicted class
    Names tokens;             ///< of a text, as the model gets it
    std::vector<float> wave;  ///< of a recording, as in Pane
    std::string predictedName;
    std::string labelName;
    std::optional<Pane> answer;  ///< the float model's, where that is more than a class
};

struct DataCheck {
    size_t samples = 0;
    bool areImages = false;
    bool hasLabels = false;
    size_t tried = 0;             ///< how many samples the figures rest on
    std::optional<double> top1;   ///< of the float model, in percent
    double secondsPerSample = 0;  ///< for one float run, on all cores
    Recognition task;
    std::optional<Figure> figure;  ///< of the float model, where labels give one and it is no classifier
    std::vector<SamplePreview> previews;
    std::string betterPreset;  ///< a preprocessing preset that suits the model clearly better, if there is one
    std::vector<Diagnostic> findings;
};

/// Runs the float model on some of the samples, and looks for signs of wrong preprocessing.
DataCheck checkData(const Graph& graph, const DataSpec& data, const Feeding& feeding, const Context& context,
                    const TaskOptions& task = {});

}  // namespace equant
