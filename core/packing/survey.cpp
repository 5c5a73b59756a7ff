#include "core/packing/survey.h"

#include "core/train/autodiff/kernel.h"

#include <cmath>
#include <utility>

namespace equant {
namespace {

using autodiff::MatrixView;
using Products = std::vector<std::vector<float>>;

constexpr Message kWeightsNotFinite{"nan-weight", "Its weights hold NaN or infinity.",
                                    "Export the model from a checkpoint in which training had not diverged."};

/// Rows that agree in every value cannot do so by chance, so not all are looked at.
std::string hashOfOutputs(MatrixView weights) {
    std::vector<float> some{float(weights.columns)};
    for (size_t i = 0; i <= 256; ++i) {
        const float* output = weights.data + i * (weights.columns - 1) / 256 * weights.columnStep;
        for (size_t k = 0; k < weights.rows; ++k) some.push_back(output[k * weights.rowStep]);
    }
    return std::to_string(Tensor::list(std::move(some)).hash());
}

/// The input as the form's kernel sees it, in 8 bits.
std::vector<float> asRounded(const Tensor& input, const std::vector<float>& factors, size_t block) {
    std::vector<float> values = (factors.empty() ? input : scaledAlong(input, -1, factors)).toFloats();
    const size_t depth = input.shape().back();
    for (size_t at = 0; at < values.size();) {
        const std::span run(&values[at], std::min(block, depth - at % depth));
        const float step = Range::of(run).magnitude() / 127 + 1e-30F;
        for (float& value : run) value = std::rint(value / step) * step;
        at += run.size();
    }
    return values;
}

/// Of the results for some tokens, of which each counts alike.
double shareOfNoise(const std::vector<float>& exact, const std::vector<float>& noisy, size_t width) {
    double sum = 0;
    for (size_t at = 0; at < exact.size(); at += width) {
        const float* a = &exact[at];
        const float* b = &noisy[at];
        sum += autodiff::vectorSum(width, [=](size_t i) { return (a[i] - b[i]) * (a[i] - b[i]); }) /
               (autodiff::vectorSum(width, [=](size_t i) { return a[i] * a[i]; }) + 1e-30);
    }
    return sum * double(width) / double(std::max<size_t>(exact.size(), 1));
}

/// Packs the layers of one stage.
class StagePacker {
public:
    StagePacker(const Stage& stage, const LoadedStage& loaded, const SurveyOptions& options, const SurveyState& state,
                const Context& context)
        : m_stage(stage),
          m_loaded(loaded),
          m_options(options),
          m_probe(state.probes.empty() ? nullptr : state.probes.data()),
          m_context(context) {
        std::vector<Tensor> inputs;
        for (const Feed& front : stage.looksUp() ? std::span<const Feed>() : state.fitted)
            inputs.push_back(front.at(stage.input()));
        m_moments =
            InputMoments::of(inputs, options.compensates && options.forms != std::vector{Precision::Int8}, context);
        if (!m_moments) return;
        m_weightSizes.resize(loaded.weights(0).rows);
        for (size_t layer = 0; layer < stage.layers.size(); ++layer) {
            const MatrixView weights = loaded.weights(layer);
            for (size_t k = 0; k < weights.rows; ++k) {
                const float* row = weights.data + k * weights.rowStep;
                m_weightSizes[k] += autodiff::vectorSum(weights.columns, [=](size_t i) {
                    return row[i * weights.columnStep] * row[i * weights.columnStep];
                });
            }
        }
        for (float& size : m_weightSizes) size = std::sqrt(size);
    }

    /// `noisy` gets the probe's product in the first form.
    PackedLayer pack(size_t layer, const std::vector<Precision>& forms, std::vector<float>& noisy) const {
        PackedLayer packed{.precision = forms[0]};
        const std::vector<float> exact = m_probe != nullptr ? m_loaded.product(layer, *m_probe) : std::vector<float>();
        for (const Precision precision : forms) {
            std::vector<float> product(exact.size());
            PackedForm& form = packed.forms.emplace_back(packAs(layer, precision, product));
            if (!std::isfinite(form.noise)) throw Error(failure(kWeightsNotFinite).at(m_stage.layers[layer]->name));
            if (m_probe == nullptr) continue;
            const MatrixView weights = m_loaded.weights(layer);
            form.noise = shareOfNoise(exact, product, m_stage.looksUp() ? weights.rows : weights.columns);
            if (precision == forms[0]) noisy = std::move(product);
        }
        return packed;
    }

private:
    PackedForm packAs(size_t layer, Precision precision, std::vector<float>& product) const {
        const MatrixView weights = m_loaded.weights(layer);
        const std::vector<float> factors = m_moments && m_options.smooths
                                               ? m_moments->factorsFor(m_weightSizes, precision == Precision::Int4)
                                               : std::vector<float>();
        RoundedVisitor visit;
        if (m_probe != nullptr && m_stage.looksUp()) {
            visit = [&, tokens = m_probe->at(m_stage.input()).toIntegers()](size_t first, MatrixView rounded) {
                for (size_t i = 0; i < tokens.size(); ++i) {
                    const size_t column = size_t(tokens[i]) - first;
                    for (size_t k = 0; column < rounded.columns && k < rounded.rows; ++k)
                        product[i * rounded.rows + k] = rounded.data[k * rounded.columns + column];
                }
            };
        } else if (m_probe != nullptr) {
            visit = [&, input = asRounded(m_probe->at(m_stage.input()), factors,
                                          m_options.rules.blockFor(precision, weights.rows))](size_t first,
                                                                                              MatrixView rounded) {
                autodiff::multiply({input.data(), input.size() / rounded.rows, rounded.rows}, rounded,
                                   product.data() + first, weights.columns, autodiff::Write::Replace);
            };
        }
        return packWeights(weights, precision, m_options.rules, factors, m_moments ? &*m_moments : nullptr, m_context,
                           visit);
    }

