#include "core/base/encoding.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

namespace equant {
namespace {

constexpr Message kUndecodable{"bad-encoding", "Line %1 holds bytes that are not text in %2.",
                               "Save the file as UTF-8. A spreadsheet calls that 'CSV UTF-8'."};

}  // namespace

std::string mendedUtf8(std::string_view bytes, const char* encoding) {
    std::string text;
    return icu::UnicodeString(bytes.data(), int32_t(bytes.size()), encoding).toUTF8String(text);
}

std::string decodeText(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    const char* marked =
        bytes.empty() ? nullptr : ucnv_detectUnicodeSignature(bytes.data(), int32_t(bytes.size()), &mark, &status);
    const char* encoding = marked != nullptr ? marked : "UTF-8";
    bytes.remove_prefix(mark);
    const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
    ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);

    std::u16string units(bytes.size() + 1, 0);
    char16_t* end = units.data();
    const char* source = bytes.data();
    ucnv_toUnicode(converter.getAlias(), &end, end + units.size(), &source, source + bytes.size(), nullptr, 1, &status);
    std::string text;
    icu::UnicodeString(0, units.data(), int32_t(end - units.data())).toUTF8String(text);
    // No text holds a NUL, while UTF-16 without its mark is full of them.
    if (const size_t nul = text.find('\0'); U_FAILURE(status) != 0 || nul != std::string::npos)
        throw Error(failure(kUndecodable, lineAt(text, nul), encoding));
    return text;
}

std::string inNormalForm(std::string_view text, std::string_view form) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* normalizer =
        icu::Normalizer2::getInstance(nullptr, form.starts_with("NFK") ? "nfkc" : "nfc",
                                      form.ends_with('C') ? UNORM2_COMPOSE : UNORM2_DECOMPOSE, status);
    // Stray bytes, as a file's name may hold them, pass unchanged.
    std::string result;
    icu::StringByteSink sink(&result);
    normalizer->normalizeUTF8(0, {text.data(), int32_t(text.size())}, sink, nullptr, status);
    return result;
}

std::string withoutControls(std::string_view text, const std::function<std::string(int32_t)>& replacement) {
    const auto wide = icu::UnicodeString::fromUTF8({text.data(), int32_t(text.size())});
    std::string safe;
    for (int32_t at = 0; at < wide.length(); at = wide.moveIndex32(at, 1)) {
        const UChar32 point = wide.char32At(at);
        const auto kind = UCharCategory(u_charType(point));
        const bool steers = kind == U_CONTROL_CHAR || kind == U_LINE_SEPARATOR || kind == U_PARAGRAPH_SEPARATOR ||
                            (kind == U_FORMAT_CHAR && point <= 0xFFFF);
        steers ? safe.append(replacement(point)) : icu::UnicodeString(point).toUTF8String(safe);
    }
    return safe;
}

std::string base64(std::string_view bytes) {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (size_t at = 0; at < bytes.size(); at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; ++i) bits = bits << 8 | (i < bytes.size() ? uint8_t(bytes[i]) : 0);
        for (size_t i = 0; i < 4; ++i) text += at + i <= bytes.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

}  // namespace equant
