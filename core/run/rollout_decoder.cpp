#include "core/base/text.h"
#include "core/data/description/model_folder.h"
#include "core/run/decoder_inputs.h"
#include "core/run/rollouts.h"

#include <mutex>

namespace equant {
namespace {

constexpr Message kNoFirstDecoder{"no-first-decoder",
                                  "This decoder only takes later steps, and there is no decoder_model.onnx beside it.",
                                  "Keep the folder as it was exported."};
constexpr Message kNoStartToken{"no-start-token",
                                "There is no generation_config.json beside the decoder that names its first token.",
                                "Keep the folder as it was exported."};

/// A text's last tokens are fed one by one, so that errors of the cache show.
constexpr size_t kSingleSteps = 8;
constexpr size_t kMostWritten = 128;

bool isOfEncoder(const std::string& name) { return name.find(".encoder.") != std::string::npos; }

std::vector<float> lastScoresIn(const Tensor& logits) {
    const Tensor scores = logits.cast(DataType::Float);
    const auto last = scores.floats().last(logits.shape().back());
    return {last.begin(), last.end()};
}

int64_t likeliestOf(const std::vector<float>& scores) { return std::ranges::max_element(scores) - scores.begin(); }

/// The likeliest token that the settings allow behind `tokens`.
int64_t nextToken(const Tensor& logits, const Shape& tokens, const Generation& rules) {
    std::vector<float> scores = lastScoresIn(logits);
    const auto change = [&](int64_t token, const auto& to) {
        if (token >= 0 && token < std::ssize(scores)) scores[token] = to(scores[token]);
    };
    const auto forbid = [&](int64_t token) { change(token, [](float) { return -INFINITY; }); };
    for (const int64_t token : std::set(tokens.begin(), tokens.end()))
        change(token, [&](float score) {
            return score < 0 ? score * rules.repetitionPenalty : score / rules.repetitionPenalty;
        });
    std::ranges::for_each(rules.suppressed, forbid);
    if (tokens.size() == rules.start.size()) std::ranges::for_each(rules.suppressedAtFirst, forbid);
    if (tokens.size() < rules.shortest) std::ranges::for_each(rules.ends, forbid);
    for (size_t at = 0; rules.uniqueRun > 0 && at + rules.uniqueRun <= tokens.size(); ++at) {
        const auto run = std::span(tokens).subspan(at, rules.uniqueRun);
        if (std::ranges::equal(run.first(run.size() - 1), std::span(tokens).last(run.size() - 1))) forbid(run.back());
    }
    return likeliestOf(scores);
}

class DecoderRollout : public Rollout {
public:
    DecoderRollout(const Graph& model, std::vector<StateLink> links, const ModelDescription& description)
        : Rollout(std::move(links)), m_inputs(model, m_links, description), m_logits(model.outputs.at(0).name) {
        if (!followsEncoder(model)) return;
        m_generation = description.generation.valueOr({});
        if (m_generation->start.empty()) throw Error(failure(kNoStartToken).in(model.file));
        if (model.isInput(kEncoded) && (m_links.empty() || model.isInput("use_cache_branch"))) return;
        const Path first = fileAround(model.file, kFirstDecoderFile);
        if (first.empty()) throw Error(failure(kNoFirstDecoder).in(model.file));
        m_firstStep.emplace(first);
    }

    [[nodiscard]] bool takesTokens() const override { return !m_firstStep && !m_links.empty(); }
    [[nodiscard]] size_t stepsWanted(size_t samples) const override {
        return m_generation && !m_links.empty() ? std::max<size_t>(192 / samples, 4) : 1;
    }
    [[nodiscard]] bool carries(const std::string& output) const override { return output != m_logits; }

    [[nodiscard]] Feed run(const Stepper& step, const Feed& sample, bool isFloat) const override {
        Cursor cursor{sample};
        if (const auto other = cursor.feed.extract(kOtherwiseEncoded); other && !isFloat)
            cursor.feed[kEncoded] = other.mapped();
        if (m_generation) return transcribe(step, cursor, sample.at(kEncoded).hash(), isFloat);
        Shape tokens = sample.at(kTokenIds).toIntegers();
        const size_t prompt = tokens.size() - std::min(tokens.size() / 2, kSingleSteps);
        std::vector logits{advance(step, cursor, std::span(tokens).first(prompt))};
        for (const int64_t& token : std::span(tokens).subspan(prompt))
            logits.push_back(advance(step, cursor, {&token, 1}));
        return {{m_logits, asSequence(logits)}};
    }

private:
    struct Cursor {
        Feed feed;
        Shape tokens;
    };
    struct Script {
        Shape start;
        Shape written;
    };

