#include "core/data/labels/labels.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/data/formats/npy.h"
#include "core/data/formats/table.h"
#include "core/data/labels/sample_finder.h"
#include "core/data/labels/sample_table.h"

#include <functional>
#include <utility>

namespace equant {
namespace {

constexpr Message kLabelCount{"label-count", "It holds %1 labels, but there are %2 samples.",
                              "Give one label for each sample."};
constexpr Message kUnknownClass{"unknown-class",
                                "The label '%1' is none of the model's class names, although others are.",
                                "Did you mean '%2'? Or give the names, in the model's order, with --class-names."};
constexpr Message kBadLabel{"bad-label", "Line %1 has the label '%2', which is no class number.",
                            "Use whole numbers from 0 throughout, or class names throughout."};
constexpr Message kLabelColumn{"label-column", "It is not clear which column holds the labels.",
                               "Give that column the heading 'label'."};

constexpr Message kLabelArchive{"label-archive", "This is a workbook or an archive, not a table of text.",
                                "Save the labels as CSV or as .npy."};

constexpr Message kNoLabelArray{"no-label-array", "It is not clear which of its arrays holds the labels: %1.",
                                "Save the labels as a .npy file of their own."};

using Row = TableRow;

size_t labelColumn(const SampleTable& read) {
    std::vector<size_t> filled;
    for (size_t column = 0; column < read.firstRow().cells.size(); ++column) {
        if (column != read.fileColumn && !read.firstRow().cells[column].empty()) filled.push_back(column);
    }
    if (filled.size() < 2) return filled.empty() ? size_t(read.fileColumn == 0) : filled[0];
    if (const auto headed = read.columnHeaded(
            {"label", "labels", "labelid", "classid", "classindex", "class", "target", "category", "y"}))
        return *headed;
    throw Error(failure(kLabelColumn));
}

std::string plainClassName(const std::string& name) {
    std::string plain = lowerCase(normalized(name));
    std::ranges::replace(plain, '_', ' ');
    return plain;
}

/// The model's number for each of these names; empty if it knows none of them.
std::map<std::string, int64_t> knownNumbers(const NameSet& names, const Names& known) {
    std::map<std::string, int64_t> spellings;
    // ImageNet's names are lists, as in "tench, Tinca tinca", of which people write the first.
    for (const bool shortens : {false, true}) {
        for (int64_t number = 0; const std::string& name : known)
            spellings.emplace(plainClassName(shortens ? name.substr(0, name.find(',')) : name), number++);
    }
    std::map<std::string, int64_t> numbers;
    const std::string* stranger = nullptr;
    for (const std::string& name : names) {
        if (const auto exact = std::ranges::find(known, name); exact != known.end()) {
            numbers[name] = exact - known.begin();
        } else if (spellings.contains(plainClassName(name))) {
            numbers[name] = spellings.at(plainClassName(name));
        } else {
            stranger = &name;
        }
    }
    if (stranger != nullptr && !numbers.empty())
        throw Error(failure(kUnknownClass, *stranger, closestTo(*stranger, known)));
    return numbers;
}

std::optional<int64_t> classNumber(std::string label) {
    if (label.ends_with(",0") || label.ends_with(",00")) label.erase(label.rfind(','));
    const auto number = parseInteger(label);
    return number && *number >= 0 ? number : std::nullopt;
}

NameSet namesIn(const std::vector<Row>& labels) {
    NameSet names;
    for (const Row& row : labels) names.insert(row.cells[0]);
    return names;
}

/// Names that the model does not know are counted in sorted order, together with those of absent samples.
Labels numberedNames(const std::vector<Row>& labels, const Names& known, NameSet absent = {}) {
    std::map<std::string, int64_t> numbers = knownNumbers(namesIn(labels), known);
    Labels result;
    if (numbers.empty()) {
        absent.merge(namesIn(labels));
        for (const std::string& name : absent) numbers[name] = int64_t(result.classNames++);
    }
    for (const Row& row : labels) result.values.push_back(numbers.at(row.cells[0]));
    return result;
}

/// Numbers stay as they are.
Labels numbered(const std::vector<Row>& labels, const Names& samples, const Names& known, const NameSet& absent = {}) {
    for (size_t i = 0; i < labels.size(); ++i) {
        if (labels[i].cells[0].empty()) refuseUnlabelled(samples[i]);
    }
    const auto looksNumeric = [](const Row& row) {
        return parseInteger(row.cells[0]) || row.cells[0].find_first_not_of("0123456789.,-+ ") == std::string::npos;
    };
    if (size_t(std::ranges::count_if(labels, looksNumeric)) * 2 <= labels.size())
        return numberedNames(labels, known, absent);
    Labels result;
    for (const Row& row : labels) {
        const auto number = classNumber(row.cells[0]);
        if (!number) throw Error(failure(kBadLabel, row.line, row.cells[0]));
        result.values.push_back(*number);
    }
    return result;
}

/// The rows of a file that holds nothing but labels, without its title and heading.
std::vector<Row> bareList(std::vector<Row> rows, const Names& samples) {
    for (Row& row : rows) row.cells[0] = normalized(row.cells[0].substr(0, row.cells[0].find_last_not_of(';') + 1));
    const auto isNumber = [](const Row& row) { return parseInteger(row.cells[0]).has_value(); };
    // Above class names, only the count can tell a heading from a label.
    const auto surplus = std::max<ptrdiff_t>(std::ssize(rows) - std::ssize(samples), 0);
    if (surplus == 1 || (surplus > 1 && isNumber(rows.back())))
        rows.erase(rows.begin(), std::find_if(rows.begin(), rows.begin() + surplus, isNumber));
    const auto isOfTable = [finder = SampleFinder(samples)](const Row& row) {
        const std::string& first = row.cells[0];
        return row.filledCells() > 1 || first.find_first_of(";\t") != std::string::npos ||
               (Path(first).has_extension() && finder.find(first));
    };
    if (std::ranges::any_of(rows, isOfTable)) refuseUnlabelled(samples.at(0));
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

Labels labelsFromArray(const Tensor& array, const Names& samples, const Names& known) {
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
    return labelsFromRows(rows, samples, known);
}

Labels labelsFromRows(const std::vector<TableRow>& rows, const Names& samples, const Names& known) {
    if (rows.size() != samples.size()) throw Error(failure(kLabelCount, rows.size(), samples.size()));
    return numbered(rows, samples, known);
}

Labels parseLabelTable(std::string_view text, const Names& samples, const Names& known) {
    const SampleTable read(text, samples);
    if (!read.namesSamples()) return labelsFromRows(bareList(read.table.rows, samples), samples, known);
    const auto labelOf = [column = labelColumn(read)](const Row& row) { return normalized(row.cell(column)); };
    NameSet absent;
    for (const Row& row : read.ofAbsentFiles) absent.insert(labelOf(row));
    absent.erase("");
    Labels labels = numbered(read.valuesOfSamples(labelOf), samples, known, absent);
    labels.findings = read.findings;
    return labels;
}

Labels readLabels(const Path& file, const Names& samples, const Names& known) {
    Labels labels = blaming(file, [&] {
        if (extensionOf(file) == ".npy") return labelsFromArray(parseNpy(Bytes::of(readFile(file))), samples, known);
        if (extensionOf(file) == ".npz") return labelsFromArray(labelArrayOf(ZipReader(file)), samples, known);
        if (File::open(file).map().view.starts_with("PK\x03\x04")) throw Error(failure(kLabelArchive));
        return parseLabelTable(readTextFile(file), samples, known);
    });
    for (Diagnostic& finding : labels.findings) finding.file = file;
    return labels;
}

Labels labelsFromFolders(const Names& samples, int64_t classes, const Names& known) {
    std::vector<Row> rows;
    for (const std::string& sample : samples) {
        if (sample.find('/') == std::string::npos) return {};
        rows.push_back({1, {sample.substr(0, sample.find('/'))}});
    }
    const auto isClass = [&](const Row& row) { return classNumber(row.cells[0]).value_or(classes) < classes; };
    if (std::ranges::all_of(rows, isClass)) return numbered(rows, samples, known);
    try {
        Labels labels = numberedNames(rows, std::ssize(known) == classes ? known : Names());
        return labels.classNames == 0 || std::cmp_equal(labels.classNames, classes) ? labels : Labels();
    } catch (const Error& error) {
        Labels none{.findings = {error.diagnostic()}};
        none.findings[0].severity = Severity::Warning;  // nobody asked for these labels
        return none;
    }
}

}  // namespace equant
