#pragma once

#include "core/analysis/accuracy.h"
#include "core/document/document.h"
#include "core/run/decoder_inputs.h"

// The samples of a language model whose weights are packed.
namespace equant {

DecoderInputs decoderInputsOf(const Graph& model, const Recipe& recipe, const ModelDescription& description);

/// The first samples, up to the one that brings them to this many tokens, and the rest.
std::pair<Samples, Samples> splitAtTokens(const Samples& samples, size_t tokens);

/// The texts one after another, cut into windows of up to `length` tokens that start as the tokenizer starts a text.
/// `ofEach` bounds what one text gives.
std::vector<Shape> windowsOf(const Samples& samples, size_t length, size_t tokens, size_t ofEach = SIZE_MAX);

/// Runs the float model one layer at a time.
std::unique_ptr<Reference> stagedReference(const Graph& model, const DecoderInputs& inputs, const Samples& samples,
                                           const Context& context);
/// Runs an export one part at a time.
Accuracy compareInParts(const Reference& reference, const Path& file, const DecoderInputs& inputs,
                        const Context& context);
std::shared_ptr<const Examiner> nextTokenExaminer(const Graph& model, const Samples& samples);

/// Whether the model has to write its own samples, and can.
bool writesOwnTexts(const Document& document);
/// A file of them, sampled from the model with its weights rounded to the nearest code.
void writeOwnTexts(const Document& document, const Path& file, const Context& context);

/// Adds a pane for each model, with how it goes on from the start of the sample.
void addReplies(Exhibit& exhibit, const Samples& samples, const DecoderInputs& inputs,
                const Both<const Session*>& models, const Context& context);

}  // namespace equant
