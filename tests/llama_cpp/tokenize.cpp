// Prints llama.cpp's ids for standard input: tokenize FILE SPECIAL BOS_EOS, with 0 or 1 for each switch.
#include <iostream>
#include <iterator>

#include "llama-model-loader.h"
#include "llama-vocab.h"

// The loader names these, but calls them only for a model in several files.
int32_t llama_split_path(char *, size_t, const char *, int32_t, int32_t) { std::abort(); }
int32_t llama_split_prefix(char *, size_t, const char *, int32_t, int32_t) { std::abort(); }

int main(int, char ** arguments) {
    std::vector<std::string> splits;
    llama_model_loader loader(nullptr, nullptr, nullptr, arguments[1], splits, nullptr,
                              LLAMA_LOAD_MODE_NONE, false, true, false, nullptr, nullptr);
    llama_vocab vocabulary;
    vocabulary.load(loader, LLM_KV(loader.get_arch()));
    std::string text(std::istreambuf_iterator<char>(std::cin), {});
    for (llama_token id : vocabulary.tokenize(text, *arguments[3] == '1', *arguments[2] == '1')) {
        std::cout << id << ' ';
    }
}
