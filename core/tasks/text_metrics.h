#pragma once

#include <span>
#include <string>
#include <vector>

// How alike a text is to the right one. Counts add up over the samples. All figures run from 0 to 100.
namespace equant {

struct AnswerScore {
    double f1 = 0;
    double exact = 0;
};
/// As SQuAD scores it, against the answer that suits best. Without any, the right answer is empty.
AnswerScore scoreAnswer(const std::string& given, const std::vector<std::string>& answers);

/// For each length of run: how many the given text has, how many the right one, and how many both.
constexpr size_t kCharacterCounts = 18;
constexpr size_t kWordCounts = 12;
std::vector<double> countCharacterRuns(const std::string& given, const std::string& right);
std::vector<double> countWordRuns(const std::string& given, const std::string& right);

/// These two as sacreBLEU computes them by default.
double chrF(std::span<const double> characterCounts);
double bleu(std::span<const double> wordCounts);

/// The F1 of the longest common sequence of words, which are runs of ASCII letters and digits.
double rougeL(const std::string& given, const std::string& right);

}  // namespace equant
