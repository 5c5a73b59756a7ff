#include "core/tasks/transcripts.h"

#include "core/base/text.h"

#include <numeric>

namespace equant {
namespace {

/// The distance between every two beginnings; only the last row unless `keepsAll`.
std::vector<std::vector<uint32_t>> distancesOf(const Names& first, const Names& second, bool keepsAll) {
    std::vector rows(1, std::vector<uint32_t>(second.size() + 1));
    std::iota(rows[0].begin(), rows[0].end(), 0);
    for (const std::string& item : first) {
        const std::vector<uint32_t>& above = rows.back();
        std::vector row{above[0] + 1};
        for (size_t k = 0; k < second.size(); ++k)
            row.push_back(std::min({above[k] + (item == second[k] ? 0 : 1), above[k + 1] + 1, row[k] + 1}));
        (keepsAll ? rows.emplace_back() : rows.back()) = std::move(row);
    }
    return rows;
}

Both<std::vector<TextRun>> markedDifferences(const Both<Names>& items, std::string_view gap) {
    const auto distances = distancesOf(items[0], items[1], true);
    Both<std::vector<TextRun>> runs;
    Both<size_t> left{items[0].size(), items[1].size()};
    while (left[0] + left[1] > 0) {
        const auto [i, k] = left;
        const bool isSame = i > 0 && k > 0 && items[0][i - 1] == items[1][k - 1];
        const bool stepsBoth = isSame || (i > 0 && k > 0 && distances[i - 1][k - 1] < distances[i][k]);
        const size_t alone = i > 0 && distances[i - 1][k] < distances[i][k] ? 0 : 1;
        for (const size_t side : {0, 1}) {
            if (stepsBoth || side == alone)
                runs[side].push_back({items[side][--left[side]] + std::string(gap), markOf(side, !isSame)});
        }
    }
    for (std::vector<TextRun>& side : runs) std::ranges::reverse(side);
    return runs;
}

}  // namespace

size_t editDistance(const Names& first, const Names& second) { return distancesOf(first, second, false).back().back(); }

TranscriptExaminer::TranscriptExaminer(const Subject& subject, bool byWords) : m_byWords(byWords) {
    isLabelled = subject.labels() == Truths::Kind::Texts;
    measures = {{Message{"metric-cer", "CER"}, "%", true}, {Message{"metric-wer", "WER"}, "%", true}};
    if (byWords) std::ranges::reverse(measures);
}

Outcome TranscriptExaminer::examine(const Case& one) const {
    const auto plain = [&](const std::string& text) { return joined(splitWords(comparable(text)), " "); };
    const Both<std::string> texts{plain(textIn(one.results[0])), plain(textIn(one.results[1]))};
    const std::string truth = isLabelled ? plain(one.samples.truth(one.position).text) : texts[0];
    Outcome outcome{.damage = double(editDistance(splitCharacters(texts[0]), splitCharacters(texts[1])))};
    for (const size_t side : {0, 1}) {
        for (const auto split : {splitCharacters, splitWords})
            outcome.sums[side].insert(outcome.sums[side].end(), {double(editDistance(split(truth), split(texts[side]))),
                                                                 double(split(truth).size())});
    }
    return outcome;
}

std::vector<double> TranscriptExaminer::figuresFrom(std::span<const double> sums) const {
    const auto rate = [&](size_t at) { return sums[at + 1] > 0 ? 100 * sums[at] / sums[at + 1] : NAN; };
    return {rate(m_byWords ? 2 : 0), rate(m_byWords ? 0 : 2)};
}

Exhibit TranscriptExaminer::show(const Case& one, const Both<Names>& /*answers*/) const {
    Exhibit exhibit = bothPanes(one.samples.areImages() ? one.samples.picture(one.position) : std::nullopt);
    const auto split = m_byWords ? splitWords : splitCharacters;
    const auto runs =
        markedDifferences({split(textIn(one.results[0])), split(textIn(one.results[1]))}, m_byWords ? " " : "");
    for (const size_t side : {0, 1}) exhibit.panes[side].text = runs[side];
    if (isLabelled)
        exhibit.panes.push_back({.title = kLabelPane.problem, .text = {{one.samples.truth(one.position).text}}});
    return exhibit;
}

}  // namespace equant