    const Stage& m_stage;
    const LoadedStage& m_loaded;
    const SurveyOptions& m_options;
    const Feed* m_probe;
    const Context& m_context;
    std::optional<InputMoments> m_moments;
    std::vector<float> m_weightSizes;
};

std::vector<float> chancesOf(const Tensor& logits) {
    std::vector<float> chances = logits.toFloats();
    const size_t width = logits.shape().back();
    for (size_t at = 0; at < chances.size(); at += width) {
        const std::span row(&chances[at], width);
        const float highest = std::ranges::max(row);
        double sum = 0;
        for (float& value : row) sum += value = value > highest - 30 ? std::exp(value - highest) : 0;
        for (float& value : row) value /= float(sum);
    }
    return chances;
}

/// To second order, it is half the variance of the change. That keeps its digits where the change is tiny.
double divergenceOf(const Tensor& exact, const std::vector<float>& chances, const Tensor& changed) {
    const size_t width = exact.shape().back();
    double sum = 0;
    for (size_t at = 0; at < chances.size(); at += width) {
        const float* p = &chances[at];
        const float* a = &exact.floats()[at];
        const float* b = &changed.floats()[at];
        const float mean = autodiff::vectorSum(width, [=](size_t i) { return p[i] * (b[i] - a[i]); });
        sum += autodiff::vectorSum(width, [=](size_t i) { return p[i] * (b[i] - a[i] - mean) * (b[i] - a[i] - mean); });
    }
    return std::isfinite(sum) ? sum / 2 * double(width) / double(chances.size()) : 1e3;
}

}  // namespace

Survey::Survey(const Graph& graph, SurveyOptions options)
    : m_graph(graph), m_options(std::move(options)), m_stages(cutIntoStages(graph)) {}

void Survey::shelve(PackedLayer& layer) {
    for (PackedForm& form : layer.forms) {
        for (Tensor* part : {&form.codes, &form.scales, &form.zeroPoints}) *part = m_file.keep(*part);
    }
}

void Survey::step(SurveyState& state, const Context& whole) {
    const Stage& stage = m_stages.at(state.stagesDone);
    whole.nth(state.stagesDone, m_stages.size()).at(stage.layers.empty() ? "" : stage.layers[0]->name).report(0);
    const Context context = whole.quiet();
    const LoadedStage loaded(m_graph, stage, context);
    Products noisy(stage.layers.size());
    if (!stage.layers.empty()) {
        const StagePacker packer(stage, loaded, m_options, state, context);
        for (size_t i = 0; i < stage.layers.size(); ++i) {
            const std::string& name = stage.layers[i]->name;
            const std::string hash = hashOfOutputs(loaded.weights(i));
            const bool isTied = !stage.looksUp() && state.tables.contains(hash);
            std::vector<Precision> forms = m_options.forms;
            // No kernel multiplies with a table. Only a planner gives it fewer than 8 bits.
            if (stage.looksUp()) std::erase(forms, Precision::Dynamic);
            if (forms.empty() || ((stage.looksUp() || isTied) && m_options.forms == std::vector{Precision::Int4}))
                forms = {Precision::Int8};
            shelve(state.layers[name] = packer.pack(i, forms, noisy[i]));
            if (stage.looksUp()) state.tables[hash] = name;
            if (isTied) state.layers.at(state.tables.at(hash)).tiedTo = name;
        }
    }
    Feed fork = state.probes.empty() ? Feed() : state.probes[0];
    if (!fork.empty() && !stage.layers.empty()) loaded.advance(fork, std::move(noisy));
    if (state.stagesDone + 1 == m_stages.size()) {
        state.fitted.clear();
        if (!state.probes.empty()) measureDivergences(state, loaded, std::move(fork), context);
    } else {
        context.forEach(state.fitted.size() + state.probes.size(), [&](size_t i, size_t) {
            loaded.advance(i < state.fitted.size() ? state.fitted[i] : state.probes[i - state.fitted.size()]);
        });
        if (!state.probes.empty() && !stage.layers.empty()) state.probes.push_back(std::move(fork));
    }
    ++state.stagesDone;
}

void Survey::measureDivergences(SurveyState& state, const LoadedStage& loaded, Feed last,
                                const Context& context) const {
    const std::string& output = m_graph.outputs[0].name;
    loaded.advance(state.probes[0]);
    const Tensor exact = state.probes[0].at(output);
    const std::vector<float> chances = chancesOf(exact);
    std::vector<double> divergences(m_stages.size());
    divergences.back() = divergenceOf(exact, chances, std::exchange(last, {}).at(output));
    context.forEach(state.probes.size() - 1, [&](size_t i, size_t) {
        Feed front = std::move(state.probes[i + 1]);
        loaded.advance(front);
        divergences[i + 1] = divergenceOf(exact, chances, front.at(output));
    });
    state.probes.clear();
    for (size_t i = 1; i < m_stages.size(); ++i) {
        double noise = 1e-30;
        for (const Node* layer : m_stages[i].layers) noise += state.layers.at(layer->name).forms[0].noise;
        for (const Node* layer : m_stages[i].layers) {
            PackedLayer& packed = state.layers.at(layer->name);
            packed.divergence = divergences[i] * packed.forms[0].noise / noise;
        }
    }
}

}  // namespace equant
