#include "core/data/table_text.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

#include <csv.h>
#include <utf8proc.h>

#include <memory>

namespace equant {
namespace {

constexpr Message kUnclosedQuote{"unclosed-quote", "The quotation that starts in line %1 never ends.",
                                 "Close it, or remove the quotation mark."};

struct RowCollector {
    char delimiter;
    bool normalizes;
    std::vector<TableRow> rows;
    TableRow open{1, {}};
    size_t line = 1;
    bool followsReturn = false;

    static void addCell(void* data, size_t size, void* collector) {
        auto& self = *static_cast<RowCollector*>(collector);
        const std::string_view cell = size > 0 ? std::string_view(static_cast<const char*>(data), size) : "";
        self.line += std::ranges::count(cell, '\n');
        if (self.delimiter != ' ' || size > 0)
            self.open.cells.emplace_back(trimmed(self.normalizes ? normalized(std::string(cell)) : std::string(cell)));
        self.followsReturn = false;
    }

    static void endRow(int terminator, void* collector) {
        auto& self = *static_cast<RowCollector*>(collector);
        if (!std::ranges::all_of(self.open.cells, &std::string::empty)) self.rows.push_back(std::move(self.open));
        if (terminator != '\n' || !self.followsReturn) ++self.line;
        self.followsReturn = terminator == '\r';
        self.open = {self.line, {}};
    }
};

}  // namespace

std::string normalized(const std::string& text) {
    if (std::ranges::all_of(text, [](char c) { return uint8_t(c) < 0x80; })) return text;
    const std::unique_ptr<uint8_t, void (*)(void*)> result(
        utf8proc_NFKC(reinterpret_cast<const uint8_t*>(text.c_str())), std::free);
    return result ? reinterpret_cast<const char*>(result.get()) : text;
}

std::vector<TableRow> splitRows(std::string_view text, char delimiter, bool normalizes) {
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> guard(&parser, csv_free);
    csv_set_delim(&parser, delimiter);
    RowCollector collector{delimiter, normalizes};
    for (const std::string_view part : {text, std::string_view("\n")}) {
        if (csv_parse(&parser, part.data(), part.size(), RowCollector::addCell, RowCollector::endRow, &collector) <
            part.size())
            throw std::bad_alloc();
    }
    if (parser.quoted != 0) throw Error(failure(kUnclosedQuote, collector.open.line));
    return collector.rows;
}

}  // namespace equant