    static Tensor asSequence(const std::vector<Tensor>& rows) {
        const Tensor all = Tensor::concatenate(rows);
        return all.reshaped({1, all.shape()[0], all.shape()[1]});
    }

    /// Feeds more tokens, and returns a row of logits for each.
    Tensor advance(const Stepper& step, Cursor& cursor, std::span<const int64_t> tokens) const {
        const size_t before = cursor.tokens.size();
        cursor.tokens.insert(cursor.tokens.end(), tokens.begin(), tokens.end());
        const size_t past = m_links.empty() ? 0 : before;
        const Feed feed = m_inputs.feedOf(rowOfTokens({cursor.tokens.begin() + ptrdiff_t(past), cursor.tokens.end()}),
                                          past, cursor.feed);
        const Feed results = before == 0 && m_firstStep ? m_firstStep->run(feed) : step(feed);
        for (const StateLink& link : m_links) {
            if (!isOfEncoder(link.output)) cursor.feed[link.input.name] = results.at(link.output);
        }
        // Later steps give nothing, or placeholders, for the encoder's keys and values.
        for (const auto& [name, tensor] : results) {
            if (before == 0 && isOfEncoder(name) && !m_links.empty())
                cursor.feed["past_key_values" + name.substr(name.find('.'))] = tensor;
        }
        const Tensor& logits = results.at(m_logits);
        const Shape shape{std::min(std::ssize(tokens), int64_t(logits.size()) / logits.shape().back()),
                          logits.shape().back()};
        const size_t bytes = byteCount(logits.type(), shape);
        return {logits.type(), shape, logits.bytes().slice(logits.byteSize() - bytes, bytes)};
    }

    /// Goes on by the likeliest tokens. `rows` ends with the logits for the first of them.
    Shape write(const Stepper& step, Cursor cursor, std::vector<Tensor>& rows) const {
        Shape written;
        while (cursor.tokens.size() < std::min(kMostWritten, m_generation->longest)) {
            const int64_t token = nextToken(rows.back(), cursor.tokens, *m_generation);
            if (contains(m_generation->ends, token)) break;
            written.push_back(token);
            rows.push_back(advance(step, cursor, {&written.back(), 1}));
        }
        return written;
    }

    /// The logits are those for the float model's text, and the tokens the model's own.
    Feed transcribe(const Stepper& step, Cursor cursor, uint64_t key, bool isFloat) const {
        Script script = isFloat ? Script{m_generation->start} : scriptOf(key);
        for (size_t i = 1; i < script.start.size(); ++i) {
            if (Cursor trial = cursor; script.start[i] < 0)
                script.start[i] = likeliestOf(lastScoresIn(advance(step, trial, std::span(script.start).first(i))));
        }
        std::vector rows{advance(step, cursor, script.start)};
        Shape own;
        if (isFloat) {
            own = script.written = write(step, cursor, rows);
            const std::scoped_lock lock(m_mutex);
            m_scripts[key] = script;
        } else {
            auto token = script.written.begin();
            for (; token != script.written.end() && *token == nextToken(rows.back(), cursor.tokens, *m_generation);
                 ++token)
                rows.push_back(advance(step, cursor, {&own.emplace_back(*token), 1}));
            std::vector apart{rows.back()};
            std::ranges::copy(write(step, cursor, apart), std::back_inserter(own));
            for (; token != script.written.end(); ++token) rows.push_back(advance(step, cursor, {&*token, 1}));
        }
        return {{m_logits, asSequence(rows)}, {kWrittenTokens, Tensor({1, std::ssize(own)}, own)}};
    }

    Script scriptOf(uint64_t key) const {
        const std::scoped_lock lock(m_mutex);
        return m_scripts.at(key);
    }

    DecoderInputs m_inputs;
    std::string m_logits;
    std::optional<Generation> m_generation;
    std::optional<Session> m_firstStep;
    mutable std::mutex m_mutex;
    mutable std::map<uint64_t, Script> m_scripts;  ///< the float model's, by the hash of what the encoder gave
};

}  // namespace

std::shared_ptr<const Rollout> decoderRollout(const Graph& model, std::vector<StateLink> links,
                                              const ModelDescription& description) {
    return std::make_shared<const DecoderRollout>(model, std::move(links), description);
}

}  // namespace equant
