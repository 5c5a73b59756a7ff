#include "core/data/labels.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/data/npy.h"
#include "core/data/sample_finder.h"
#include "core/data/table_text.h"

#include <functional>

namespace equant {
namespace {

constexpr Message kLabelCount{"label-count", "It holds %1 labels, but there are %2 samples.",
                              "Give one label for each sample."};
constexpr Message kLabelMissing{"label-missing", "It has no label for the sample '%1'.",
                                "Give a row of file name and label for each sample."};
constexpr Message kLabelConflict{"label-conflict", "Line %1 gives '%2' another label than an earlier line.",
                                 "Remove one of them."};
constexpr Message kBadLabel{"bad-label", "Line %1 has the label '%2', which is no class number.",
                            "Use whole numbers from 0 throughout, or class names throughout."};
constexpr Message kLabelColumn{"label-column", "It is not clear which column holds the labels.",
                               "Give that column the heading 'label'."};

constexpr Message kLabelArchive{"label-archive", "This is a workbook or an archive, not a table of text.",
                                "Save the labels as CSV or as .npy."};

constexpr Message kNoLabelArray{"no-label-array", "It is not clear which of its arrays holds the labels: %1.",
                                "Save the labels as a .npy file of their own."};

using Row = TableRow;

struct Table {
    std::vector<Row> rows;
    size_t fileColumn = 0;
    size_t matches = 0;
};

/// The delimiter and the column with which most samples are named.
Table likeliestTable(std::string_view text, const SampleFinder& finder) {
    constexpr size_t kMostColumns = 64;
    Table best;
    for (const char delimiter : {',', ';', '\t', '|', ' '}) {
        std::vector<Row> rows;
        try {
            rows = splitRows(text, delimiter);
        } catch (const Error&) {
            // With another delimiter than the file's own, a quoted cell seems to go on after its closing mark.
            continue;
        }
        std::map<size_t, std::set<size_t>> named;
        std::map<size_t, size_t> withExtension;
        for (const Row& row : rows) {
            for (size_t column = 0; row.cells.size() > 1 && column < std::min(row.cells.size(), kMostColumns);
                 ++column) {
                const auto sample = finder.find(row.cells[column]);
                if (sample && named[column].insert(*sample).second && !parseInteger(row.cells[column]))
                    ++withExtension[column];
            }
        }
        // A row number can pass for a file's stem, so a column of real names counts double.
        for (const auto& [column, samples] : named) {
            const size_t matches = samples.size() + withExtension[column];
            if (matches > best.matches) best = {rows, column, matches};
        }
    }
    return best;
}

size_t labelColumn(const Table& table, size_t firstRow) {
    std::vector<size_t> filled;
    const Row& first = table.rows[firstRow];
    for (size_t column = 0; column < first.cells.size(); ++column) {
        if (column != table.fileColumn && !first.cells[column].empty()) filled.push_back(column);
    }
    if (filled.size() < 2) return filled.empty() ? size_t(table.fileColumn == 0) : filled[0];
    for (const std::string_view heading :
         {"label", "labels", "labelid", "classid", "classindex", "class", "target", "category", "y"}) {
        for (size_t row = 0; row < firstRow; ++row) {
            for (const size_t column : filled) {
                std::string cell = lowerCase(table.rows[row].cell(column));
                std::erase_if(cell, [](char c) { return c < 'a' || c > 'z'; });
                if (cell == heading) return column;
            }
        }
    }
    throw Error(failure(kLabelColumn));
}

std::optional<int64_t> classNumber(std::string label) {
    if (label.ends_with(",0") || label.ends_with(",00")) label.erase(label.rfind(','));
    const auto number = parseInteger(label);
    return number && *number >= 0 ? number : std::nullopt;
}

/// Numbers stay as they are, and names are counted in sorted order among `classes`.
Labels numbered(const std::vector<Row>& labels, const NameSet& classes) {
    const auto looksNumeric = [](const Row& row) {
        return parseInteger(row.cells[0]) || row.cells[0].find_first_not_of("0123456789.,-+ ") == std::string::npos;
    };
    const bool areNumbers = size_t(std::ranges::count_if(labels, looksNumeric)) * 2 > labels.size();
    const Names sorted(classes.begin(), classes.end());
    std::vector<int64_t> numbers;
    for (const Row& row : labels) {
        const auto number =
            areNumbers ? classNumber(row.cells[0]) : std::ranges::lower_bound(sorted, row.cells[0]) - sorted.begin();
        if (!number) throw Error(failure(kBadLabel, row.line, row.cells[0]));
        numbers.push_back(*number);
    }
    return {numbers, areNumbers ? 0 : classes.size()};
}

/// The rows of a file that holds nothing but labels, without its title and heading.
std::vector<Row> bareList(std::string_view text, const SampleFinder& finder, const Names& samples) {
    std::vector<Row> rows = splitRows(text, ',');
    for (Row& row : rows) row.cells[0].erase(row.cells[0].find_last_not_of(';') + 1);
    const auto isNumber = [](const Row& row) { return parseInteger(row.cells[0]).has_value(); };
    // Above class names, only the count can tell a heading from a label.
    const auto surplus = std::max<ptrdiff_t>(std::ssize(rows) - std::ssize(samples), 0);
    if (surplus == 1 || (surplus > 1 && isNumber(rows.back())))
        rows.erase(rows.begin(), std::find_if(rows.begin(), rows.begin() + surplus, isNumber));
    const auto isOfTable = [&](const Row& row) {
        const std::string& first = row.cells[0];
        return !std::all_of(row.cells.begin() + 1, row.cells.end(), std::mem_fn(&std::string::empty)) ||
               first.find_first_of(";\t") != std::string::npos || (Path(first).has_extension() && finder.find(first));
    };
    if (std::ranges::any_of(rows, isOfTable)) throw Error(failure(kLabelMissing, samples.at(0)));
    return rows;
}

Tensor labelArrayOf(const ZipReader& archive) {
    Names names = archive.names();
    if (names.size() > 1) std::erase_if(names, std::not_fn(soundsLikeLabels));
    if (names.size() != 1) throw Error(failure(kNoLabelArray, joinedFew(archive.names())));
    return parseNpy(Bytes::of(archive.read(names[0])));
}

}  // namespace

bool soundsLikeLabels(const Path& name) {
    const std::string stem = lowerCase(name.stem().string());
    const std::string_view firstWord = std::string_view(stem).substr(0, stem.find_first_of("_-"));
    const std::string_view lastWord = std::string_view(stem).substr(stem.find_last_of("_-") + 1);
    const auto isPart = [](std::string_view word) {
        return isOneOf(word, {"train", "test", "val", "valid", "eval", "calib"});
    };
    const auto isLabel = [](std::string_view word) {
        return isOneOf(word, {"label", "labels", "y", "target", "targets", "classes"});
    };
    return isLabel(stem) || (isLabel(firstWord) && isPart(lastWord)) || (isPart(firstWord) && isLabel(lastWord));
}

Labels labelsFromArray(const Tensor& array, const Names& samples) {
    const bool isOneHot = array.rank() == 2 && array.shape()[1] > 1 && array.type() != DataType::String;
    std::vector<Row> rows;
    if (array.type() == DataType::String) {
        for (const std::string& name : array.strings()) rows.push_back({rows.size() + 1, {name}});
    } else if (isOneHot) {
        for (size_t i = 0; i < size_t(array.shape()[0]); ++i) {
            const std::vector<float> scores = array.row(i).toFloats();
            rows.push_back({i + 1, {std::to_string(std::ranges::max_element(scores) - scores.begin())}});
        }
    } else {
        for (const float value : array.toFloats()) rows.push_back({rows.size() + 1, {fmt::to_string(value)}});
    }
    return labelsFromRows(rows, samples);
}

Labels labelsFromRows(const std::vector<TableRow>& rows, const Names& samples) {
    if (rows.size() != samples.size()) throw Error(failure(kLabelCount, rows.size(), samples.size()));
    NameSet classes;
    for (const Row& row : rows) classes.insert(row.cells[0]);
    return numbered(rows, classes);
}

Labels parseLabelTable(std::string_view text, const Names& samples) {
    const SampleFinder finder(samples);
    const Table table = likeliestTable(text, finder);
    if (table.matches == 0) return labelsFromRows(bareList(text, finder, samples), samples);
    const auto sampleOf = [&](const Row& row) { return finder.find(row.cell(table.fileColumn)); };
    const auto first = std::ranges::find_if(table.rows, [&](const Row& row) { return sampleOf(row).has_value(); });
    const size_t column = labelColumn(table, first - table.rows.begin());
    std::vector<Row> labels(samples.size());
    NameSet classes;
    NameSet extensions;
    for (const std::string& sample : samples) extensions.insert(extensionOf(sample));
    extensions.erase("");
    for (const Row& row : table.rows) {
        const std::string label = row.cell(column);
        const auto sample = sampleOf(row);
        // Rows for files that are absent still tell which classes there are. A heading such as "file.name" is none.
        if (sample || extensions.contains(extensionOf(row.cell(table.fileColumn)))) classes.insert(label);
        if (!sample) continue;
        extensions.insert(extensionOf(row.cell(table.fileColumn)));
        extensions.erase("");
        const std::string& earlier = labels[*sample].cells[0];
        if (!earlier.empty() && earlier != label) throw Error(failure(kLabelConflict, row.line, samples[*sample]));
        labels[*sample] = {row.line, {label}};
    }
    classes.erase("");
    for (size_t i = 0; i < samples.size(); ++i) {
        if (labels[i].cells[0].empty()) throw Error(failure(kLabelMissing, samples[i]));
    }
    return numbered(labels, classes);
}

Labels readLabels(const Path& file, const Names& samples) {
    return blaming(file, [&] {
        if (extensionOf(file) == ".npy") return labelsFromArray(parseNpy(Bytes::of(readFile(file))), samples);
        if (extensionOf(file) == ".npz") return labelsFromArray(labelArrayOf(ZipReader(file)), samples);
        const std::string text = readTextFile(file);
        if (text.starts_with("PK\x03\x04")) throw Error(failure(kLabelArchive));
        return parseLabelTable(text, samples);
    });
}

Labels labelsFromFolders(const Names& samples, int64_t classes) {
    std::vector<Row> rows;
    NameSet folders;
    for (const std::string& sample : samples) {
        if (sample.find('/') == std::string::npos) return {};
        rows.push_back({1, {sample.substr(0, sample.find('/'))}});
        folders.insert(rows.back().cells[0]);
    }
    const auto isClass = [&](const std::string& name) { return classNumber(name).value_or(classes) < classes; };
    if (std::ranges::all_of(folders, isClass)) return numbered(rows, folders);
    if (std::ssize(folders) != classes) return {};
    const Names sorted(folders.begin(), folders.end());
    std::vector<int64_t> labels;
    for (const Row& row : rows) labels.push_back(std::ranges::lower_bound(sorted, row.cells[0]) - sorted.begin());
    return {labels, folders.size()};
}

}  // namespace equant
